"""The window's rows as points and as a graph: what every change works on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from hdptopics.blocks.documents import Documents
from hdptopics.core.threads import Threads
from hdptopics.meaning import neighbours, space
from hdptopics.meaning.communities import without_twins
from hdptopics.meaning.space import Space
from hdptopics.meaning.window import Window

BLOCK = 1024  #: rows that are made into points at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class Scene:
    window: Window
    space: Space
    points: np.ndarray
    links: csr_array
    shares: np.ndarray  #: of the `HDP`'s topics
    trust: float  #: in those, from 0 to 1

    @classmethod
    def of(
        cls, window: Window, shares: np.ndarray, word_keys: np.ndarray, trust: float, threads: Threads
    ) -> Self:
        """Every point is made afresh, since words and topics drift."""
        fitted = space.fit(window.documents, shares, word_keys, trust)
        points = np.vstack(in_blocks(window.documents, shares, fitted.points, threads))
        found, cosines = neighbours.search(points, window.neighbours, threads)
        links = neighbours.graph(found, cosines, window.texts)
        return cls(replace(window, neighbours=found), fitted, points, links, shares, trust)

    def are_twins(self, some: np.ndarray, others: np.ndarray) -> bool:
        """Whether two sets of rows, given as masks, are one subject (see `communities.without_twins`)."""
        rows = np.flatnonzero(some | others)
        counts, shares = self.window.documents.counts[rows], self.shares[rows]
        return bool(some.any() and others.any() and not without_twins(some[rows] * 1, counts, shares).any())

    def plain_points(self, rows: np.ndarray) -> np.ndarray:
        """Some rows' points without the part that the `HDP` gives."""
        plain = self.space._replace(topic_scale=0 * self.space.topic_scale)
        return plain.points(self.window.documents[rows], self.shares[rows])


def in_blocks(
    documents: Documents,
    shares: np.ndarray,
    step: Callable[[Documents, np.ndarray], object],
    threads: Threads,
) -> list:
    parts = (slice(first, first + BLOCK) for first in range(0, max(len(documents), 1), BLOCK))
    return threads.map(lambda part: step(documents[part], shares[part]), parts)


def with_others(points: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Each point's cosine with a sum of points that includes it, once it is left out."""
    along = np.einsum("rd,rd->r", points, sums)
    return (along - 1) / np.sqrt(np.maximum(np.einsum("rd,rd->r", sums, sums) - 2 * along + 1, 1e-6))
