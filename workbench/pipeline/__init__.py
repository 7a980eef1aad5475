"""What every stage shares: the table of hits, and the registry in which a version chooses the code."""
