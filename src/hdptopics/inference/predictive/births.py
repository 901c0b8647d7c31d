"""Births: a new theme spreads over many old topics, so no split of one of them would see it."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.inference.distinct import rows
from hdptopics.inference.predictive import local, trials
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.moves import threshold
from hdptopics.inference.predictive.tune import P
from hdptopics.inference.state import Floats, Ints

LEAST_GAIN = 60.0
ERRORS = 3.0
BASE = 100.0  #: tokens of the documents' common words that smooth a candidate
ITERATIONS = 8


def give_birth(learner: Learner, n_docs: int) -> bool:
    """Look for a new theme in the newest documents, and add it if it predicts others of them."""
    window = learner.window
    if window.n_topics >= learner.settings.max_topics:
        return False
    docs = rows(window.docs, 0, n_docs)
    vocabulary, words = np.unique(docs.indices, return_inverse=True)
    entries = trials.Entries(docs.indptr, words.astype(np.int32), docs.data, vocabulary)
    anchors = _anchors(entries, _expected(learner, n_docs, vocabulary))
    if anchors.max() < 0:
        return False
    # The model that the candidate must beat has seen all these documents, so the test errs toward no birth.
    posterior = replace(learner.posterior, counts=np.maximum(window.counts, 0))
    likelihood = local.analyse(posterior, docs, learner.threads).likelihood
    totals = np.bincount(words, docs.data)
    base = (P.get("base", BASE) * totals / totals.sum()).astype(np.float32)
    gain, error, shares = trials.propose(entries, np.maximum(likelihood, 1e-20), base, anchors, ITERATIONS)
    if P.get("log"):
        print(
            "birth", round(gain), round(error), round(threshold(learner)), round((shares * docs.data).sum())
        )
    if gain <= max(LEAST_GAIN, threshold(learner), ERRORS * error):
        return False
    counts = np.bincount(docs.indices, shares * docs.data, docs.shape[1])
    learner.add_topic(counts.astype(np.float32), n_docs, gain)
    return True


def _expected(learner: Learner, n_docs: int, vocabulary: Ints) -> Floats:
    """How often the newest documents would use each word, if their topics were as they used to be."""
    recent, sizes = learner.window.part(n_docs)[vocabulary], learner.window.sizes
    used = recent.sum(0, dtype=np.float64)
    # A topic that has no past stands for itself.
    past = np.maximum(learner.window.counts[vocabulary] - np.float32(0.9) * recent, 0)
    return np.einsum("wk,k->w", past, (used / (np.maximum(sizes - 0.9 * used, 0) + 1)).astype(np.float32))


def _anchors(entries: trials.Entries, expected: Floats) -> Ints:
    """Four words that more documents use than expected, from different documents where possible; -1 if too few."""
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
