"""Immutable manifests, their replacements, and the two views of a lineage."""
