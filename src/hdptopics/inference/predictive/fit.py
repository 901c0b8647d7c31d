"""`fit`: search for the topics on a sample of bounded size, then count the whole corpus under them.

Each stage of `schedule` is a function here, which takes one round.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.corpus import Corpus
from hdptopics.inference.distinct import rows, rows_within
from hdptopics.inference.predictive import counting, local, schedule, slots
from hdptopics.inference.predictive.balance import balanced
from hdptopics.inference.predictive.discovery import discover
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.moves import ALIKE, SAME_WORDS, due, revise, thin_out, threshold
from hdptopics.inference.predictive.priors import PROBE_CELLS, learn_eta
from hdptopics.inference.predictive.schedule import Round, Rule
from hdptopics.inference.predictive.state import State, adopt
from hdptopics.inference.state import Floats, Options, Posterior

SAMPLE_CELLS = 1_500_000  #: the most that are searched
KEPT_CELLS = 1_000_000  #: the most that are kept afterwards, for a stream to go on from
LEAST_TOKENS = 200  #: for a topic of a random start to be kept


def start(corpus: Corpus, options: Options, threads: Threads) -> State:
    docs, copies, _ = corpus.sample(SAMPLE_CELLS)
    state = begin(docs, copies, corpus.n_docs, options, threads)
    return replace(state, sampled=bool(copies.sum() < corpus.n_docs))


def begin(docs: csr_array, copies: Floats, n_docs: float, options: Options, threads: Threads) -> State:
    """A state that has dealt the cells of shuffled documents to its topics at random, but for a probe."""
    docs, copies = balanced(docs, copies)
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
    return replace(state, stage="sorting" if n_topics > 1 else "seeding", sampled=False)


def advance(state: State, corpus: Corpus, options: Options, threads: Threads) -> State:
    """One round."""
    if state.stage == "counting":
        return counting.count(state, corpus, options, threads)
    state = search(state, options, threads)
    return replace(state, stage="counting") if state.done and state.sampled else state


def search(state: State, options: Options, threads: Threads) -> State:
    """One round on the sample."""
    steps = {"sorting": _sort, "seeding": _seed, "growing": _test, "checking": _test, "averaging": _average}
    return steps[state.stage](state, options, threads)


def _sort(state: State, options: Options, threads: Threads) -> State:
    learner = Learner(state, options, threads)
    score = _settle(learner, schedule.SORTING)
    merged = thin_out(learner, ALIKE, LEAST_TOKENS)
    return replace(learner.state(), score=score, stage="sorting" if merged else "seeding")


def _seed(state: State, options: Options, threads: Threads) -> State:
    learner = Learner(state, options, threads)
    score = _settle(learner, Rule())
    # A few clusters would be blends of broad themes, which splits find better.
    discover(learner, threshold(learner), least=schedule.MANY_TOPICS)
    return replace(learner.state(), score=score, stage="growing")


def _sampling(state: State) -> schedule.Sampling:
    return schedule.sampling(state.posterior.n_docs / float(state.copies.sum()) if state.sampled else 1)


def _test(state: State, options: Options, threads: Threads) -> State:
    options = options._replace(resolution=options.resolution * _sampling(state).resolution)
    learner = Learner(state, options, threads)
    if state.stage == "checking" and not state.checks:
        thin_out(learner, ALIKE)  # early splits can leave a topic of the words that all the others share
    score = _settle(learner, Rule())
    if state.steps >= schedule.MAX_FIT_ROUNDS:
        return replace(learner.state(), score=score, stage="averaging")
    n_topics = learner.posterior.n_topics
    tries = schedule.tries(state.stage, n_topics)
    errors = schedule.FIRST_ERRORS if n_topics == 1 else 0
    n_moves = revise(learner, due(learner, tries), errors, merging=state.stage == "checking")
    outcome = Round(n_topics, n_moves, len(due(learner, tries)))
    stage, checks = schedule.after(state.stage, state.checks, outcome)
    return replace(learner.state(), score=score, stage=stage, checks=checks)


def _settle(learner: Learner, rule: Rule) -> float:
    """Take a round's sweeps, and learn η. Returns the score."""
    state, window = learner.before, learner.window
    times = schedule.sweeps(state.stage, window.n_docs, window.docs.nnz, np.mean(state.failures == 0))
    learner.sweep(times if window.n_topics > 1 else 1, rule)
    eta, score = learn_eta(learner.present(), state.probe, state.docs, learner.threads)
    learner.posterior = replace(learner.posterior, eta=eta)
    return score


def _average(state: State, options: Options, threads: Threads) -> State:
    """Take in the probe. The mean of many sweeps' counts is free of the slots' noise."""
    learner = Learner(state, options, threads, (state.probe, state.probe_copies))
    window = learner.window
    window.assign(local.analyse(state.posterior, state.probe, threads).slots, state.probe.shape[0])
    while thin_out(learner, SAME_WORDS):  # the last splits have had no test since
        pass
    _, rest, rule = _sampling(state)
    learner.sweep(rest, rule)
    total, times = (
        np.zeros_like(window.table),
        schedule.sweeps("averaging", window.n_docs, window.docs.nnz),
    )
    learner.sweep(times, rule, total=total)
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
