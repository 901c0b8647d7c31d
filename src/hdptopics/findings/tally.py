"""Sums of documents' shares by key (a date, a group, an update) and by topic id."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

# The statistics of a cell. SCORED counts the documents that were scored while the topic existed, so a topic
# born later has no past. BLENDED counts those scored while it still held a part that has since split off.
SCORED, TOTAL, SQUARES, BLENDED, LED = range(5)


@dataclass(frozen=True)
class Tally:
    """`sums` is statistics x keys x ids, and `documents` has one count a key. Keys and ids are sorted."""

    keys: np.ndarray
    ids: np.ndarray
    documents: np.ndarray
    sums: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, ids: np.ndarray, shares: np.ndarray) -> "Tally":
        """Tally documents x topics `shares` under each document's key."""
        distinct, adder = _adder(keys)
        documents = adder.sum(axis=1)
        sums = np.zeros((5, len(distinct), len(ids)))
        if len(keys):
            sums[SCORED] = documents[:, None]
            sums[TOTAL] = adder @ shares
            sums[SQUARES] = adder @ shares**2
            np.add.at(sums[LED], (np.searchsorted(distinct, keys), shares.argmax(axis=1)), 1)
        order = np.argsort(ids)
        return cls(distinct, ids[order], documents, sums[:, :, order])

    @classmethod
    def empty(cls, dtype: str) -> "Tally":
        return cls.of(np.empty(0, dtype), np.empty(0, np.int64), np.empty((0, 0)))

    def __add__(self, other: "Tally") -> "Tally":
        ids = np.union1d(self.ids, other.ids)
        keys = np.union1d(self.keys, other.keys)
        total = Tally(keys, ids, np.zeros(len(keys)), np.zeros((5, len(keys), len(ids))))
        for part in (self.over(ids), other.over(ids)):
            rows = np.searchsorted(keys, part.keys)
            total.documents[rows] += part.documents
            total.sums[:, rows] += part.sums
        return total

    def over(self, ids: np.ndarray) -> "Tally":
        """The same tally with exactly these sorted ids as columns; an id it has not seen has no documents."""
        if np.array_equal(ids, self.ids):
            return self
        sums = np.zeros((5, len(self.keys), len(ids)))
        sums[:, :, np.isin(ids, self.ids)] = self.sums[:, :, np.isin(self.ids, ids)]
        return replace(self, ids=ids, sums=sums)

    def pooled(self, keys: np.ndarray) -> "Tally":
        """Give each row a new key, and add up the rows that then share one."""
        distinct, adder = _adder(keys)
        sums = np.stack([adder @ statistic for statistic in self.sums])
        return Tally(distinct, self.ids, adder @ self.documents, sums)

    def take(self, rows: slice | np.ndarray) -> "Tally":
        return Tally(self.keys[rows], self.ids, self.documents[rows], self.sums[:, rows])

    def merged(self, survivor: int, retired: int) -> "Tally":
        """Add one topic's past to another's."""
        both = self.over(np.union1d(self.ids, [survivor, retired]))
        one, other = (both.sums[:, :, column] for column in np.searchsorted(both.ids, [survivor, retired]))
        joint = one + other
        joint[[SCORED, BLENDED]] = np.maximum(one, other)[[SCORED, BLENDED]]
        # Products of two topics' shares are not kept. This is the most that the squares can be, so intervals
        # stay honest.
        joint[SQUARES] = np.minimum((np.sqrt(one[SQUARES]) + np.sqrt(other[SQUARES])) ** 2, joint[TOTAL])
        result = both.over(both.ids[both.ids != retired])
        result.sums[:, :, np.searchsorted(result.ids, survivor)] = joint
        return result

    def split(self, parent: int) -> "Tally":
        """Mark a topic's past as including a part that is now a topic of its own."""
        sums = self.sums.copy()
        sums[BLENDED][:, self.ids == parent] = sums[SCORED][:, self.ids == parent]
        return replace(self, sums=sums)


def _adder(keys: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """The distinct keys, and the matrix that adds up the rows of each."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    entries = (np.ones(len(keys)), (inverse, np.arange(len(keys))))
    return distinct, sparse.csr_array(entries, shape=(len(distinct), len(keys)))
