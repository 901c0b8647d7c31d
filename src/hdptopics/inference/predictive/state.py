"""What the method carries from one call to the next."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.inference.lanes import LANES
from hdptopics.inference.predictive.schedule import Stage
from hdptopics.inference.predictive.slots import MAX_TOPICS, NO_SLOTS, unpack
from hdptopics.inference.state import Floats, Ints, Posterior


@dataclass(frozen=True)
class State:
    posterior: Posterior
    # The window: the documents that can still be revised, newest first.
    docs: csr_array
    copies: Floats  #: each document's weight
    slots: Ints
    # For each topic, what decides when it is tested.
    failures: Ints  #: splits that have failed since it last changed
    changed: Floats  #: tokens gained or lost since then
    in_window: Floats  #: its tokens in the window
    # Documents that `fit` holds out, to learn η and to give a score.
    probe: csr_array
    probe_copies: Floats
    # The course of `fit`.
    stage: Stage = "done"
    sampled: bool = True  #: whether the search may have left documents out, which must then be counted
    checks: int = 0  #: rounds of checking so far; one among many topics counts as several
    passes: int = 0  #: counting passes so far
    # The course of a stream.
    unswept: int = 0  #: cells that have arrived since the last whole sweep
    untested: int = 0  #: cells that have arrived since the last search for a new theme

    score: float = -np.inf  #: of documents that the topics had not seen, per word
    documents: int = 0  #: analysed so far
    steps: int = 0  #: rounds and updates so far; with the seed, it decides all random numbers

    @property
    def done(self) -> bool:
        return self.stage == "done"

    def fits_together(self) -> bool:
        n_words, n_topics = self.posterior.counts.shape
        return (
            self.failures.shape == self.changed.shape == self.in_window.shape == (n_topics,)
            and self.copies.shape == self.docs.shape[:1]
            and self.probe_copies.shape == self.probe.shape[:1]
            and max(self.docs.shape[1], self.probe.shape[1]) <= n_words
            and self.slots.shape == (self.docs.nnz, LANES)
            and unpack(self.slots.max(initial=0), 0)[0] < n_topics <= MAX_TOPICS
        )


def no_documents(n_words: int) -> tuple[csr_array, Floats]:
    return csr_array((0, n_words), dtype=np.float32), np.empty(0, np.float32)


def adopt(posterior: Posterior) -> State:
    """A state that goes on learning from these topics, with an empty window."""
    posterior = replace(posterior, counts=np.ascontiguousarray(posterior.counts, np.float32))
    nothing, zeros = no_documents(len(posterior.counts)), np.zeros(posterior.n_topics)
    return State(posterior, *nothing, NO_SLOTS, zeros.astype(np.int64), zeros, zeros, *nothing)
