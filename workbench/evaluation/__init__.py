"""Measures, comparison and the decision."""
