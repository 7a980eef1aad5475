"""The one reader of people's tables, and the checks that every input file passes first."""
