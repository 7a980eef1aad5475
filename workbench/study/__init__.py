"""Working in a study: setting it up, drafting, browsing, asking, exploring and exporting."""
