"""Counts in blocks, and who runs them: threads or Dask."""

from hdptopics.shards.local import open_corpus

__all__ = ["open_corpus"]
