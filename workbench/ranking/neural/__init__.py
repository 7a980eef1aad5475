"""Embedding models and cross-encoders. They are run at freezing and for a new question, and never in a run."""
