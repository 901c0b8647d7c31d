"""What both methods share: options, the posterior over topics, and the record of a move."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdptopics.inference import tables

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


class Options(NamedTuple):
    """The estimator's parameters, as inference sees them."""

    resolution: float = 1.0
    initial_topics: int = 1
    max_topics: int = 500
    moves: bool = True
    batch_size: int | None = None
    half_life: float | None = None
    seed: int = 0


@dataclass(frozen=True)
class Posterior:
    """Everything that is known about the topics, and nothing about single documents."""

    counts: Floats  #: words x topics; λ is counts + η
    weights: Floats  #: β in float64: one entry a topic, then the remainder
    alpha: float
    gamma: float
    eta: float
    tags: Ints  #: a serial number for each topic, which follows it as columns come and go
    next_tag: int
    n_docs: float  #: documents seen, after forgetting
    #: tags that a user merged, and pairs of tags that a user split; no move undoes either
    kept_whole: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    kept_apart: Ints = field(default_factory=lambda: np.empty((0, 2), np.int64))

    @property
    def n_topics(self) -> int:
        return len(self.tags)

    @cached_property
    def sizes(self) -> Floats:
        """The tokens in each topic."""
        return tables.sizes(self.counts)

    def fits_together(self) -> bool:
        _, n_topics = self.counts.shape
        shapes = (self.tags.shape, self.weights.shape, self.kept_whole.ndim, self.kept_apart.shape[1:])
        return n_topics > 0 and shapes == ((n_topics,), (n_topics + 1,), 1, (2,))


class Move(NamedTuple):
    """A change in the number of topics. Topics are named by their tags.

    - born: `tag` is new, and `other` is -1.
    - split: `tag` is new, and was cut from `other`, which keeps the larger part of its past.
    - merged: `tag` absorbed `other`, which is gone. A topic that died is merged into its nearest.
    """

    kind: Literal["born", "split", "merged"]
    tag: int
    other: int
    gain: float  #: the evidence, in nats
