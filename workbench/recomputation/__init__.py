"""Recomputing a run with the second implementation."""
