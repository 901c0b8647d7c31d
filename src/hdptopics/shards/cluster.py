"""Shards on a Dask cluster: each row block of a Dask array is one task, on one thread."""

from collections.abc import Callable, Iterator
from typing import Any

import dask
import numpy as np
from scipy.sparse import csr_array

from hdptopics.errors import InputError
from hdptopics.inference.state import Floats
from hdptopics.inference.threads import Threads
from hdptopics.shards.corpus import Result, Shared, Task
from hdptopics.shards.local import LocalShards


def _reduce(
    block: Any, task: Task[Shared, Result], shared: Shared, combine: Callable[[Result, Result], Result]
) -> Result:
    return LocalShards(block, Threads()).reduce(task, shared, combine)


def _rows(block: Any, shared: Shared, task: Task[Shared, Floats], width: int) -> Floats:
    return LocalShards(block, Threads()).rows(task, shared, width)


def _once(value: Any) -> Any:
    """A node that each worker fetches once. Unlike scattered data, it can be made again when a worker dies."""
    return dask.delayed(value, traverse=False)


class ClusterShards:
    def __init__(self, counts: Any) -> None:
        if getattr(counts, "ndim", None) != 2 or not hasattr(counts, "numblocks"):
            raise InputError(
                "HDP takes a Dask array of counts. For a bag or series of texts, use TopicModel."
            )
        self._array = counts if counts.numblocks[1] == 1 else counts.rechunk({1: -1})
        self._parts = list(self._array.to_delayed().ravel())

    def blocks(self) -> Iterator[csr_array]:
        return LocalShards((part.compute() for part in self._parts), Threads()).blocks()

    def reduce(
        self, task: Task[Shared, Result], shared: Shared, combine: Callable[[Result, Result], Result]
    ) -> Result:
        sent = _once(shared)
        results = [dask.delayed(_reduce)(part, task, sent, combine) for part in self._parts]
        while len(results) > 1:  # a fixed tree, so that neither workers nor timing can change a sum
            pairs = zip(results[::2], results[1::2], strict=False)
            results = [dask.delayed(combine)(a, b) for a, b in pairs] + results[len(results) // 2 * 2 :]
        return results[0].compute()

    def rows(self, task: Task[Shared, Floats], shared: Shared, width: int) -> Any:
        chunks = (self._array.chunks[0], (width,))
        return self._array.map_blocks(_rows, _once(shared), task, width, chunks=chunks, meta=np.empty((0, 0)))
