"""A run: a folder with a model, the rows that it learned from, their topics, and the user's decisions."""

from hdptopics.run.run import Run, load

__all__ = ["Run", "load"]
