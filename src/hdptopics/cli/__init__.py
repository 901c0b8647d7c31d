"""The command line: parsing and printing only."""

from hdptopics.cli.commands import main

__all__ = ["main"]
