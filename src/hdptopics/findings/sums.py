"""Sums over coded rows, by key (a date, a group, an update) and by topic id."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from hdptopics.tree import Coding

# With w a row's weight and s its share of a topic, a cell holds Σws, Σw²s and Σw²s². Of the rows that the
# topic leads, it holds the number, the weight, and the number that are unsure. As a row's shares add up to 1,
# the first two also give Σw and Σw² when added over topics.
TOTAL, CROSS, SQUARES, LED, LED_WEIGHT, UNSURE = STATISTICS = range(6)


@dataclass(frozen=True)
class Sums:
    """`cells` is statistics x keys x ids. Keys and ids are sorted."""

    keys: np.ndarray
    ids: np.ndarray
    cells: np.ndarray

    @classmethod
    def empty(cls, dtype: str) -> "Sums":
        return cls(np.empty(0, dtype), np.empty(0, np.int64), np.zeros((len(STATISTICS), 0, 0)))

    @property
    def documents(self) -> np.ndarray:
        """The number of rows under each key."""
        return self.cells[LED].sum(axis=1).astype(np.int64)

    @property
    def overall(self) -> np.ndarray:
        """Statistics x ids, over all keys."""
        return self.cells.sum(axis=1)

    def __add__(self, other: "Sums") -> "Sums":
        ids = np.union1d(self.ids, other.ids)
        cells = np.concatenate([self.over(ids).cells, other.over(ids).cells], axis=1)
        return Sums(self.keys, ids, cells).pooled(np.concatenate([self.keys, other.keys]))

    def over(self, ids: np.ndarray) -> "Sums":
        """The same with exactly these sorted ids. Rows have no share of a topic that was born after them."""
        if np.array_equal(ids, self.ids):
            return self
        cells = np.zeros((*self.cells.shape[:2], len(ids)))
        cells[:, :, np.isin(ids, self.ids)] = self.cells[:, :, np.isin(self.ids, ids)]
        return Sums(self.keys, ids, cells)

    def pooled(self, keys: np.ndarray) -> "Sums":
        """Replace the keys, and add up what then shares one."""
        distinct, places = np.unique(keys, return_inverse=True)
        order = np.argsort(places, kind="stable")
        starts = np.searchsorted(places[order], np.arange(len(distinct)))
        return Sums(distinct, self.ids, np.add.reduceat(self.cells[:, order], starts, axis=1))

    def take(self, keys: np.ndarray) -> "Sums":
        """Only the keys of a mask."""
        return Sums(self.keys[keys], self.ids, self.cells[:, keys])


class Terms:
    """What each row of a block adds to the sums, worked out once for all the ways of keying them."""

    def __init__(self, coding: "Coding", weights: np.ndarray) -> None:
        self._ids = coding.ids
        row, column = np.divmod(np.flatnonzero(coding.shares > 0), len(coding.ids))
        share, weight = coding.shares[row, column].astype(np.float64), weights[row]
        led = np.flatnonzero(coding.topic >= 0)
        leader = np.searchsorted(coding.ids, coding.topic[led])
        self._entries = [
            (row, column, [weight * share, weight**2 * share, (weight * share) ** 2]),
            (led, leader, [np.ones(len(led)), weights[led], coding.unsure[led]]),
        ]

    def by(self, keys: np.ndarray, places: np.ndarray) -> Sums:
        """The sums under sorted `keys`, given each row's place among them. Keys with no topic are dropped."""
        shape = (len(keys), len(self._ids))
        cells = []
        for row, column, statistics in self._entries:
            cell = places[row] * shape[1] + column
            cells += [np.bincount(cell, terms, shape[0] * shape[1]).reshape(shape) for terms in statistics]
        sums = Sums(keys, self._ids, np.stack(cells))
        return sums.take(sums.documents > 0)
