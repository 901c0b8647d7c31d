"""Counts in blocks, and who runs them: threads or Dask."""

from typing import Any

from hdptopics.blocks.blocks import is_dask
from hdptopics.blocks.corpus import ShardedCorpus, Shards
from hdptopics.blocks.local import LocalShards
from hdptopics.core.threads import Threads


def open_shards(counts: Any, threads: Threads) -> Shards:
    """Shards of a matrix, of an iterable of row blocks, or of a Dask array of them."""
    if is_dask(counts):
        from hdptopics.blocks.cluster import ClusterShards

        return ClusterShards(counts)
    return LocalShards(counts, threads)


def open_corpus(counts: Any, threads: Threads | None = None, seed: int = 0) -> ShardedCorpus:
    return ShardedCorpus(open_shards(counts, threads or Threads()), seed)
