"""`partial_fit`: a batch joins the window, the oldest documents leave, and changed topics are tested."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.inference.distinct import distinct, row_hashes, rows, rows_within
from hdptopics.inference.edits import aged
from hdptopics.inference.predictive import fit, local
from hdptopics.inference.predictive.births import give_birth
from hdptopics.inference.predictive.learner import Learner, State
from hdptopics.inference.predictive.moves import due, revise
from hdptopics.inference.predictive.priors import learn_eta
from hdptopics.inference.state import Floats, Move, Posterior, Settings
from hdptopics.inference.threads import Threads

STEP_CELLS = fit.WINDOW_CELLS // 4  #: a larger batch is taken in steps, so that the window can test each
RECENT_CELLS = 50_000  #: small batches pool this much evidence for a birth
ERRORS = 3.0  #: tests repeat for ever in a stream, so a move must pass by more than in `fit`
FADED = 0.25  #: the weight at which a document leaves the window
MAX_BIRTHS, MAX_ROUNDS = 8, 6


def adopt(posterior: Posterior) -> State:
    """A state that goes on learning from a saved model, with an empty window."""
    return State(replace(posterior, counts=np.ascontiguousarray(posterior.counts, np.float32)))


def update(
    state: State | None, batch: csr_array, settings: Settings, threads: Threads
) -> tuple[State, list[Move]]:
    docs, copies, _ = distinct(batch, settings.seed)
    moves, first = list[Move](), 0
    while first < docs.shape[0]:
        rest = rows(docs, first, docs.shape[0])
        last = first + rows_within(rest, STEP_CELLS if state else fit.WINDOW_CELLS)
        step = (rows(docs, first, last), copies[first:last])
        state, made = (
            _step(state, *step, settings, threads) if state else (_first(*step, settings, threads), [])
        )
        moves, first = moves + made, last
    assert state is not None
    return state, moves


def _first(docs: csr_array, copies: Floats, settings: Settings, threads: Threads) -> State:
    posterior = fit.first_posterior(docs.shape[1], float(copies.sum()), settings)
    state = fit.begin(posterior, docs, copies, settings, threads)
    while not state.done:
        state = fit.search(state, settings, threads)
    return state


def _made_room(state: State, docs: csr_array, copies: Floats, half_life: float | None) -> State:
    """The state as a batch finds it, with some of the past forgotten. To the archive go the documents

    - that no longer fit;
    - that have faded, since tests weigh all documents alike;
    - that the batch repeats, since each would predict its twin.
    """
    posterior, kept = aged(state.posterior, docs.shape[1], float(copies.sum()), half_life)
    state = replace(state, posterior=posterior, done=True, stage="done", probe=None, probe_copies=None)
    if state.docs is None or state.copies is None or state.slots is None:
        return state
    old = rows(state.docs, 0, rows_within(state.docs, fit.WINDOW_CELLS - docs.nnz))
    weights, slots = state.copies[: old.shape[0]] * np.float32(kept), state.slots[: old.nnz]
    stays = (weights > FADED) & ~np.isin(row_hashes(old), row_hashes(docs))
    if not stays.all():
        old, weights, slots = old[stays], weights[stays], slots[np.repeat(stays, np.diff(old.indptr))]
    old.resize(old.shape[0], docs.shape[1])
    return replace(state, docs=old, copies=weights, slots=slots)


def _step(
    state: State, docs: csr_array, copies: Floats, settings: Settings, threads: Threads
) -> tuple[State, list[Move]]:
    state, n_new = _made_room(state, docs, copies, settings.half_life), docs.shape[0]
    eta, score = learn_eta(state.posterior, rows(docs, 0, rows_within(docs, fit.PROBE_CELLS // 2)), threads)
    analysis = local.analyse(state.posterior, docs, threads)
    learner = Learner(state, settings, threads, (docs, copies))
    window, learner.posterior = learner.window, replace(state.posterior, eta=eta)
    window.assign(analysis.slots, n_new)
    learner.note(analysis.usage.sum(0, dtype=np.float64))

    # Births come before any sweep, which would let an old topic learn the new theme's words.
    untested, unswept = state.untested + docs.nnz, state.unswept + docs.nnz
    recent = min(RECENT_CELLS, window.docs.nnz / 3)  # a theme is new only against a past
    if settings.moves and untested >= recent / 8:
        n_recent = max(n_new, rows_within(window.docs, recent))
        untested = 0
        known = (state.posterior, analysis) if n_recent == n_new else None
        while len(learner.moves) < MAX_BIRTHS and give_birth(learner, n_recent, known):
            known = None
            learner.sweep(3, n_recent)
    learner.sweep(3, n_new)

    # A full window is revised when a quarter of it is new. A small one is cheap, and is revised sooner.
    if unswept >= window.docs.nnz * max(window.docs.nnz / fit.WINDOW_CELLS / 4, 1 / 32):
        unswept = 0
        learner.sweep(1)
        for _ in range(MAX_ROUNDS):
            if not revise(learner, due(learner), ERRORS, n_new):
                break
            learner.sweep(2)
    return replace(learner.state(), score=score, untested=untested, unswept=unswept), learner.moves
