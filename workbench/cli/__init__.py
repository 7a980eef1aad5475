"""The command line. It holds no logic, and each command imports its function when called, for a quick start."""

from workbench.cli.start import main

__all__ = ["main"]
