"""Readers, segmentation and references: from files to a snapshot and its links."""
