"""Counts in blocks, and who runs them: threads or Dask."""

from typing import Any

from hdptopics.inference.threads import Threads
from hdptopics.shards.blocks import is_dask
from hdptopics.shards.corpus import ShardedCorpus, Shards
from hdptopics.shards.local import LocalShards


def open_shards(counts: Any, threads: Threads) -> Shards:
    """Shards of a matrix, of an iterable of row blocks, or of a Dask array of them."""
    if is_dask(counts):
        from hdptopics.shards.cluster import ClusterShards

        return ClusterShards(counts)
    return LocalShards(counts, threads)


def open_corpus(counts: Any, threads: Threads | None = None, seed: int = 0) -> ShardedCorpus:
    return ShardedCorpus(open_shards(counts, threads or Threads()), seed)
