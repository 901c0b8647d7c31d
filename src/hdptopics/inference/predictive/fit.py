"""`fit`: search for the topics on a sample of bounded size, then count the whole corpus under them."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.corpus import Corpus
from hdptopics.inference.distinct import rows, rows_within
from hdptopics.inference.lanes import LANES, STEPS
from hdptopics.inference.predictive import local
from hdptopics.inference.predictive.learner import Learner, State
from hdptopics.inference.predictive.moves import TRIES, due, revise, thin_out
from hdptopics.inference.predictive.priors import learn_eta
from hdptopics.inference.state import Floats, Posterior, Settings
from hdptopics.inference.tables import conserved

SAMPLE_CELLS = 4_000_000  #: the most that are searched
KEPT_CELLS = 1_000_000  #: the most that are kept afterwards, for a stream to go on from
PROBE_CELLS = 20_000
SWEEPS, REST_SWEEPS, MEAN_SWEEPS = 6, 24, 36  #: in a round, in a round of checking, and in the final mean
LONG_DOCUMENT, MANY_DOCUMENTS = 200, 10_000  #: cells and documents, beyond which those numbers change
HEAT = 1.0  #: more smoothing while random topics sort themselves, so that only broad themes can form
MEAN_HEAT = 0.15  #: and in the final mean, whose topics then depend less on single documents
LAST_REST = ((1e6, 4e6), (1, 120))  #: cells, and sweeps before that mean: large samples drift for longer
LEAST_TOKENS = 200  #: for one of those to be kept
MAX_ROUNDS, MAX_CHECKS = 60, 12
MAX_PASSES, PASS_TOKENS = 10, 1.2e8  #: counting takes two passes, or as many as read about this many tokens
COUNTING_ETA = 0.03
SETTLED = 0.01  #: a gain in the score that no longer counts as progress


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
    topics = learner.rng.integers(posterior.n_topics, size=learner.window.docs.nnz, dtype=np.uint16)
    dealt = np.zeros((len(topics), LANES), np.uint16)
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
    if stage == "checking" and not state.checks:
        thin_out(learner)  # early splits can leave a topic of the words that all the others share
    learner.heat = HEAT * (stage == "sorting")
    rest = REST_SWEEPS if state.checks < MAX_CHECKS // 2 else REST_SWEEPS // 2
    learner.sweep(
        1 if learner.posterior.n_topics == 1 else _paced(rest if stage == "checking" else SWEEPS, learner)
    )
    eta, score = _probe(
        replace(learner.posterior, counts=np.maximum(learner.window.counts, 0)), state, threads
    )
    learner.posterior = replace(learner.posterior, eta=eta)
    # Among many topics, some test is always about to pass. Among few, much hangs on each.
    slack = learner.posterior.n_topics // 30
    checks = state.checks + (stage == "checking") * (MAX_CHECKS // 2 if slack else 1)
    if stage == "sorting":
        stage = "sorting" if thin_out(learner, LEAST_TOKENS) else "growing"
    elif state.steps >= MAX_ROUNDS:
        stage = "averaging"
    else:
        tries = TRIES if stage == "growing" else 3 if slack else 5
        moved = revise(learner, due(learner, tries), errors=1) > slack
        waiting = len(due(learner, tries)) > 4 * slack
        if moved or (waiting and stage == "growing"):
            stage = "growing"
        else:
            unsettled = stage == "growing" or waiting or score > state.score + SETTLED
            stage = "checking" if unsettled and checks < MAX_CHECKS else "averaging"
    return replace(learner.state(), score=score, stage=stage, checks=checks)


def _paced(sweeps: int, learner: Learner) -> int:
    """Long documents settle slowly, and need more sweeps than these. Many documents do with fewer."""
    n_docs, n_cells = learner.window.n_docs, learner.window.docs.nnz
    more, fewer = np.clip(n_cells / n_docs / LONG_DOCUMENT, 1, 2.5), np.clip(n_docs / MANY_DOCUMENTS, 1, 4)
    return round(sweeps * float(np.sqrt(more / fewer)))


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
    learner.heat = MEAN_HEAT
    learner.sweep(round(np.interp(learner.window.docs.nnz, *LAST_REST)))
    total = np.zeros_like(learner.window.table)
    learner.sweep(_paced(MEAN_SWEEPS, learner), total=total)
    learner.failures[:], learner.news[:] = TRIES, 0  # a stream tests a topic once it has changed
    learner.window.table = total
    return _trimmed(replace(learner.state(), done=True, stage="done"))


def _trimmed(state: State) -> State:
    """The state with a window that a stream can carry."""
    assert state.docs is not None and state.copies is not None
    assert state.slots is not None and state.held is not None
    docs = rows(state.docs, 0, rows_within(state.docs, KEPT_CELLS)).copy()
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
    model = replace(state.posterior, eta=COUNTING_ETA)
    sums = corpus.total(local.count, model)
    totals, sums = sums[:, -1].copy(), sums.astype(np.float32)  # this frees half of their memory
    counts = conserved(sums, model.n_topics, totals)
    del sums
    passes = state.passes + 1
    done = passes >= min(MAX_PASSES, max(2, PASS_TOKENS / corpus.n_tokens))
    if state.passes and not done:  # passes creep, so those in between take their step twice
        counts *= 2
        counts -= model.counts
        counts = conserved(counts, model.n_topics, totals)
    rest = local.count(state.probe, model, threads, state.probe_copies)[:, :-1]
    rest = counts - rest
    eta, score = _probe(replace(state.posterior, counts=np.maximum(rest, 0, out=rest)), state, threads)
    return replace(
        state, posterior=replace(model, counts=counts, eta=eta), score=score, passes=passes,
        documents=state.documents + corpus.n_docs, done=done, stage="done" if done else "counting",
    )  # fmt: skip
