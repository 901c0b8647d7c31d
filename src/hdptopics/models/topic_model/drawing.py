"""A bounded sample of a corpus's distinct texts, the same however it is ordered or cut into blocks."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hdptopics.blocks import Blocks
from hdptopics.meaning.window import MOST_ROWS
from hdptopics.models.topic_model.reading import keys_of
from hdptopics.text.sample import size
from hdptopics.text.tokens import Document

MOST_CHARACTERS = 40_000_000
BUCKETS = 1 << 18  #: in which all texts are counted by their keys, to find those that are very common
COMMON = 10  #: rows of the sample that a text must be worth, to be in it for certain


class Draw(NamedTuple):
    """The texts with the lowest keys."""

    keys: np.ndarray
    texts: list[Document]
    copies: np.ndarray
    buckets: np.ndarray

    @classmethod
    def of(cls, texts: list[Document]) -> Draw:
        keys = keys_of(texts)
        return cls(keys, texts, np.ones(len(texts)), np.bincount(_bucket(keys), minlength=BUCKETS))._lowest()

    @property
    def scale(self) -> float:
        """The rows of the corpus that each copy here stands for."""
        return float(self.buckets.sum() / max(self.copies.sum(), 1))

    def joined(self, other: Draw) -> Draw:
        keys, copies = np.append(self.keys, other.keys), np.append(self.copies, other.copies)
        return Draw(keys, self.texts + other.texts, copies, self.buckets + other.buckets)._lowest()

    def _lowest(self) -> Draw:
        keys, firsts, inverse = np.unique(self.keys, return_index=True, return_inverse=True)
        texts = [self.texts[row] for row in firsts[:MOST_ROWS].tolist()]
        n_kept = min(len(texts), int(np.searchsorted(np.cumsum(list(map(size, texts))), MOST_CHARACTERS)) + 1)
        return Draw(keys[:n_kept], texts[:n_kept], np.bincount(inverse, self.copies)[:n_kept], self.buckets)


def draw(texts: Blocks[list[Document]]) -> Draw:
    """An answer that a great many people give is one text, which chance alone might leave out."""
    drawn = texts.reduce(Draw.of, Draw.joined)
    part = min(float(drawn.keys.max(initial=0)) / 2**64, 1)  # of the distinct texts
    crowded = drawn.buckets > COMMON / (part + 1e-30) + 2 * np.median(drawn.buckets)
    if drawn.scale <= 1 or not crowded.any():
        return drawn
    common = texts.reduce(partial(_draw_among, crowded), Draw.joined)
    sure = np.flatnonzero(common.copies * part >= COMMON)
    rest = np.flatnonzero(~np.isin(drawn.keys, common.keys[sure]))
    return Draw(
        np.append(drawn.keys[rest], common.keys[sure]),
        [drawn.texts[row] for row in rest] + [common.texts[row] for row in sure],
        np.append(drawn.copies[rest], common.copies[sure] * part),
        drawn.buckets,
    )


def _bucket(keys: np.ndarray) -> np.ndarray:
    return (keys % np.uint64(BUCKETS)).astype(np.int64)


def _draw_among(crowded: np.ndarray, texts: list[Document]) -> Draw:
    return Draw.of([texts[row] for row in np.flatnonzero(crowded[_bucket(keys_of(texts))])])
