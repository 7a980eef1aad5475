"""Questions that a model writes from the documents, and their review by people."""
