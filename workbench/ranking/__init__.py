"""Analyzers, the index, the kinds of arm and their explanations. docs/ranking.md gives every formula."""
