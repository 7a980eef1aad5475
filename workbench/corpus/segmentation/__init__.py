"""Cuts a document into units: lines, blocks, contents lists, numbering, headings, pieces, outline."""
