"""Documents reduced to their terms: the words and phrases that may be counted."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.text import copies, kernels

MAX_COPIES = 5  # of one text, that a block gives to learning
SHORT = 7  # words; people who give the same answer in fewer are not copying each other
# One text must not outweigh the rest. It gives to learning at most so many words for each of its distinct
# terms, and so many times the length that nine in ten texts stay within.
MAX_REPEATS = 20
MAX_LENGTHS = 10


class Bag(NamedTuple):
    terms: np.ndarray  # the distinct terms of this block
    keys: np.ndarray  # their hashes
    ids: np.ndarray  # for each occurrence, in reading order, its index in `terms`
    starts: np.ndarray  # each document's first occurrence, and then their number
    blank: np.ndarray  # for each document: whether it was empty,
    sizes: np.ndarray  # its number of words, stop words included,
    fingerprints: np.ndarray  # and a hash of its terms

    def matrix(self, columns: np.ndarray, width: int) -> csr_matrix:
        """Documents x columns, given each term's column, or -1 to leave it out."""
        found = columns.take(self.ids)
        starts = self.starts - np.searchsorted(np.flatnonzero(found < 0), self.starts)
        rows = (np.ones(starts[-1], np.int32), found[found >= 0], starts)
        matrix = csr_matrix(rows, shape=(len(self.starts) - 1, width))
        if matrix.nnz > width:
            matrix = matrix.tocsc()  # converting sorts the entries, in linear time
        matrix.sum_duplicates()
        return matrix.tocsr()

    def status(self, matrix: csr_matrix) -> np.ndarray:
        """For each document, "ok" or why its row of `matrix` is empty."""
        status = np.full(len(self.blank), "ok", object)
        status[np.diff(matrix.indptr) == 0] = "only rare words"
        status[np.diff(self.starts) == 0] = "only stop words"
        status[self.sizes == 0] = "no words"
        status[self.blank] = "empty"
        return status

    def surplus(self) -> np.ndarray:
        """For each document, whether enough copies of it came before."""
        order = np.argsort(self.fingerprints, kind="stable")
        ordered = self.fingerprints[order]
        surplus = np.zeros(len(order), bool)
        surplus[order[MAX_COPIES:]] = ordered[MAX_COPIES:] == ordered[:-MAX_COPIES]
        return surplus & (self.sizes >= SHORT) & (np.diff(self.starts) > 0)

    def passages(self, passage_words: int | None) -> Bag:
        """What is learned from: no surplus copies, no empty documents, and long ones thinned and cut up."""
        lengths = self._allowed()
        ids = copies.thinned(self.ids, self.starts, lengths)
        lengths = lengths[lengths > 0]
        parts = np.maximum(1, np.round(lengths / (passage_words or np.inf))).astype(np.int64)
        owners = np.repeat(np.arange(len(parts)), parts)
        ranks = np.arange(len(owners)) - (np.cumsum(parts) - parts)[owners]
        starts = (np.cumsum(lengths) - lengths)[owners] + ranks * lengths[owners] // parts[owners]
        return self._replace(ids=ids, starts=np.append(starts, len(ids)))

    def _allowed(self) -> np.ndarray:
        """How many of each document's words are learned from."""
        lengths = np.diff(self.starts) * ~self.surplus()
        if not lengths.any():
            return lengths
        usual = np.quantile(lengths[lengths > 0], 0.9, method="lower")
        distinct = np.diff(kernels.counted(self.ids, self.starts, len(self.terms))[2])
        return np.minimum(lengths, np.minimum(MAX_REPEATS * distinct, MAX_LENGTHS * usual))

    def by_term(self) -> csr_matrix:
        """Terms x documents. Transposing sorts the entries, in linear time."""
        shape = (len(self.starts) - 1, len(self.terms))
        matrix = csr_matrix((np.ones(len(self.ids), np.int32), self.ids, self.starts), shape=shape).T.tocsr()
        matrix.sum_duplicates()
        return matrix
