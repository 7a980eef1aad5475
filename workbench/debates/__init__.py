"""Disputing a result: comments, debates and a run's standing."""
