"""Passes over a corpus that is too large to search. They give the same sums on any machines, in any order.

The first also gathers the documents that the topics explain worst, and finds among them the topics that
were too rare for the sample.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.inference.corpus import Corpus
from hdptopics.inference.distinct import Distinct, lowest, row_hashes, thinned
from hdptopics.inference.predictive import balance, discovery, local, schedule
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.priors import learn_eta
from hdptopics.inference.predictive.state import State
from hdptopics.inference.predictive.window import Window
from hdptopics.inference.state import Floats, Ints, Options, Posterior
from hdptopics.inference.tables import conserved

GATHERED_CELLS = 300_000
RARE_GAIN = 200.0  #: the threshold of a rare topic, in nats. It does not grow with the corpus


class Task(NamedTuple):
    posterior: Posterior
    max_tokens: float  #: of a document
    gathered_cells: int


class Counted(NamedTuple):
    sums: Floats  #: words x topics, and a last column with each word's exact total
    worst: Distinct  #: the documents that are explained worst


def count(state: State, corpus: Corpus, options: Options, threads: Threads) -> State:
    """One pass."""
    model, passes = replace(state.posterior, eta=schedule.COUNTING.eta), state.passes + 1
    max_tokens = balance.limit(state.docs.sum(1) * state.copies)
    task = Task(model, max_tokens, GATHERED_CELLS if passes == 1 and options.moves else 0)
    sums, worst = corpus.reduce(_count_block, task, partial(_combined, task.gathered_cells))
    totals, sums = sums[:, -1].copy(), sums.astype(np.float32)  # this frees half of their memory
    counts = conserved(sums, model.n_topics, totals)
    del sums
    done = passes >= schedule.counting_passes(corpus.n_tokens)
    if passes > 1 and not done:  # passes creep, so those in between take their step twice
        counts *= 2
        counts -= model.counts
        counts = conserved(counts, model.n_topics, totals)
    slots = _analyse(model, state.probe, threads).slots
    rest = counts - _sums(state.probe, state.probe_copies, slots, model, threads)[:, :-1]
    eta, score = learn_eta(
        replace(state.posterior, counts=np.maximum(rest, 0, out=rest)), state.probe, state.docs, threads
    )
    state = replace(
        state, posterior=replace(model, counts=counts, eta=eta), score=score, passes=passes,
        documents=state.documents + corpus.n_docs, stage="done" if done else "counting",
    )  # fmt: skip
    return _with_rare_topics(state, worst, corpus, options, threads) if worst.docs.nnz else state


def _analyse(posterior: Posterior, docs: csr_array, threads: Threads) -> local.Analysis:
    return local.analyse(posterior, docs, threads, margin=schedule.COUNTING.margin)


def _sums(docs: csr_array, copies: Floats, slots: Ints, posterior: Posterior, threads: Threads) -> Floats:
    """For whole counts they are multiples of 1/256, so blocks add exactly, in any order."""
    window = Window(docs, copies, slots, np.empty((0, posterior.n_topics + 1), np.float32), threads)
    window.count_in()
    window.counts[:, -1] = docs.T @ window.copies
    return window.counts


def _count_block(block: csr_array, task: Task, threads: Threads) -> Counted:
    docs, ones = thinned(block, task.max_tokens), np.ones(block.shape[0])
    _, slots, likelihood = _analyse(task.posterior, docs, threads)
    sums = _sums(docs, ones, slots, task.posterior, threads)
    if not task.gathered_cells:
        return Counted(sums, lowest(docs[:0], ones[:0], ones[:0].astype(np.uint64), 0))
    # The top bits of a key say how well its document is explained, and the others tell documents apart.
    rank = np.clip((discovery.explained(docs, likelihood) + 64) * 1024, 0, 65535)
    keys = rank.astype(np.uint64) << np.uint64(48) | row_hashes(docs) >> np.uint64(16)
    return Counted(sums, lowest(docs, ones, keys, task.gathered_cells))


def _combined(max_cells: int, a: Counted, b: Counted) -> Counted:
    sums = np.asarray(a.sums, np.float64)  # in place where it can be, since they are as large as the model
    sums += b.sums
    return Counted(sums, a.worst.joined(b.worst, max_cells))


def _with_rare_topics(
    state: State, worst: Distinct, corpus: Corpus, options: Options, threads: Threads
) -> State:
    """The state with the topics of these documents, which for a while are its window."""
    model = replace(state.posterior, eta=schedule.COUNTING.eta)
    slots = _analyse(model, worst.docs, threads).slots
    learner = Learner(replace(state, docs=worst.docs, copies=worst.copies, slots=slots), options, threads)
    if not discovery.discover(learner, RARE_GAIN / options.resolution, corpus.n_docs):
        return state
    learner.sweep(schedule.SWEEPS["checking"], schedule.Rule(), worst.docs.shape[0])
    learner.failures[:] = schedule.TRIES
    return replace(learner.state(), docs=state.docs, copies=state.copies, slots=state.slots)
