"""`fit`: search for the topics on a sample of bounded size, then count the whole corpus under them.

Each stage of `schedule` is a function here, which takes one round.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.corpus import Corpus
from hdptopics.inference.distinct import rows, rows_within
from hdptopics.inference.predictive import local, schedule, slots
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.moves import due, revise, thin_out
from hdptopics.inference.predictive.priors import PROBE_CELLS, learn_eta
from hdptopics.inference.predictive.schedule import Round, Rule
from hdptopics.inference.predictive.state import State, adopt
from hdptopics.inference.state import Floats, Options, Posterior
from hdptopics.inference.tables import conserved

SAMPLE_CELLS = 4_000_000  #: the most that are searched
KEPT_CELLS = 1_000_000  #: the most that are kept afterwards, for a stream to go on from
LEAST_TOKENS = 200  #: for a topic of a random start to be kept


def start(corpus: Corpus, options: Options, threads: Threads) -> State:
    docs, copies, _ = corpus.sample(SAMPLE_CELLS)
    return begin(docs, copies, corpus.n_docs, options, threads)


def begin(docs: csr_array, copies: Floats, n_docs: float, options: Options, threads: Threads) -> State:
    """A state that has dealt the cells of shuffled documents to its topics at random, but for a probe."""
    n_topics, n_probe = options.initial_topics, min(docs.shape[0] // 32, rows_within(docs, PROBE_CELLS))
    counts, weights = (
        np.zeros((docs.shape[1], n_topics), np.float32),
        np.full(n_topics + 1, 1 / (n_topics + 1)),
    )
    empty = adopt(Posterior(counts, weights, 1.0, 1.0, 0.01, np.arange(n_topics), n_topics, n_docs))
    learner = Learner(empty, options, threads, (rows(docs, n_probe, docs.shape[0]), copies[n_probe:]))
    topics = learner.rng.integers(n_topics, size=learner.window.docs.nnz, dtype=np.uint16)
    learner.window.assign(slots.whole(topics), learner.window.n_docs)
    state = replace(learner.state(), probe=rows(docs, 0, n_probe), probe_copies=copies[:n_probe])
    return replace(state, stage="sorting" if n_topics > 1 else "growing")


def advance(state: State, corpus: Corpus, options: Options, threads: Threads) -> State:
    """One round."""
    if state.stage == "counting":
        return _count(state, corpus, threads)
    state = search(state, options, threads)
    if state.done and state.posterior.sizes.sum() < corpus.n_tokens * (1 - 1e-5):
        return replace(state, stage="counting")
    return state


def search(state: State, options: Options, threads: Threads) -> State:
    """One round on the sample."""
    step = {"sorting": _sort, "growing": _test, "checking": _test, "averaging": _average}[state.stage]
    return step(state, options, threads)


def _sort(state: State, options: Options, threads: Threads) -> State:
    learner = Learner(state, options, threads)
    score = _settle(learner, schedule.SORTING)
    merged = thin_out(learner, LEAST_TOKENS)
    return replace(learner.state(), score=score, stage="sorting" if merged else "growing")


def _test(state: State, options: Options, threads: Threads) -> State:
    learner = Learner(state, options, threads)
    if state.stage == "checking" and not state.checks:
        thin_out(learner)  # early splits can leave a topic of the words that all the others share
    score = _settle(learner, Rule())
    if state.steps >= schedule.MAX_FIT_ROUNDS:
        return replace(learner.state(), score=score, stage="averaging")
    n_topics = learner.posterior.n_topics
    tries = schedule.tries(state.stage, n_topics)
    n_moves = revise(learner, due(learner, tries), schedule.FIT_ERRORS)
    outcome = Round(n_topics, n_moves, len(due(learner, tries)), score - state.score)
    stage, checks = schedule.after(state.stage, state.checks, outcome)
    return replace(learner.state(), score=score, stage=stage, checks=checks)


def _settle(learner: Learner, rule: Rule) -> float:
    """Take a round's sweeps, and learn η. Returns the score."""
    state, window = learner.before, learner.window
    times = schedule.sweeps(state.stage, state.checks, window.n_docs, window.docs.nnz)
    learner.sweep(times if window.n_topics > 1 else 1, rule)
    eta, score = _probe(
        replace(learner.posterior, counts=np.maximum(window.counts, 0)), state, learner.threads
    )
    learner.posterior = replace(learner.posterior, eta=eta)
    return score


def _probe(posterior: Posterior, state: State, threads: Threads) -> tuple[float, float]:
    """A better η, and the score. A corpus too small to spare documents is scored on its own."""
    if state.probe.shape[0]:
        return learn_eta(posterior, state.probe, threads)
    return posterior.eta, learn_eta(posterior, state.docs, threads)[1]


def _average(state: State, options: Options, threads: Threads) -> State:
    """Take in the probe. The mean of many sweeps' counts is free of the slots' noise."""
    learner = Learner(state, options, threads, (state.probe, state.probe_copies))
    window = learner.window
    window.assign(local.analyse(state.posterior, state.probe, threads).slots, state.probe.shape[0])
    learner.sweep(schedule.last_rest(window.docs.nnz), schedule.AVERAGING)
    total, times = (
        np.zeros_like(window.table),
        schedule.sweeps("averaging", 0, window.n_docs, window.docs.nnz),
    )
    learner.sweep(times, schedule.AVERAGING, total=total)
    learner.failures[:], learner.changed[:] = schedule.TRIES, 0  # a stream tests a topic once it has changed
    window.table = total
    return _trimmed(replace(learner.state(), stage="done"))


def _trimmed(state: State) -> State:
    """The state with a window that a stream can carry."""
    docs = rows(state.docs, 0, rows_within(state.docs, KEPT_CELLS)).copy()
    return replace(
        state,
        docs=docs,
        copies=state.copies[: docs.shape[0]],
        slots=state.slots[: docs.nnz].copy(),
        in_window=state.in_window * (docs.nnz / state.docs.nnz),
    )


def _count(state: State, corpus: Corpus, threads: Threads) -> State:
    """One stateless pass over the corpus: the same sums on any machines, in any order."""
    model = replace(state.posterior, eta=schedule.COUNTING.eta)
    sums = corpus.total(local.count, model)
    totals, sums = sums[:, -1].copy(), sums.astype(np.float32)  # this frees half of their memory
    counts = conserved(sums, model.n_topics, totals)
    del sums
    passes = state.passes + 1
    done = passes >= schedule.counting_passes(corpus.n_tokens)
    if state.passes and not done:  # passes creep, so those in between take their step twice
        counts *= 2
        counts -= model.counts
        counts = conserved(counts, model.n_topics, totals)
    rest = local.count(state.probe, model, threads, state.probe_copies)[:, :-1]
    rest = counts - rest
    eta, score = _probe(replace(state.posterior, counts=np.maximum(rest, 0, out=rest)), state, threads)
    return replace(
        state, posterior=replace(model, counts=counts, eta=eta), score=score, passes=passes,
        documents=state.documents + corpus.n_docs, stage="done" if done else "counting",
    )  # fmt: skip
