"""How many documents hold each term: a sum over blocks, of bounded size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hdptopics.text import kernels
from hdptopics.text.bags import Bag

MAX_TERMS = 1_000_000


@dataclass(frozen=True)
class TermCounts:
    terms: np.ndarray  # of strings
    keys: np.ndarray  # their hashes
    spread: np.ndarray  # their numbers of documents
    documents: int = 0
    copies: int = 0  # documents left out as surplus
    texts: int = 0  # before long ones were cut into passages

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(0, object), np.zeros(0, np.uint64), np.zeros(0, np.int64))

    @classmethod
    def of(cls, bag: Bag, passage_words: int | None) -> Self:
        counts = bag.passages(passage_words).by_term()
        spread = np.diff(counts.indptr).astype(np.int64)
        sizes = counts.shape[1], int(bag.surplus().sum()), len(bag.blank)
        return cls(bag.terms, bag.keys, spread, *sizes).only(spread > 0)

    def __add__(self, other: Self) -> Self:
        found = kernels.look_up(other.keys, self.keys)
        new = other.only(found < 0)
        spread = np.append(self.spread, new.spread)
        spread[found[found >= 0]] += other.spread[found >= 0]
        terms, keys = np.append(self.terms, new.terms), np.append(self.keys, new.keys)
        sizes = self.documents + other.documents, self.copies + other.copies, self.texts + other.texts
        return type(self)(terms, keys, spread, *sizes).commonest(MAX_TERMS)

    def only(self, which: np.ndarray) -> Self:
        return replace(self, terms=self.terms[which], keys=self.keys[which], spread=self.spread[which])

    def commonest(self, n: int) -> Self:
        """Of equally common terms the latest stay, or a full list would shut out every new word."""
        return (
            self if len(self.keys) <= n else self.only(np.sort(np.argsort(self.spread, kind="stable")[-n:]))
        )
