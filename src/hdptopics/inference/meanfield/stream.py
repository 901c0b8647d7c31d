"""A stream of unknown length. D is the documents seen and ρ = |S| / D, so counts simply add up.

New documents are counted at once, and join a pool of the latest ones. When enough have come, or a
new theme has, the whole pool is analysed again as one minibatch, with moves.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from hdptopics.core.threads import Threads
from hdptopics.inference.edits import aged
from hdptopics.inference.meanfield.births import try_birth
from hdptopics.inference.meanfield.local import local_step
from hdptopics.inference.meanfield.objective import document_bound
from hdptopics.inference.meanfield.state import State, first_posterior
from hdptopics.inference.meanfield.step import WARM_UP, Pace, learn
from hdptopics.inference.state import Floats, Move, Options

POOL = 250_000  # tokens
ENOUGH = 250  # the fewest new documents for a review; at the start of a stream, as many as came before
BIRTH_EVERY = 25  # new documents
QUIET = 3  # steps without a move that end a review
LONGEST = 40  # steps in a review


def _admit(state: State, new: sparse.csr_array, options: Options, threads: Threads) -> State:
    """Forget a little, count the new documents and add them to the pool."""
    n_new, n_words = new.shape
    posterior, kept = aged(state.posterior, n_words, n_new, options.half_life)
    local = local_step(posterior, new, threads)
    bound, added = threads.together(lambda: document_bound(posterior, local), lambda: local.counts)
    past = posterior.counts if state.past is None else kept * state.past
    past, counts = np.pad(past, ((0, n_words - len(past)), (0, 0))), posterior.counts.copy()
    counts[local.words] += added
    score = bound / float(new.data.sum())
    if state.pool is not None:
        pool = kept * state.pool  # its counts fade too, or a review would bring them back whole
        pool.resize(pool.shape[0], n_words)
        new = sparse.vstack([pool, new], format="csr")
    return replace(
        state,
        posterior=replace(posterior, counts=counts),
        score=score,
        documents=state.documents + n_new,
        pool=new,
        past=past,
        unseen=state.unseen + n_new,
    )


def _retire(state: State, options: Options, threads: Threads) -> tuple[sparse.csr_array, Floats]:
    """The pool cut to its limit, and the past with the documents that left."""
    pool, past = state.pool, state.past
    assert pool is not None and past is not None
    fitting = int(np.count_nonzero(np.cumsum(pool.sum(1)[::-1]) <= POOL))
    leaving = pool.shape[0] - max(state.unseen, int(min(fitting, options.half_life or math.inf)))
    past = past.copy()
    if leaving:
        local = local_step(state.posterior, pool[:leaving], threads)
        past[local.words] += local.counts
    return pool[leaving:], past


def _give_birth(state: State, n_docs: int, options: Options, threads: Threads) -> tuple[State, list[Move]]:
    """Look for a new theme in the newest documents."""
    posterior, pool, past = state.posterior, state.pool, state.past
    assert pool is not None and past is not None
    has_room = options.moves and posterior.n_topics < options.max_topics
    can_compare = posterior.n_docs >= 2 * n_docs  # a theme is new only against a past
    if has_room and can_compare and (born := try_birth(posterior, pool[-n_docs:], threads)):
        return replace(state, posterior=born[0], past=np.pad(past, ((0, 0), (0, 1)))), [born[1]]
    return state, []


def _review_is_due(state: State, options: Options) -> bool:
    """A review reads the whole pool, so it waits until a part of that is new. Moves cannot wait as long."""
    assert state.pool is not None
    enough = max(ENOUGH, state.pool.shape[0] / (8 if options.moves else 2))
    return state.unseen >= min(enough, state.posterior.n_docs / 2) or state.pool.data.sum() > 2 * POOL


def _review(state: State, options: Options, threads: Threads) -> tuple[State, list[Move]]:
    """Take steps on the pool until the moves have stopped."""
    pool, past = _retire(state, options, threads)
    posterior, moves = state.posterior, list[Move]()
    rho = min(state.unseen / posterior.n_docs, 1.0) if past.any() else 1.0
    pace = Pace(max(posterior.n_docs / pool.shape[0], 1.0), rho, 1.0)
    steps, end = state.steps, max(state.steps, WARM_UP) + (QUIET if options.moves else 1)
    while steps < min(end, state.steps + LONGEST):
        step = learn(posterior, past, local_step(posterior, pool, threads), pace, options, steps, threads)
        posterior, past, steps = step.posterior, step.past(), steps + 1
        if step.moves:
            moves += step.moves
            end = max(end, steps + QUIET)
    return replace(state, posterior=posterior, steps=steps, pool=pool, past=past, unseen=0), moves


def update(
    state: State | None, batch: sparse.csr_array, options: Options, threads: Threads
) -> tuple[State, list[Move]]:
    """Learn from more documents, which may use more words than before."""
    batch = batch[np.diff(batch.indptr) > 0]
    if state is None:
        posterior = first_posterior(batch, 0, float(batch.sum()), options)
        state = State(posterior, done=True, past=np.zeros_like(posterior.counts))
    size = options.batch_size or math.inf
    n_parts = min(batch.shape[0], math.ceil(max(batch.sum() / POOL, batch.shape[0] / size)))
    moves = []
    for first in range(n_parts):  # dealt like cards, since rows are often sorted
        waited, born = state.unseen, list[Move]()
        state = _admit(state, batch[first::n_parts], options, threads)
        due = _review_is_due(state, options)
        if due or state.unseen // BIRTH_EVERY > waited // BIRTH_EVERY:
            n_newest = max(state.unseen - waited, min(state.unseen, ENOUGH))
            state, born = _give_birth(state, n_newest, options, threads)
        if due or born:
            state, made = _review(state, options, threads)
            moves += born + made
    return state, moves
