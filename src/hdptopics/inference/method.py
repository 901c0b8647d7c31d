"""What the estimator asks of a method. Each method is a module, and none of its steps changes its input."""

from typing import Any, Protocol

from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference import meanfield, predictive
from hdptopics.inference.corpus import Corpus
from hdptopics.inference.state import Floats, Move, Options, Posterior

#: Each has the `posterior`, a `score`, the `documents` analysed so far, and whether a fit is `done`.
AnyState = predictive.State | meanfield.State


class Method[State: AnyState](Protocol):
    def start(self, corpus: Corpus, options: Options, threads: Threads) -> State:
        """The state before a fit's first round."""

    def advance(self, state: State, corpus: Corpus, options: Options, threads: Threads) -> State:
        """One round of a fit."""

    def adopt(self, posterior: Posterior) -> State:
        """A state that goes on from these topics, and knows no document."""

    def update(
        self, state: State | None, batch: csr_array, options: Options, threads: Threads
    ) -> tuple[State, list[Move]]:
        """Learn from a batch of a stream. The first has no state."""

    def shares(self, posterior: Posterior, counts: csr_array, threads: Threads) -> Floats:
        """Each document's shares of the topics."""


METHODS: dict[str, Method[Any]] = {"predictive": predictive, "meanfield": meanfield}
