"""How many texts hold each term: a sum over blocks, of bounded size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hdptopics.text import copies, kernels
from hdptopics.text.bags import SHORT, Bag

MAX_TERMS = 1_000_000
STOCK = 10  # copies; fewer are one form sent again, and more are a stock answer


@dataclass(frozen=True)
class TermCounts:
    terms: np.ndarray  # of strings
    keys: np.ndarray  # their hashes
    spread: np.ndarray  # their numbers of texts, with copies
    sources: np.ndarray  # for a term that only one text and its copies hold, its sketch; else zeros
    documents: int = 0
    copies: int = 0  # documents left out as surplus

    @classmethod
    def empty(cls) -> Self:
        sources = np.zeros((0, copies.SKETCH), np.uint8)
        return cls(np.zeros(0, object), np.zeros(0, np.uint64), np.zeros(0, np.int64), sources)

    @classmethod
    def of(cls, bag: Bag) -> Self:
        sketches = copies.sketches(bag.keys, bag.ids, bag.starts, bag.sizes >= SHORT)
        spread, sources = copies.holders(bag.ids, bag.starts, sketches, len(bag.terms))
        surplus = int(bag.surplus().sum())
        return cls(
            bag.terms,
            bag.keys,
            spread,
            sources,
            int(np.count_nonzero(np.diff(bag.starts))) - surplus,
            surplus,
        )

    def __add__(self, other: Self) -> Self:
        found = kernels.look_up(other.keys, self.keys)
        new, shared = other.only(found < 0), np.flatnonzero(found >= 0)
        spread, sources = np.append(self.spread, new.spread), np.concatenate([self.sources, new.sources])
        spread[found[shared]] += other.spread[shared]
        copies.keep_alike(sources, found[shared], other.sources[shared])
        terms, keys = np.append(self.terms, new.terms), np.append(self.keys, new.keys)
        sizes = self.documents + other.documents, self.copies + other.copies
        return type(self)(terms, keys, spread, sources, *sizes).commonest(MAX_TERMS)

    def texts(self, groups: np.ndarray) -> np.ndarray:
        """For each term, how many different texts hold a term with the same hash in `groups`."""
        sketches = np.ascontiguousarray(self.sources[:, 1:]).view(np.uint64)
        alone = np.flatnonzero(sketches.any(axis=1) & (self.spread < STOCK))
        texts = self.spread.copy()
        texts[alone] = 0
        texts[alone[kernels.number(groups[alone] + sketches[alone].sum(axis=1))[1]]] = 1
        numbers, _ = kernels.number(groups)
        return np.bincount(numbers, texts)[numbers]

    def only(self, which: np.ndarray) -> Self:
        terms, keys, spread, sources = (
            each[which] for each in (self.terms, self.keys, self.spread, self.sources)
        )
        return replace(self, terms=terms, keys=keys, spread=spread, sources=sources)

    def commonest(self, n: int) -> Self:
        """Of equally common terms the latest stay, or a full list would shut out every new word."""
        return (
            self if len(self.keys) <= n else self.only(np.sort(np.argsort(self.spread, kind="stable")[-n:]))
        )
