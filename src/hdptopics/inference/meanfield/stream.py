"""A stream of unknown length. D is the documents seen and ρ = |S| / D, so counts simply add up."""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from hdptopics.inference.meanfield.fit import DOCUMENTS
from hdptopics.inference.meanfield.objective import document_bound
from hdptopics.inference.meanfield.state import State, first_posterior
from hdptopics.inference.meanfield.step import Pace, analyse, learn
from hdptopics.inference.state import Floats, Move, Settings
from hdptopics.inference.threads import Threads

QUIET = 2  # steps on a minibatch without a move, after which it is left
REPEATS = 30


def _widen(counts: Floats, n_words: int) -> Floats:
    return np.pad(counts, ((0, n_words - len(counts)), (0, 0)))


def _take(
    state: State, new: sparse.csr_array, settings: Settings, threads: Threads
) -> tuple[State, list[Move]]:
    """Learn from the pool with `new` added. A pool that is not full is counted now and again next time."""
    n_new, n_words = new.shape
    batch = new
    if state.pool is not None:
        pool = sparse.csr_array(
            (state.pool.data, state.pool.indices, state.pool.indptr), (state.pool.shape[0], n_words)
        )
        batch = sparse.vstack([pool, new], format="csr")
    posterior, size = state.posterior, batch.shape[0]
    full = size >= (settings.batch_size or DOCUMENTS) // 2
    past = _widen(posterior.counts if state.past is None else state.past, n_words)
    kept = 0.5 ** (n_new / settings.half_life) if settings.half_life else 1.0
    past *= np.float32(kept)
    n_docs = kept * posterior.n_docs + n_new
    posterior = replace(posterior, counts=_widen(posterior.counts, n_words), n_docs=n_docs)
    alone = not past.any()  # the pool is all there is: this is the batch algorithm
    pace = Pace(max(n_docs / size, 1.0), 1.0 if alone else n_new / n_docs, 1.0)
    settings = settings._replace(moves=settings.moves and (full or alone))
    steps, last, moves = state.steps, state.steps + 1, list[Move]()
    while steps < min(last + (QUIET if settings.moves else 0), state.steps + REPEATS):
        local = analyse(posterior, batch, None, threads)
        if steps == state.steps:
            score = document_bound(posterior, local) / float(batch.sum())
        step = learn(posterior, past, local, pace, settings, steps, threads)
        posterior, past, steps = step.posterior, step.past(), steps + 1
        if step.moves:
            last, moves = steps, [*moves, *step.moves]
    return State(
        posterior,
        score,
        state.documents + n_new,
        done=True,
        steps=steps,
        pool=None if full else batch,
        past=None if full else past,
    ), moves


def update(
    state: State | None, batch: sparse.csr_array, settings: Settings, threads: Threads
) -> tuple[State, list[Move]]:
    """Learn from more documents, which may use more words than before."""
    batch = batch[np.diff(batch.indptr) > 0]
    if state is None:
        posterior = first_posterior(batch, 0, batch.sum(), settings)
        state = State(posterior, past=np.zeros_like(posterior.counts))
    n_batches = math.ceil(batch.shape[0] / (settings.batch_size or 2 * DOCUMENTS))
    moves = []
    for first in range(n_batches):  # dealt like cards, since rows are often sorted
        state, made = _take(state, batch[first::n_batches], settings, threads)
        moves += made
    return state, moves
