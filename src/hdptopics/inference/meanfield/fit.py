"""Passes over a whole corpus, until the bound has settled."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy import sparse

from hdptopics.core.threads import Threads
from hdptopics.inference.corpus import Corpus
from hdptopics.inference.meanfield.local import local_step, no_worse_than, topic_prior
from hdptopics.inference.meanfield.objective import document_bound
from hdptopics.inference.meanfield.state import State, first_posterior
from hdptopics.inference.meanfield.step import Pace, learn
from hdptopics.inference.state import Options

TAU, KAPPA = 1.0, 0.5
DOCUMENTS, TOKENS = 500, 500_000
MOST_COPIES = 30.0  # a minibatch scaled up further passes off its noise as topics
ROUND = 20  # minibatches, or an eighth of a pass if that is more
PROGRESS = 0.002  # nats a word
PATIENCE = 20  # steps without progress, after which no more splits are tried
LONGEST = 300  # steps, likewise
CLOSING = 10  # further steps, in which merges can take back the last splits


def start(corpus: Corpus, options: Options, threads: Threads) -> State:
    return State(first_posterior(corpus.sample(1e6).docs, corpus.n_docs, corpus.n_tokens, options))


def batch_size(corpus: Corpus, options: Options) -> int:
    """By default a quarter of the corpus, with at most TOKENS, but no fewer than DOCUMENTS."""
    share = min(1 / 4, TOKENS / corpus.n_tokens)
    return options.batch_size or max(DOCUMENTS, math.ceil(share * corpus.n_docs))


def _take(state: State, batch: sparse.csr_array, n_docs: int, options: Options, threads: Threads) -> State:
    """One step, λ ← (1 − ρ) λ + ρ (η + D/|S| · counts), with ρ = (τ + t)^−κ, or 1 if S is the corpus."""
    posterior, scale = state.posterior, n_docs / batch.shape[0]
    rho = 1.0 if scale == 1 else (TAU + state.steps + 1) ** -KAPPA
    local = local_step(posterior, batch, threads)
    if state.usage is not None:
        local = no_worse_than(state.usage, local, topic_prior(posterior), threads)
    pace = Pace(scale, rho, rho * scale, min(scale, MOST_COPIES))
    step = learn(
        posterior, np.float32(1 - rho) * posterior.counts, local, pace, options, state.steps, threads
    )
    return replace(
        state,
        posterior=step.posterior,
        score=document_bound(posterior, local) / float(batch.data.sum()),
        documents=state.documents + batch.shape[0],
        steps=state.steps + 1,
        position=state.position + 1,
        usage=step.usage if scale == 1 else None,
    )


def advance(state: State, corpus: Corpus, options: Options, threads: Threads) -> State:
    """One round: a pass, or a part of a long one."""
    size = batch_size(corpus, options)
    in_pass = math.ceil(corpus.n_docs / size)
    length = max(ROUND, math.ceil(in_pass / 8))
    order = options.seed + (state.passes if in_pass > 1 else 0)  # `usage` needs the rows to stay in place
    closing = state.steps - min(state.progressed + PATIENCE, LONGEST)
    if closing >= 0:
        options = options._replace(max_topics=1)
    tags, scores, tokens = state.posterior.tags, [], []
    for batch in islice(corpus.minibatches(size, order), state.position, state.position + length):
        state = _take(state, batch, corpus.n_docs, options, threads)
        scores.append(state.score)
        tokens.append(batch.data.sum())
    if state.documents >= (state.passes + 1) * corpus.n_docs:
        state = replace(state, passes=state.passes + 1, position=0)
    state = replace(state, score=float(np.average(scores, weights=tokens)))
    if state.score > state.best + PROGRESS:
        state = replace(state, best=state.score, progressed=state.steps)
    if state.passes and closing >= CLOSING and np.array_equal(tags, state.posterior.tags):
        return replace(state, done=True, usage=None)
    return state
