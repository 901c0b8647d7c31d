"""Rows as shares of subtopics, which last, and as topics, which follow from those and today's tree."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

UNSURE = 0.5  #: the confidence below which a row is worth reading


class Placement(NamedTuple):
    shares: csr_array  #: rows x subtopic id; a row with no topic is empty
    familiarity: np.ndarray  #: from 0 to 1: how like the rows that were learned from each is


class Coding(NamedTuple):
    ids: np.ndarray
    shares: np.ndarray  #: rows x ids
    topic: np.ndarray  #: -1 for a row with none
    subtopic: np.ndarray
    confidence: np.ndarray
    unsure: np.ndarray
    typicality: np.ndarray  #: higher for a better example of its topic


def code(
    placement: Placement, ids: np.ndarray, columns: np.ndarray, centrality: np.ndarray, decided: np.ndarray
) -> Coding:
    """`columns` has each subtopic's place in `ids`, and `decided` each row's, or -1 if the model decides."""
    given, n_rows = placement.shares, placement.shares.shape[0]
    homes = columns[given.indices]
    shares = csr_array((given.data, homes, given.indptr), (n_rows, len(ids))).toarray()
    rows, placed, settled = np.arange(n_rows), np.diff(given.indptr) > 0, decided >= 0
    best = shares.argmax(axis=1)
    top = shares[rows, best]
    # Squares, so that many small shares are less of a doubt than one close rival.
    confidence = top**2 / np.maximum(np.einsum("rk,rk->r", shares, shares), 1e-12) * placement.familiarity
    subtopic = _largest(given, given.data + (homes == np.repeat(best, np.diff(given.indptr))))
    typicality = top * placement.familiarity * centrality[subtopic] * (~settled | (decided == best))
    best[settled], confidence[settled], shares[settled] = decided[settled], 1, 0
    shares[settled, best[settled]] = 1
    topic = np.where(placed | settled, ids[best], -1)
    return Coding(ids, shares, topic, subtopic, confidence, (topic >= 0) & (confidence < UNSURE), typicality)


def _largest(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """For each row, the column of the entry with the highest of these values, or -1."""
    lengths = np.diff(matrix.indptr)
    filled, found = np.flatnonzero(lengths), np.full(len(lengths), -1)
    highest = np.maximum.reduceat(values, matrix.indptr[filled])
    hits = np.flatnonzero(values == np.repeat(highest, lengths[filled]))
    found[filled] = matrix.indices[hits[np.searchsorted(hits, matrix.indptr[filled])]]
    return found
