"""The second implementation, written from docs/spec/ranking.md, docs/spec/measures.md and docs/spec/packages.md.

It reaches none of `ranking`, `evidence` and `evaluation`, and prefers the plain way to the quick one. It shares with
the product only the readers of stored objects and of dates, and the vocabulary's phrase finder.
"""
