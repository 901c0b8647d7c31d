"""`fit`: search for the topics on a sample of bounded size, then count the whole corpus under them."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.inference.corpus import Corpus
from hdptopics.inference.distinct import rows, rows_within
from hdptopics.inference.lanes import LANES, STEPS
from hdptopics.inference.predictive import local
from hdptopics.inference.predictive.learner import Learner, State, conserved
from hdptopics.inference.predictive.moves import due, revise, thin_out
from hdptopics.inference.predictive.priors import learn_eta
from hdptopics.inference.predictive.tune import P
from hdptopics.inference.state import Floats, Posterior, Settings
from hdptopics.inference.threads import Threads

SAMPLE_CELLS = 4_000_000  #: the most that are searched
WINDOW_CELLS = 1_000_000  #: the most that are kept afterwards, and in a stream
PROBE_CELLS = 20_000
SWEEPS = 6  #: in a round, and four times as many in the mean that ends the search
HEAT = 1.0
MAX_ROUNDS, MAX_PASSES = 60, 8
SETTLED = 0.002  #: a gain in the score that no longer counts as progress


def first_posterior(n_words: int, n_docs: float, settings: Settings) -> Posterior:
    n_topics = min(settings.initial_topics, settings.max_topics)
    counts, weights = np.zeros((n_words, n_topics), np.float32), np.full(n_topics + 1, 1 / (n_topics + 1))
    return Posterior(counts, weights, 1.0, 1.0, 0.01, np.arange(n_topics), n_topics, n_docs)


def begin(
    posterior: Posterior, docs: csr_array, copies: Floats, settings: Settings, threads: Threads
) -> State:
    """A state that has dealt the cells of shuffled documents to its topics at random, but for a probe."""
    n_held = min(docs.shape[0] // 32, rows_within(docs, PROBE_CELLS))
    learner = Learner(
        State(posterior), settings, threads, (rows(docs, n_held, docs.shape[0]), copies[n_held:])
    )
    topics, slots = (
        learner.rng.integers(posterior.n_topics, size=learner.window.docs.nnz, dtype=np.uint16),
        learner.window.slots,
    )
    dealt = np.zeros(slots.shape, slots.dtype)
    dealt[np.arange(len(dealt)), topics % LANES] = topics // LANES << 9 | STEPS
    learner.window.assign(dealt, learner.window.n_docs)
    stage = "sorting" if posterior.n_topics > 1 else "growing"
    probe = rows(docs, 0, n_held)
    return replace(learner.state(), done=False, stage=stage, probe=probe, probe_copies=copies[:n_held])


def start(corpus: Corpus, settings: Settings, threads: Threads) -> State:
    docs, copies, _ = corpus.sample(SAMPLE_CELLS)
    return begin(first_posterior(corpus.n_words, corpus.n_docs, settings), docs, copies, settings, threads)


def advance(state: State, corpus: Corpus, settings: Settings, threads: Threads) -> State:
    """One round."""
    if state.stage == "counting":
        return _count(state, corpus, threads)
    state = search(state, settings, threads)
    if state.done and state.posterior.sizes.sum() < corpus.n_tokens * (1 - 1e-5):
        return replace(state, done=False, stage="counting")
    return state


def search(state: State, settings: Settings, threads: Threads) -> State:
    """One round of the search: sweeps, then moves. The stages are

    - sorting, after a random start of several topics: those that use the same words are merged;
    - growing: topics are tested while they change;
    - checking: a long rest lets slow drifts end, and topics are tested again. If moves pass, it grows again;
    - averaging, the last round.
    """
    if state.stage == "averaging":
        return _average(state, settings, threads)
    learner, stage = Learner(state, settings, threads), state.stage
    learner.heat = P.get("heat", HEAT) * (stage == "sorting")
    learner.sweep(
        1
        if learner.posterior.n_topics == 1
        else P.get("sweeps", SWEEPS) * (P.get("rest", 4) if stage == "checking" else 1)
    )
    eta, score = _probe(
        replace(learner.posterior, counts=np.maximum(learner.window.counts, 0)), state, threads
    )
    learner.posterior = replace(learner.posterior, eta=eta)
    if stage == "sorting":
        stage = "sorting" if thin_out(learner) else "growing"
    elif state.steps >= MAX_ROUNDS:
        stage = "averaging"
    else:
        # Among many topics, some test is always about to pass. Among few, much hangs on each.
        slack = learner.posterior.n_topics // 30
        tries = 2 if stage == "growing" else 3 if slack else 5
        if revise(learner, due(learner, tries), errors=1) > slack:
            stage = "growing"
        elif len(due(learner, tries)) <= 4 * slack:
            rising = score > state.score + P.get("tol", 5 * SETTLED)
            stage = "checking" if stage == "growing" or rising else "averaging"
    return replace(learner.state(), score=score, stage=stage)


def _probe(posterior: Posterior, state: State, threads: Threads) -> tuple[float, float]:
    """A better η, and the score. A corpus too small to spare documents is scored on its own."""
    assert state.probe is not None and state.docs is not None
    if state.probe.shape[0]:
        return learn_eta(posterior, state.probe, threads)
    return posterior.eta, learn_eta(posterior, state.docs, threads)[1]


def _average(state: State, settings: Settings, threads: Threads) -> State:
    """Take in the probe. The mean of many sweeps' counts is free of the slots' noise."""
    assert state.probe is not None and state.probe_copies is not None
    learner = Learner(state, settings, threads, (state.probe, state.probe_copies))
    learner.window.assign(local.analyse(state.posterior, state.probe, threads).slots, state.probe.shape[0])
    learner.sweep(P.get("burn", SWEEPS))
    total = np.zeros_like(learner.window.table)
    for _ in range(P.get("final", 4 * SWEEPS)):
        learner.sweep(1)
        total += learner.window.table
    state = learner.state(total[:, : learner.window.n_topics])
    return _trimmed(replace(state, done=True, stage="done"))


def _trimmed(state: State) -> State:
    """The state with a window that a stream can carry."""
    assert (
        state.docs is not None
        and state.copies is not None
        and state.slots is not None
        and state.held is not None
    )
    docs = rows(state.docs, 0, rows_within(state.docs, WINDOW_CELLS)).copy()
    held = state.held * (docs.nnz / state.docs.nnz)
    return replace(
        state,
        docs=docs,
        copies=state.copies[: docs.shape[0]],
        slots=state.slots[: docs.nnz].copy(),
        held=held,
    )


def _count(state: State, corpus: Corpus, threads: Threads) -> State:
    """One stateless pass over the corpus: the same sums on any machines, in any order."""
    assert state.probe is not None and state.probe_copies is not None
    model = state.posterior
    counts = corpus.total(local.count, model).astype(np.float32)
    rest = counts - local.count(state.probe, model, threads, state.probe_copies)
    eta, score = _probe(replace(model, counts=np.maximum(rest, 0, out=rest)), state, threads)
    scores = np.append(state.scores, score)
    done = len(scores) == P.get("passes", MAX_PASSES) or (
        len(scores) > 1 and score < scores[-2] + P.get("ctol", SETTLED / 2)
    )
    return replace(
        state, posterior=replace(model, counts=counts, eta=eta), score=score, scores=scores,
        documents=state.documents + corpus.n_docs, done=done, stage="done" if done else "counting",
    )  # fmt: skip
