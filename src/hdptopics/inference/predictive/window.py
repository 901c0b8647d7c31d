"""The window: documents whose responsibilities are kept, so that they can be revised."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.inference.edits import Edit, Split
from hdptopics.inference.lanes import LANES, aligned, padded
from hdptopics.inference.predictive import cells
from hdptopics.inference.state import Floats, Ints
from hdptopics.inference.threads import Threads

BLOCK_CELLS, MAX_BLOCKS = 60_000, 8  #: the counts are corrected after each block of a sweep
CHUNK_CELLS, MAX_CHUNKS = 2_000, 64  #: a chunk is the unit of work that a block shares among threads
LEAST_SHARE = 0.1  #: of a cell, to be one of a topic's entries
#: Uniform numbers, kept short of 1 so that adding one never rounds a whole number up.
NOISE = np.random.default_rng(0).random(cells.NOISE_ROOM, np.float32) * np.float32(1 - 2**-12)
NO_SLOTS: Ints = np.empty((0, LANES), np.uint16)


class Usage(NamedTuple):
    """What a sweep saw of each topic."""

    tokens: Floats
    tables: Floats  #: expected tables of the Chinese restaurant franchise, over distinct documents


def cut(indptr: Ints, n_docs: int, n_parts: int) -> Ints:
    """Boundaries that divide the first documents into parts of about as many cells."""
    bounds = np.searchsorted(
        indptr, (int(indptr[n_docs]) * np.arange(n_parts + 1) // n_parts).astype(indptr.dtype)
    )
    bounds[-1] = n_docs
    return bounds


class Window:
    """Documents, newest first, with their slots and a table of word-topic counts that includes them.

    What the table holds beyond them is the archive. `slots` is changed in place; `counts` is copied.
    """

    def __init__(
        self, docs: csr_array, copies: Floats, slots: Ints, counts: Floats, threads: Threads
    ) -> None:
        self.docs, self.copies, self.slots, self.threads = docs, copies.astype(np.float32), slots, threads
        self.n_docs = docs.shape[0]
        self.lengths = docs.sum(1).astype(np.float64)
        self._cells = (docs.indptr, docs.indices, docs.data, self.copies)
        some_words = np.sort(docs.indices[:: 1 + docs.nnz // 4096])
        middles: Any = (
            some_words[len(some_words) * np.arange(1, threads.count) // threads.count] if docs.nnz else []
        )
        self._word_ranges = list(pairwise([0, *map(int, middles), docs.shape[1]]))
        self._doc_ranges = list(pairwise(cut(docs.indptr, self.n_docs, threads.count).tolist()))
        self.set_counts(counts)

    def set_counts(self, counts: Floats) -> None:
        self.n_topics = counts.shape[1]
        self.table = aligned((self.docs.shape[1], padded(self.n_topics)))
        self.table[: len(counts), : self.n_topics] = counts
        self._sizes: Floats | None = None

    def add_counts(self, topic: int, counts: Floats) -> None:
        self.table[:, topic] += counts
        self._sizes = None

    @property
    def counts(self) -> Floats:
        return self.table[:, : self.n_topics]

    @property
    def sizes(self) -> Floats:
        """The tokens in each topic, archive included."""
        if self._sizes is None:
            self._sizes = self.counts.sum(0, dtype=np.float64)
        return self._sizes

    def _recount(self, fresh: Ints, slots: Ints, table: Floats, first: int, last: int) -> None:
        self.threads.map(
            lambda words: cells.recount(*self._cells, first, last, *words, fresh, slots, table),
            self._word_ranges,
        )

    def assign(self, fresh: Ints, n_docs: int) -> None:
        """Give new slots to the first documents."""
        self._recount(fresh, self.slots, self.table, 0, n_docs)
        self._sizes = None

    def part(self, n_docs: int) -> Floats:
        """The word-topic counts of the first documents alone."""
        table, slots = aligned(self.table.shape), self.slots[: self.docs.indptr[n_docs]]
        self._recount(slots, np.zeros(slots.shape, slots.dtype), table, 0, n_docs)
        return table[:, : self.n_topics]

    def sweep(
        self,
        n_docs: int,
        prior: Floats,
        eta: float,
        smoothing: float,
        rng: np.random.Generator,
        with_tables: bool,
    ) -> Usage:
        """One local step for each of the first documents (see `cells.reassign`)."""
        indptr, n_topics, width = self.docs.indptr, self.n_topics, self.table.shape[1]
        n_blocks = min(max(int(indptr[n_docs]) // BLOCK_CELLS, 2), MAX_BLOCKS)
        n_chunks = min(max(int(indptr[n_docs]) // n_blocks // CHUNK_CELLS // 8 * 8, 8), MAX_CHUNKS)
        bounds = cut(indptr, n_docs, n_blocks * n_chunks)
        runs = list(pairwise(n_chunks * np.arange(self.threads.count + 1) // self.threads.count))
        fresh = np.empty((np.diff(indptr[bounds[::n_chunks]]).max(), LANES), np.uint16)
        sizes, wide_prior, live = aligned((3, width))
        wide_prior[:n_topics], live[:n_topics] = prior, 1
        model = (
            self.table,
            sizes,
            wide_prior,
            live,
            np.float32(eta),
            np.float32(smoothing),
            NOISE,
        )
        seen = np.zeros((3, n_topics))
        for block in range(n_blocks):
            chunks, sums = (
                bounds[block * n_chunks : (block + 1) * n_chunks + 1],
                aligned((n_chunks, 5, width)),
            )
            sizes[:n_topics] = self.sizes
            rest = (with_tables, int(rng.integers(1 << 30)), int(indptr[chunks[0]]), fresh)
            calls = [(*self._cells, self.slots, chunks[a : b + 1], *model, *rest, sums[a:b]) for a, b in runs]
            self.threads.map(lambda call: cells.reassign(*call), calls)
            self._recount(fresh, self.slots, self.table, int(chunks[0]), int(chunks[-1]))
            summed = sums[:, :3, :n_topics].sum(0, dtype=np.float64)
            self._sizes = self.sizes + summed[cells.AFTER] - summed[cells.BEFORE]
            seen += summed
        return Usage(np.maximum(seen[cells.AFTER], 0), seen[cells.TABLES])

    def entries(self) -> list[Ints]:
        """For each topic, the cells in which it has a real share, in order (see `cells.list_entries`)."""
        ranges = self._doc_ranges

        def visit(places: Ints, entries: Ints) -> None:
            call = (self.docs.indptr, self.slots, np.float32(LEAST_SHARE), entries)
            self.threads.map(lambda i: cells.list_entries(*call, *ranges[i], places[i]), range(len(ranges)))

        found = np.zeros((len(ranges), self.table.shape[1]), np.int64)
        visit(found, np.empty((0, 2), np.int32))
        ends = found.T.cumsum().reshape(-1, len(ranges))
        entries = np.empty((ends[-1, -1], 2), np.int32)
        visit(np.ascontiguousarray(ends.T - found), entries)
        return np.split(entries, ends[: self.n_topics - 1, -1])

    def rearrange(self, edit: Edit, splits: Sequence[Split], archive: Floats) -> None:
        """Follow moves: relabel the slots, and count them on top of an archive with the new columns."""
        child, part = edit.target.copy(), np.zeros(self.n_topics, np.int64)
        parents = [split.parent for split in splits]
        child[parents], part[parents] = edit.children, 1 + np.arange(len(splits))
        parts = np.array([np.zeros(len(self.table)), *(split.part for split in splits)], np.float32)
        affected, fresh = aligned((self.table.shape[1],)), np.empty_like(self.slots)
        affected[: self.n_topics] = child != np.arange(self.n_topics)
        call = (
            self.docs.indptr,
            self.docs.indices,
            self.slots,
            affected,
            edit.target,
            child,
            part,
            parts,
            NOISE,
        )
        self.threads.map(lambda docs: cells.relabel(*call, fresh, *docs), self._doc_ranges)
        self.slots[:] = 0
        self.set_counts(archive)
        self.assign(fresh, self.n_docs)
