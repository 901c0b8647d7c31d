"""Births: a new theme spreads over many old topics, so no split of one of them would see it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.inference.distinct import rows
from hdptopics.inference.predictive import local, trials
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.moves import GAIN_PER_TOKEN
from hdptopics.inference.state import Floats, Ints, Posterior

BIRTH_GAIN = 40.0
MOST_TOKENS = 50.0  #: beyond which a document counts for no more
ERRORS = 1.5  #: gains are skewed toward a few documents, so this is stricter than it looks
LEAST_DOCUMENTS = 8  #: of which the candidate takes a quarter
MOST_OVERLAP = 0.6  #: in words, with any old topic
BASE = 300.0  #: tokens of the documents' common words that smooth a candidate
ITERATIONS = 5


class Candidate(NamedTuple):
    counts: Floats  #: of each word
    gain: float


def new_theme(
    docs: csr_array, past: Posterior, analysis: local.Analysis, resolution: float
) -> Candidate | None:
    """A theme of some of these documents that predicts others of them, beside the topics of the `past`."""
    in_use = np.bincount(docs.indices, minlength=docs.shape[1]) > 0
    vocabulary, words = np.flatnonzero(in_use), (np.cumsum(in_use, dtype=np.int32) - 1)[docs.indices]
    entries = trials.Entries(docs.indptr, words, _tempered(docs), vocabulary)
    usage, _, likelihood = analysis
    used = usage.sum(0, dtype=np.float64)
    expected = np.einsum("wk,k->w", past.counts[vocabulary], (used / (past.sizes + 1)).astype(np.float32))
    anchors = _anchors(entries, expected)
    if anchors.max() < 0:
        return None
    totals = np.bincount(words, entries.weights)
    base = (BASE * totals / totals.sum()).astype(np.float32)
    gain, error, shares = trials.propose(entries, likelihood, base, anchors, ITERATIONS)
    if gain <= max(BIRTH_GAIN, GAIN_PER_TOKEN * totals.sum() / resolution, ERRORS * error):
        return None
    # In a young model, a fresh estimate of an old topic also gains, and so does a thin layer of common words.
    taken = shares * docs.data
    counts = np.bincount(docs.indices, taken, docs.shape[1])
    roots = np.sqrt(past.counts[vocabulary] / (past.sizes + 1))
    overlap = np.einsum("w,wk->k", np.sqrt(counts[vocabulary] / counts.sum()), roots).max()
    led = np.count_nonzero(np.add.reduceat(taken, docs.indptr[:-1]) > docs.sum(1) / 4)
    if overlap > MOST_OVERLAP or led < LEAST_DOCUMENTS:
        return None
    return Candidate(counts.astype(np.float32), gain)


def recent_theme(learner: Learner, n_docs: int) -> Candidate | None:
    """A new theme of the window's newest documents."""
    docs, past = rows(learner.window.docs, 0, n_docs), _past(learner, n_docs)
    return new_theme(docs, past, local.analyse(past, docs, learner.threads), learner.options.resolution)


def _tempered(docs: csr_array) -> Floats:
    """Counts with long documents weighed down: a theme must rest on many documents."""
    scale = np.minimum(1, MOST_TOKENS / docs.sum(1))
    return docs.data * np.repeat(scale, np.diff(docs.indptr))


def _past(learner: Learner, n_docs: int) -> Posterior:
    """The topics as they were before the newest documents."""
    recent = learner.window.part(n_docs)
    used = recent.sum(0, dtype=np.float64)
    recent *= used < 0.6 * learner.window.sizes  # a topic with little past stands for itself
    counts = np.maximum(learner.window.counts - recent, 0)
    return replace(learner.posterior, counts=counts)


def _anchors(entries: trials.Entries, expected: Floats) -> Ints:
    """Four words that more documents use than expected, from different documents if possible; else -1."""
    present = csr_array((np.ones(len(entries.words)), entries.words, entries.starts))
    found, expected = np.bincount(entries.words), expected + 0.3
    surprise = np.where(
        found > np.maximum(expected, 2), found * np.log(found / expected) - found + expected, 0
    )
    anchors = np.full(4, -1)
    for start in range(4):
        if surprise.max() > 0:
            anchors[start] = word = surprise.argmax()
            holders = present @ (np.arange(len(found)) == word)
            surprise *= (1 - present.T @ holders / found) ** 2
    return anchors
