"""The documents that show a topic best."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

KEPT = 6  # for each topic
TRIED = 40  # for each topic and block, since some turn out to be near copies
LONGEST = 1500  # characters
LEAST_SHARE = 0.1
FEWEST_WORDS = 3
HALF_WEIGHT_WORDS = 5
MOST_OVERLAP = 0.6


class Example(NamedTuple):
    """`name` is the document's id, or its row number. `length` counts its distinct modelled words."""

    name: str | int
    share: float
    text: str
    length: int


def merit(share: np.ndarray | float, length: np.ndarray | int) -> np.ndarray:
    """The topic's share, discounted in a short text, where a high share is weak evidence."""
    return share * length / (length + HALF_WEIGHT_WORDS) - np.less(length, FEWEST_WORDS)


def promising(shares: np.ndarray, lengths: np.ndarray, rivals: list[Example]) -> np.ndarray:
    """The rows, best first, that could displace one of a topic's examples."""
    rows = np.flatnonzero(shares >= LEAST_SHARE)
    # Exact copies have equal merit, so keeping one row of each stops thousands from hiding the rest.
    merits, first = np.unique(merit(shares[rows], lengths[rows]), return_index=True)
    bar = merit(rivals[-1].share, rivals[-1].length) if len(rivals) == KEPT else -np.inf
    return rows[first[merits > bar]][::-1][:TRIED]


def best(examples: Iterable[Example]) -> list[Example]:
    """The best few of these, in order, without near copies."""
    kept: dict[Example, set[str]] = {}
    for example in sorted(examples, key=lambda example: -merit(example.share, example.length)):
        pieces = set(example.text.lower().split())
        if all(len(pieces & other) <= MOST_OVERLAP * min(len(pieces), len(other)) for other in kept.values()):
            kept[example] = pieces
        if len(kept) == KEPT:
            break
    return list(kept)


def excerpt(text: str) -> str:
    """The start of a text, on one line."""
    return " ".join(text[:LONGEST].split()) + ("…" if len(text) > LONGEST else "")


def reassigned(examples: list[Example], shares: np.ndarray, heirs: list[int]) -> dict[int, list[Example]]:
    """Give each example to the heir that has most of it, by today's examples x heirs `shares`."""
    homes: dict[int, list[Example]] = {}
    for example, row in zip(examples, shares, strict=True):
        if row.max() >= LEAST_SHARE:
            homes.setdefault(heirs[row.argmax()], []).append(example._replace(share=float(row.max())))
    return homes
