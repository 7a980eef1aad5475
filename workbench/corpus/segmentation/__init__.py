"""Cuts a document into units. `units.segment` is the whole way, and calls each other module as one step."""
