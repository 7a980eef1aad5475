"""Descriptions that help to find a unit: structural cards, semantic cards and the vocabulary. None is evidence."""
