"""Supersession policies, which are data: their schema, those that ship, and finding one by name."""
