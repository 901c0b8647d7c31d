"""The command line: parsing and printing over `Run`. Importing a module of commands adds them to `main`."""

# isort: off
from hdptopics.cli.group import main
from hdptopics.cli import learning, opening, reading, steering, evidence  # noqa: F401

__all__ = ["main"]
