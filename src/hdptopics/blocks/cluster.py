"""Shards on a Dask cluster: each row block of a Dask array is one task, on one thread."""

import math
import pickle
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any

import cloudpickle
import dask
import numpy as np
from dask.delayed import Delayed
from scipy.sparse import csr_array

from hdptopics.blocks.corpus import Result, Shared, Task
from hdptopics.blocks.local import LocalShards
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.state import Floats


def _run(block: Any, n_words: int, step: Callable[[LocalShards], Result]) -> Result:
    if block.shape[1] != n_words:  # Dask takes a declared shape on trust
        raise InputError(
            f"Blocks of counts must be equally wide, not {n_words} and {block.shape[1]} columns."
        )
    return step(LocalShards(block, Threads()))


def _combine(combine: Callable[[Result, Result], Result], a: Result, b: Result) -> Result:
    """`combine` may write to its first argument, and a task may run twice."""
    return combine(copy(a), b)


def _loads(step: bytes) -> Any:
    """Ours, so that a new worker imports SciPy as it receives the task: in two threads, that can deadlock."""
    return pickle.loads(step)


def _sent(step: Callable[[LocalShards], Any]) -> Delayed:
    """The step with its model, as the result of a task that each worker fetches once.

    Scattered data would be lost with its worker; this can be made again from the scheduler's copy.
    Dask's warning about large graphs is meant for data that is embedded by mistake, or many times.
    """
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        return dask.delayed(_loads, pure=False)(cloudpickle.dumps(step)).persist()


class ClusterShards:
    def __init__(self, counts: Any) -> None:
        if getattr(counts, "ndim", None) != 2 or not hasattr(counts, "numblocks"):
            raise InputError(
                "HDP takes a Dask array of counts. For a bag or series of texts, use TopicModel."
            )
        self._array = counts if counts.numblocks[1] == 1 else counts.rechunk({1: -1})
        self._parts = list(self._array.to_delayed().ravel())
        self._n_words = self._parts[0].shape[1].compute() if math.isnan(counts.shape[1]) else counts.shape[1]

    def blocks(self) -> Iterator[csr_array]:
        return LocalShards((part.compute() for part in self._parts), Threads()).blocks()

    def reduce(
        self, task: Task[Shared, Result], shared: Shared, combine: Callable[[Result, Result], Result]
    ) -> Result:
        step = _sent(partial(LocalShards.reduce, task=task, shared=shared, combine=combine))
        run, join = (
            dask.delayed(_run, pure=False),
            dask.delayed(partial(_combine, combine), name="combine", pure=False),
        )
        results = [run(part, self._n_words, step) for part in self._parts]
        while len(results) > 1:  # a fixed tree, so that neither workers nor timing can change a sum
            results = [*map(join, results[::2], results[1::2]), *results[len(results) // 2 * 2 :]]
        return results[0].compute()

    def rows(self, task: Task[Shared, Floats], shared: Shared, width: int) -> Any:
        step = _sent(partial(LocalShards.rows, task=task, shared=shared, width=width))
        chunks = (self._array.chunks[0], (width,))
        return self._array.map_blocks(_run, self._n_words, step, chunks=chunks, meta=np.empty((0, 0)))
