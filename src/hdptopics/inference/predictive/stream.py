"""`partial_fit`: a batch joins the window, the oldest documents leave, and changed topics are tested."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.distinct import distinct, row_hashes, rows, rows_within
from hdptopics.inference.edits import aged
from hdptopics.inference.predictive import fit, local
from hdptopics.inference.predictive.births import Theme, new_theme, recent_theme
from hdptopics.inference.predictive.learner import Learner, State
from hdptopics.inference.predictive.moves import due, revise
from hdptopics.inference.predictive.priors import learn_eta
from hdptopics.inference.state import Floats, Move, Posterior, Settings

WINDOW_CELLS = 3_000_000  #: the most that a stream keeps
ROUND_CELLS = 2_000_000  #: the cells that an update's rounds of tests may cover, if there is more than one
STEP_CELLS = 500_000  #: a larger batch is taken in steps, so that the window can test each
RECENT_CELLS = 50_000  #: small batches pool this much evidence for a birth
ERRORS = 3.0  #: tests repeat for ever in a stream, so a move must pass by more than in `fit`
FADED = 0.25  #: the weight at which a document leaves the window
ROUGHLY = 0.04  #: how far the analysis of a batch must settle, since sweeps follow
HASTY_ECHO = 3.0  #: documents that get few sweeps need more (see `cells`), or they blur the topics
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
        last = first + rows_within(rest, STEP_CELLS if state else WINDOW_CELLS)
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
    old = rows(state.docs, 0, rows_within(state.docs, WINDOW_CELLS - docs.nnz))
    weights, slots = state.copies[: old.shape[0]] * np.float32(kept), state.slots[: old.nnz]
    stays = (weights > FADED) & ~np.isin(row_hashes(old), row_hashes(docs))
    if not stays.all():
        old, weights, slots = old[stays], weights[stays], slots[np.repeat(stays, np.diff(old.indptr))]
    old.resize(old.shape[0], docs.shape[1])
    return replace(state, docs=old, copies=weights, slots=slots)


def _give_birth(learner: Learner, theme: Theme | None, n_docs: int) -> None:
    """Add this theme of the newest documents, and any more that they have."""
    while theme and learner.window.n_topics < learner.settings.max_topics:
        learner.add_topic(theme.counts, n_docs, theme.gain)
        learner.sweep(3, n_docs)
        theme = recent_theme(learner, n_docs) if len(learner.moves) < MAX_BIRTHS else None


def _step(
    state: State, docs: csr_array, copies: Floats, settings: Settings, threads: Threads
) -> tuple[State, list[Move]]:
    state, n_new = _made_room(state, docs, copies, settings.half_life), docs.shape[0]
    past, untested, unswept = state.posterior, state.untested + docs.nnz, state.unswept + docs.nnz
    n_cells = docs.nnz + (0 if state.docs is None else state.docs.nnz)
    recent = min(RECENT_CELLS, n_cells / 3)  # a theme is new only against a past
    searching, alone = settings.moves and untested >= recent / 8, docs.nnz >= recent

    analysis = local.analyse(past, docs, threads, settled=ROUGHLY)
    theme, learner, (eta, score) = threads.together(
        lambda: new_theme(docs, past, analysis, settings.resolution) if searching and alone else None,
        lambda: Learner(state, settings, threads, (docs, copies)),
        lambda: learn_eta(past, rows(docs, 0, rows_within(docs, fit.PROBE_CELLS // 2)), threads),
    )
    window = learner.window
    window.assign(analysis.slots, n_new)
    learner.note(analysis.usage.sum(0, dtype=np.float64))
    if searching:  # before any sweep, which would let an old topic learn the new theme's words
        untested, n_recent = 0, max(n_new, rows_within(window.docs, recent))
        _give_birth(learner, theme if alone else recent_theme(learner, n_recent), n_recent)
    learner.posterior = replace(learner.posterior, eta=eta)

    effort = min(ROUND_CELLS // window.docs.nnz, MAX_ROUNDS) or 1  # a small window can afford more
    if hasty := effort < 3:
        learner.echo = HASTY_ECHO
    learner.sweep(min(effort, 3), n_new)

    # A window is revised when a third of it is new, and a small one sooner.
    if unswept >= window.docs.nnz * np.clip(window.docs.nnz / ROUND_CELLS / 2, 1 / 32, 1 / 3):
        unswept = 0
        learner.sweep(1)
        for _ in range(effort):
            if not revise(learner, due(learner), ERRORS, n_new, hasty):
                break
            learner.sweep(min(effort, 2))
    return replace(learner.state(), score=score, untested=untested, unswept=unswept), learner.moves
