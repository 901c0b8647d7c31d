"""A corpus as passes over shards. Each pass is a function of a block, and a way to combine its results."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.blocks import Blocks, is_dask
from hdptopics.blocks.counts import CountBlocks, dask_blocks, evened
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.distinct import Distinct, distinct, row_hashes
from hdptopics.inference.state import Floats

type Task[Shared, Result] = Callable[[csr_array, Shared, Threads], Result]
SPARE = 1.25  #: a sample is drawn from about so many times its cells
SHUFFLE_CELLS = 12_000_000  #: minibatches are dealt from slices of the corpus of about this size


class Shards(NamedTuple):
    """Blocks of canonical rows. They are taken one after another, and the task for each has the threads."""

    source: Blocks[csr_array]
    threads: Threads

    def reduce[Shared, Result](
        self, task: Task[Shared, Result], shared: Shared, combine: Callable[[Result, Result], Result]
    ) -> Result:
        """The results of `task(block, shared, threads)`, combined in an order that the blocks decide."""
        return self.source.reduce(partial(_run, task, shared, self.threads), combine)

    def rows[Shared](self, task: Task[Shared, Floats], shared: Shared, width: int) -> Any:
        """The same, for results that have one row for each document, stacked."""
        return self.source.rows(partial(_run, task, shared, self.threads), width)

    def blocks(self) -> Iterator[csr_array]:
        """The blocks themselves, in order. A cluster's are cut again, as this machine would cut them."""
        return evened(self.source) if self.source.remote else iter(self.source)


def _run[Shared, Result](
    task: Task[Shared, Result], shared: Shared, threads: Threads, block: csr_array
) -> Result:
    return task(block, shared, threads)


def open_shards(counts: Any, threads: Threads) -> Shards:
    """Shards of a matrix, of an iterable of row blocks, or of a Dask array of them."""
    if is_dask(counts):
        return Shards(dask_blocks(counts), Threads())
    return Shards(Blocks(CountBlocks(counts)), threads)


def open_corpus(counts: Any, threads: Threads | None = None, seed: int = 0) -> ShardedCorpus:
    return ShardedCorpus(open_shards(counts, threads or Threads()), seed)


class Census(NamedTuple):
    n_words: int
    n_rows: int
    n_docs: int
    n_cells: int
    n_tokens: float
    fingerprint: int  #: of the rows, in any order


def _census(block: csr_array, _: None, __: Threads) -> Census:
    n_docs, n_tokens = np.count_nonzero(np.diff(block.indptr)), block.data.sum(dtype=np.float64)
    return Census(
        block.shape[1], block.shape[0], int(n_docs), block.nnz, float(n_tokens), int(row_hashes(block).sum())
    )


def _add_censuses(a: Census, b: Census) -> Census:
    both = Census(a.n_words, *(x + y for x, y in zip(a[1:], b[1:], strict=True)))  # type: ignore[arg-type]
    return both._replace(fingerprint=both.fingerprint % 2**64)


def _sample(block: csr_array, shared: tuple[int, float, float], _: Threads) -> Distinct:
    seed, share, max_cells = shared
    return distinct(block[row_hashes(block, seed) <= share * 2**64], seed, max_cells)


def _slice(block: csr_array, shared: tuple[int, int, int], _: Threads) -> Distinct:
    seed, n_slices, which = shared
    return distinct(block[row_hashes(block, seed) % np.uint64(n_slices) == which], seed)


def add(a: Floats, b: Floats) -> Floats:
    """In the memory of `a` where it can be, since these sums are as large as the model."""
    total = np.asarray(a, np.float64)
    total += b
    return total


class ShardedCorpus:
    """The `Corpus` that inference asks for. Opening it reads, and so checks, every row once."""

    def __init__(self, shards: Shards, seed: int) -> None:
        self._shards, self._seed = shards, seed
        self.census = shards.reduce(_census, None, _add_censuses)
        self.n_docs, self.n_words, self.n_tokens = (
            self.census.n_docs,
            self.census.n_words,
            self.census.n_tokens,
        )
        if not self.n_docs:
            found = (
                f"all {self.census.n_rows} rows are empty"
                if self.census.n_rows
                else "there are 0 samples (rows)"
            )
            raise InputError(f"There are no documents to learn from: {found}.")

    def sample(self, max_cells: float) -> Distinct:
        """Blocks give only the lowest share of all hashes, which grows if copies leave too few cells."""
        share, join = SPARE * max_cells / self.census.n_cells, partial(Distinct.joined, max_cells=max_cells)
        while True:
            found = self._shards.reduce(_sample, (self._seed, share, max_cells), join)
            if share >= 1 or found.docs.nnz >= max_cells:
                return found
            share *= 2 * max_cells / (found.docs.nnz + 1)

    def minibatches(self, size: int, seed: int) -> Iterator[csr_array]:
        n_slices = 1 if size >= self.n_docs else math.ceil(self.census.n_cells / SHUFFLE_CELLS)
        for which in range(n_slices):
            docs, copies, _ = self._shards.reduce(_slice, (seed, n_slices, which), Distinct.joined)
            order = np.random.default_rng(seed).permutation(
                np.repeat(np.arange(len(copies)), copies.astype(int))
            )
            if len(order):
                yield from (docs[chosen] for chosen in np.array_split(order, math.ceil(len(order) / size)))

    def reduce[Shared, Result](
        self, task: Task[Shared, Result], shared: Shared, combine: Callable[[Result, Result], Result]
    ) -> Result:
        return self._shards.reduce(task, shared, combine)
