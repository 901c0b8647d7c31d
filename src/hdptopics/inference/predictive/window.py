"""The window: documents whose responsibilities are kept, so that they can be revised."""

import time
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference import tables
from hdptopics.inference.edits import Edit, Split
from hdptopics.inference.lanes import LANES, aligned, padded
from hdptopics.inference.predictive import buffers, cells, columns
from hdptopics.inference.predictive.schedule import Rule, word_margin
from hdptopics.inference.predictive.slots import NO_SLOTS, UNIFORM
from hdptopics.inference.state import Floats, Ints

BLOCK_CELLS, MAX_BLOCKS = 60_000, 8  #: the counts are corrected after each block of a sweep
CHUNK_CELLS = 2_000  #: a chunk is the unit of work that a block shares among threads
LEAST_SHARE = 0.2  #: of a cell, to be one of a topic's entries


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


class Plan(NamedTuple):
    """How work on the first documents is divided: into blocks, and each into chunks and among owners."""

    chunks: Ints  #: their bounds, in documents
    order: Ints  #: each block's cells, owner by owner
    starts: Ints  #: blocks x (owners + 1): bounds in `order`


class Window:
    """Documents, newest first, with their slots and a table of word-topic counts that includes them.

    What the table holds beyond them is the archive. `slots` is changed in place; `counts` is copied.
    """

    def __init__(
        self, docs: csr_array, copies: Floats, slots: Ints, counts: Floats, threads: Threads,
        borrowed: int = 0,
    ) -> None:  # fmt: skip
        self.docs, self.copies, self.slots, self.threads = docs, copies.astype(np.float32), slots, threads
        self.n_docs = docs.shape[0]
        self.borrowed = borrowed  #: how many of the last cells have slots that a `State` holds too
        self._weights = (
            docs.data if (copies == 1).all() else docs.data * self.copies.repeat(np.diff(docs.indptr))
        )
        self._plans: dict[int, Plan] = {}
        self._doc_ranges = list(pairwise(cut(docs.indptr, self.n_docs, threads.count).tolist()))
        self.set_counts(counts)

    @cached_property
    def lengths(self) -> Floats:
        return self.docs.sum(1).astype(np.float64)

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
            self._sizes = tables.sizes(self.table)[: self.n_topics]
        return self._sizes

    def _cell_range(self, first: int, last: int) -> tuple[int, int]:
        return int(self.docs.indptr[first]), int(self.docs.indptr[last])

    def _own(self, n_docs: int) -> None:
        """Make the first documents' slots safe to change."""
        if self.docs.indptr[n_docs] > len(self.slots) - self.borrowed:
            self.slots, self.borrowed = buffers.copied(self.slots, self.threads), 0

    def _plan(self, n_docs: int) -> Plan:
        """Each thread owns a range of words, with about as many cells as the others."""
        if n_docs in self._plans:
            return self._plans[n_docs]
        words, n_owners = self.docs.indices[: self.docs.indptr[n_docs]], self.threads.count
        n_blocks = min(max(len(words) // BLOCK_CELLS, 2), MAX_BLOCKS)
        n_chunks = max(len(words) // n_blocks // CHUNK_CELLS // 8 * 8, 8)
        chunks = cut(self.docs.indptr, n_docs, n_blocks * n_chunks)
        cells_of = np.bincount(words[:: 1 + len(words) // 4096], minlength=self.docs.shape[1])
        owners = (np.cumsum(cells_of) * n_owners // (cells_of.sum() + 1)).astype(np.int16)
        order, starts = np.empty(len(words), np.int32), np.empty((n_blocks, n_owners + 1), np.int64)
        blocks = list(pairwise(self.docs.indptr[chunks[::n_chunks]].tolist()))
        self.threads.map(
            lambda b: cells.sort_cells(words, owners, *blocks[b], order, starts[b]), range(n_blocks)
        )
        return self._plans.setdefault(n_docs, Plan(chunks, order, starts))

    def _recount(self, fresh: Ints, slots: Ints, table: Floats, n_docs: int) -> None:
        _, order, starts = self._plan(n_docs)

        def recount(owner: int) -> None:
            for first, last in starts[:, owner : owner + 2]:
                cells.recount(self.docs.indices, self._weights, order[first:last], 0, fresh, slots, table)

        self.threads.map(recount, range(self.threads.count))

    def assign(self, fresh: Ints, n_docs: int) -> None:
        """Give new slots to the first documents."""
        self._own(n_docs)
        self._recount(fresh, self.slots, self.table, n_docs)
        self._sizes = None

    def count_in(self) -> None:
        """Add the window's counts to a table that lacks them."""
        self._recount(self.slots, NO_SLOTS, self.table, self.n_docs)
        self._sizes = None

    def part(self, n_docs: int) -> Floats:
        """The word-topic counts of the first documents alone."""
        table = aligned(self.table.shape)
        self._recount(self.slots, NO_SLOTS, table, n_docs)
        return table[:, : self.n_topics]

    def sweep(
        self,
        n_docs: int,
        prior: Floats,
        rule: Rule,
        n_words: int,
        rng: np.random.Generator,
        with_tables: bool,
    ) -> Usage:
        """One local step for each of the first documents (see `cells.reassign`). `n_words` are in use."""
        smoothing = rule.eta * n_words / 2  # the whole would starve small topics
        self._own(n_docs)
        plan, n_topics, width = self._plan(n_docs), self.n_topics, self.table.shape[1]
        n_blocks, n_chunks = len(plan.starts), (len(plan.chunks) - 1) // len(plan.starts)
        fresh = np.empty((np.ptp(plan.starts, axis=1).max(), LANES), np.uint16)
        sizes, vectors, sums = self.sizes.copy(), aligned((3, width)), aligned((n_chunks, 3, width))
        vectors[0, :n_topics], vectors[1, :n_topics], vectors[2, :n_topics] = sizes, prior, 1
        seen = np.zeros((2, n_topics))
        begun, ended = np.zeros((2, 16), np.int64)  # a cache line each
        call = (
            self.docs.indptr, self.docs.indices, self.docs.data, self.copies, self._weights, self.slots,
            *plan, rng.integers(1 << 30, size=n_blocks), self.table, sizes, vectors,
            *map(np.float32, (rule.eta, smoothing, rule.margin, word_margin(float(sizes.mean())))),
            UNIFORM, with_tables, fresh, sums, seen, begun, ended,
        )  # fmt: skip

        def help_out(_: int) -> None:
            scratch = aligned((cells.SCRATCH_ROWS, width))
            while not cells.sweep(*call, scratch):
                time.sleep(1e-5)  # the thread that this one waits for may need its core

        self.threads.map(help_out, range(self.threads.count))
        self._sizes = sizes
        return Usage(*np.maximum(seen, 0))

    def entries(self) -> list[Ints]:
        """For each topic, the cells in which it has a real share, in order (see `columns.list_entries`)."""
        ranges = self._doc_ranges

        def visit(places: Ints, entries: Ints) -> None:
            call = (self.docs.indptr, self.slots, np.float32(LEAST_SHARE), entries)
            self.threads.map(lambda i: columns.list_entries(*call, *ranges[i], places[i]), range(len(ranges)))

        found = np.zeros((len(ranges), self.table.shape[1]), np.int64)
        visit(found, np.empty((0, 2), np.int32))
        ends = found.T.cumsum().reshape(-1, len(ranges))
        entries = np.empty((ends[-1, -1], 2), np.int32)
        visit(np.ascontiguousarray(ends.T - found), entries)
        return np.split(entries, ends[: self.n_topics - 1, -1])

    def rearrange(self, edit: Edit, splits: Sequence[Split], archive: Floats) -> None:
        """Follow moves: relabel the slots, and count them on top of an archive with the new columns."""
        self._own(self.n_docs)
        if (moved := edit.target != np.arange(self.n_topics)).any():
            parts = aligned((1, self.table.shape[1]))
            parts[0, : self.n_topics] = moved
            self._relabel(parts, edit.target)
        if splits:
            parents = edit.target[[split.parent for split in splits]]
            parts = aligned((len(self.table), padded(int(parents.max()) + 1)))
            children = np.zeros(parts.shape[1], np.int64)
            parts[:, parents], children[parents] = np.transpose([s.part for s in splits]), edit.children
            self._relabel(parts, children)
        self.set_counts(archive)
        self.count_in()

    def _relabel(self, parts: Floats, target: Ints) -> None:
        call = (self.docs.indices, self.slots, parts, target, UNIFORM)
        self.threads.map(
            lambda docs: columns.relabel(*call, *self._cell_range(*docs), np.empty(LANES, np.uint16)),
            self._doc_ranges,
        )
