"""Ways of cutting the pages into chunks for search. Each gives spans, and copies no text."""
