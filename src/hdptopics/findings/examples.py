"""The rows that show a topic best."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from hdptopics.tree import Coding

KEPT = 6  # examples of a topic
TRIED = 24  # candidates of a topic, since some turn out to be near copies
MOST_TIED = 3  # copies are equally typical, and thousands of them must not hide the rest
MOST_OVERLAP = 0.6


class TypicalRow(NamedTuple):
    """`name` is the row's id, or else its number. The text is whole."""

    row: int
    name: str
    share: float
    text: str


class Candidates(NamedTuple):
    """The most typical rows of each topic, by topic and then best first."""

    topic: np.ndarray = np.empty(0, np.int64)
    typicality: np.ndarray = np.empty(0)
    row: np.ndarray = np.empty(0, np.int64)
    share: np.ndarray = np.empty(0)

    @classmethod
    def of(cls, coding: "Coding", numbers: np.ndarray) -> "Candidates":
        led = np.flatnonzero(coding.topic >= 0)
        shares = coding.shares[led, np.searchsorted(coding.ids, coding.topic[led])]
        return cls(coding.topic[led], coding.typicality[led], numbers[led], shares)._best()

    def joined(self, other: "Candidates") -> "Candidates":
        return Candidates(*map(np.concatenate, zip(self, other, strict=True)))._best()

    def rows(self, topic: int) -> list[int]:
        return self.row[self.topic == topic].tolist()

    def _best(self) -> "Candidates":
        order = np.lexsort((self.row, -self.typicality, self.topic))
        order = order[_repeats(self.topic[order], self.typicality[order]) < MOST_TIED]
        order = order[_repeats(self.topic[order]) < TRIED]
        return Candidates(*(column[order] for column in self))


def _repeats(*columns: np.ndarray) -> np.ndarray:
    """For each row, how many directly before it are the same in all these columns."""
    places = np.arange(len(columns[0]))
    starts = np.any([np.diff(column, prepend=np.nan) != 0 for column in columns], axis=0)
    return places - np.maximum.accumulate(places * starts)


def varied(examples: Iterable[TypicalRow], n: int) -> list[TypicalRow]:
    """The first `n` that are not near copies of an earlier one."""
    kept: dict[TypicalRow, set[str]] = {}
    for example in examples:
        if len(kept) >= n:
            break
        words = set(example.text.lower().split())
        if all(len(words & other) <= MOST_OVERLAP * min(len(words), len(other)) for other in kept.values()):
            kept[example] = words
    return list(kept)
