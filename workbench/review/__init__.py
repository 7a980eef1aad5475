"""Checking and disputing a result: recomputation, comments and debates."""
