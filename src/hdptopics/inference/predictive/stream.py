"""`partial_fit`: a batch joins the window, the oldest documents leave, and changed topics are tested."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.distinct import distinct, row_hashes, rows, rows_within
from hdptopics.inference.edits import aged
from hdptopics.inference.predictive import fit, local, schedule
from hdptopics.inference.predictive.balance import balanced
from hdptopics.inference.predictive.births import Candidate, new_theme, recent_theme
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.moves import due, revise
from hdptopics.inference.predictive.priors import PROBE_CELLS, better_eta
from hdptopics.inference.predictive.schedule import Rule
from hdptopics.inference.predictive.state import State, no_documents
from hdptopics.inference.state import Floats, Move, Options

WINDOW_CELLS = 3_000_000  #: the most that a stream keeps
STEP_CELLS = 500_000  #: a larger batch is taken in steps, so that the window can test each
FADED = 0.25  #: the weight at which a document leaves the window


def update(
    state: State | None, batch: csr_array, options: Options, threads: Threads
) -> tuple[State, list[Move]]:
    docs, copies, _ = distinct(batch, options.seed)
    moves, first = list[Move](), 0
    while first < docs.shape[0]:
        rest = rows(docs, first, docs.shape[0])
        last = first + rows_within(rest, STEP_CELLS if state else WINDOW_CELLS)
        step = (rows(docs, first, last), copies[first:last])
        state, made = (
            _step(state, *step, options, threads) if state else (_first(*step, options, threads), [])
        )
        moves, first = moves + made, last
    assert state is not None
    return state, moves


def _first(docs: csr_array, copies: Floats, options: Options, threads: Threads) -> State:
    state = fit.begin(docs, copies, float(copies.sum()), options, threads)
    while not state.done:
        state = fit.search(state, options, threads)
    return state


def _before_batch(state: State, docs: csr_array, n_docs: float, half_life: float | None) -> State:
    """The state as a batch finds it, with some of the past forgotten. To the archive go the documents

    - that no longer fit;
    - that have faded, since tests weigh all documents alike;
    - that the batch repeats, since each would predict its twin.
    """
    posterior, kept = aged(state.posterior, docs.shape[1], n_docs, half_life)
    old = rows(state.docs, 0, rows_within(state.docs, WINDOW_CELLS - docs.nnz))
    weights, slots = state.copies[: old.shape[0]] * np.float32(kept), state.slots[: old.nnz]
    stays = (weights > FADED) & ~np.isin(row_hashes(old), row_hashes(docs))
    if not stays.all():
        old, weights, slots = old[stays], weights[stays], slots[np.repeat(stays, np.diff(old.indptr))]
    old.resize(old.shape[0], docs.shape[1])
    probe, none = no_documents(docs.shape[1])
    return replace(
        state, posterior=posterior, docs=old, copies=weights, slots=slots, probe=probe, probe_copies=none
    )


def _give_birth(learner: Learner, theme: Candidate | None, n_docs: int) -> None:
    """Add this theme of the newest documents, and any more that they have."""
    while theme and learner.window.n_topics < learner.options.max_topics:
        learner.add_topic(theme.counts, n_docs, theme.gain)
        learner.sweep(schedule.BIRTH_SWEEPS, Rule(), n_docs)
        theme = recent_theme(learner, n_docs) if len(learner.moves) < schedule.MAX_BIRTHS else None


def _step(
    state: State, docs: csr_array, copies: Floats, options: Options, threads: Threads
) -> tuple[State, list[Move]]:
    n_docs = float(copies.sum())
    docs, copies = balanced(docs, copies, float(state.posterior.sizes.sum()), state.posterior.n_docs)
    state, n_new = _before_batch(state, docs, n_docs, options.half_life), docs.shape[0]
    past, untested, unswept = state.posterior, state.untested + docs.nnz, state.unswept + docs.nnz
    recent = schedule.recent_cells(docs.nnz + state.docs.nnz)
    searching, alone = options.moves and untested >= recent / 8, docs.nnz >= recent

    analysis = local.analyse(past, docs, threads, settled=local.ROUGHLY)
    theme, learner, (eta, score) = threads.together(
        lambda: new_theme(docs, past, analysis, options.resolution) if searching and alone else None,
        lambda: Learner(state, options, threads, (docs, copies)),
        lambda: better_eta(past, rows(docs, 0, rows_within(docs, PROBE_CELLS // 2)), threads),
    )
    window = learner.window
    window.assign(analysis.slots, n_new)
    learner.note(analysis.usage.sum(0, dtype=np.float64))
    if searching:  # before any sweep, which would let an old topic learn the new theme's words
        untested, n_recent = 0, max(n_new, rows_within(window.docs, recent))
        _give_birth(learner, theme if alone else recent_theme(learner, n_recent), n_recent)
    learner.posterior = replace(learner.posterior, eta=eta)

    effort = schedule.effort(window.docs.nnz)
    learner.sweep(effort.batch_sweeps, effort.rule, n_new)
    if unswept >= effort.revise_after:
        unswept = 0
        learner.sweep(1, effort.rule)
        for _ in range(effort.rounds):
            if not revise(learner, due(learner), schedule.STREAM_ERRORS, n_new):
                break
            learner.sweep(effort.round_sweeps, effort.rule)
    return replace(learner.state(), score=score, untested=untested, unswept=unswept), learner.moves
