"""Digests, the schemas of stored records, and their readers."""
