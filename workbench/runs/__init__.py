"""Execute, seal, verify, reanalyse, sweep."""
