"""What the method carries from one call to the next, and how it begins."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from hdptopics.inference.meanfield.hyper import best_gamma
from hdptopics.inference.meanfield.step import WARM_UP
from hdptopics.inference.state import Floats, Options, Posterior

ETA = 0.1


@dataclass(frozen=True)
class State:
    posterior: Posterior
    score: float = -np.inf  #: the documents' part of the bound, per word, before they were learned from
    documents: int = 0  #: analysed so far
    done: bool = False
    steps: int = 0  #: t, the number of global steps so far
    passes: int = 0
    position: int = 0  #: minibatches taken from the present pass
    best: float = -np.inf  #: the last score that counted as progress
    progressed: int = 0  #: the step at which it was reached
    usage: Floats | None = None  #: N_jk of every document, in the batch algorithm
    pool: sparse.csr_array | None = None  #: a stream's latest documents
    past: Floats | None = None  #: the counts without the pool's
    unseen: int = 0  #: documents of the pool that moves have not looked at

    def fits_together(self) -> bool:
        table = self.posterior.counts.shape
        return (
            (self.usage is None or self.usage.shape[1:] == table[1:])
            and (self.pool is None or self.pool.shape[1] <= table[0])
            and (self.past is None or self.past.shape == table)
        )


def first_posterior(sample: sparse.csr_array, n_docs: float, n_tokens: float, options: Options) -> Posterior:
    """Topics of equal size, each the corpus's word frequencies, roughened and tilted to one document."""
    n_topics, rng = min(options.initial_topics, options.max_topics), np.random.default_rng(options.seed)
    frequencies = sample.sum(0) / sample.sum()
    counts = np.empty((sample.shape[1], n_topics), np.float32)
    for topic, row in enumerate(rng.choice(sample.shape[0], n_topics, replace=n_topics > sample.shape[0])):
        seed = sample[[row]].sum(0)
        words = frequencies * rng.gamma(100, 0.01, len(counts)) + 0.1 * seed / seed.sum()
        counts[:, topic] = words * (n_tokens / n_topics / words.sum())
    weights = np.full(n_topics + 1, 1 / (n_topics + 1))
    return Posterior(counts, weights, 1.0, best_gamma(weights), ETA, np.arange(n_topics), n_topics, n_docs)


def adopt(posterior: Posterior) -> State:
    """A state that goes on learning from a saved model."""
    return State(posterior, done=True, steps=WARM_UP)


def edit(state: State, posterior: Posterior) -> State:
    """Take over a posterior that the user changed. Pooled documents stay in it as they were last counted."""
    return replace(state, posterior=posterior, usage=None, pool=None, past=None, unseen=0)
