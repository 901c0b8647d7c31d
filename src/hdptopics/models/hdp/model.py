"""A fitted model as one value. Learning makes a new one, so a failed call or another thread sees no half."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hdptopics.inference.method import AnyState
from hdptopics.inference.state import Floats, Ints, Move, Posterior
from hdptopics.models.hdp.lineage import NO_TOPICS, Lineage

MAX_HISTORY = 2000  #: beyond this, every other row is dropped


class Progress(NamedTuple):
    """One round of `fit`, or one update."""

    update: int
    documents: int  #: analysed so far, counting each revisit
    topics: int
    score: float
    seconds: float  #: spent learning so far


@dataclass(frozen=True)
class Model:
    method: str
    state: AnyState
    lineage: Lineage = NO_TOPICS
    history: tuple[Progress, ...] = ()
    n_updates: int = 0
    word_names: tuple[str, ...] | None = None  #: a DataFrame's columns
    unfinished: str | None = None  #: while `fit` has more to do: what it was given
    notes: tuple[str, ...] = ()

    @property
    def posterior(self) -> Posterior:
        return self.state.posterior

    @cached_property
    def column_ids(self) -> Ints:
        return np.array([self.lineage.ids[tag] for tag in self.posterior.tags.tolist()])

    @cached_property
    def order(self) -> Ints:
        """The posterior's columns as users see them: by id."""
        return np.argsort(self.column_ids)

    @cached_property
    def components(self) -> Floats:
        components = np.add(self.posterior.counts.T[self.order], self.posterior.eta, dtype=np.float64)
        components.flags.writeable = False
        return components

    @property
    def feature_names(self) -> np.ndarray:
        if self.word_names is None:
            raise AttributeError("feature_names_in_ needs counts that name their columns.")
        return np.array(self.word_names, object)

    def named(self, word_names: tuple[str, ...] | None) -> Self:
        """With these names, or else its own for as long as they cover every column."""
        names = word_names or self.word_names or ()
        return replace(self, word_names=names if len(names) == len(self.posterior.counts) else None)

    def column(self, topic: int) -> int:
        return int(np.flatnonzero(self.column_ids == self.lineage.resolve(topic))[0])

    def moved(self, state: AnyState, moves: list[Move]) -> Self:
        return replace(self, state=state, lineage=self.lineage.after(moves, state.posterior, self.n_updates))

    def timed(self, seconds: float) -> Self:
        """With a row of history for a step that took this long."""
        past = self.history if len(self.history) < MAX_HISTORY else self.history[1::2]
        seconds += past[-1].seconds if past else 0
        row = Progress(
            self.n_updates,
            int(self.state.documents),
            self.posterior.n_topics,
            float(self.state.score),
            seconds,
        )
        return replace(self, history=(*past, row))

    def __deepcopy__(self, _: dict[int, Any]) -> Self:
        return self
