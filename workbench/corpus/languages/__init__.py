"""The words by which laws number and cite their provisions: a TOML file for each language, and a study's own."""
