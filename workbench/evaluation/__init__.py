"""Measures, comparison, decision, pooling and labels."""
