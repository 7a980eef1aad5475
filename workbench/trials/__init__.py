"""Work that a model does on a sealed run: answer trials, rationales and first-pass judgments. All is marked so."""
