"""The second implementation, written from docs/ranking.md and docs/measures.md.

It reaches neither `ranking` nor `evaluation`, and prefers the plain way to the quick one. It shares with the product
only the readers of stored objects, and the vocabulary's phrase finder.
"""
