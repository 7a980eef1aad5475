"""Analyzers, the index, the kinds of arm and their explanations. docs/spec/ranking.md gives every formula."""
