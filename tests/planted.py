"""Corpora and streams drawn from known topics, and a count of the topics that a model found again."""

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist


def sample(topics, shares, lengths, rng):
    """Counts (documents x words, CSR) from topics, each document's shares and each document's length."""
    usage = rng.multinomial(lengths, shares)
    rows = np.concatenate([np.repeat(np.arange(len(shares)), tokens) for tokens in usage.T])
    columns = np.concatenate(
        [rng.choice(len(topic), n, p=topic) for topic, n in zip(topics, usage.sum(0), strict=True)]
    )
    return sp.csr_matrix((np.ones(len(rows), np.int32), (rows, columns)), (len(shares), topics.shape[1]))


def bars(concentration=0.1, seed=0, n_docs=2000, length=250, side=10):
    """Counts and true topics, where a topic is one row or one column of a square grid of words."""
    rng = np.random.default_rng(seed)
    row, column = np.divmod(np.arange(side * side), side)
    topics = np.array([axis == line for axis in (row, column) for line in range(side)]) / side
    shares = rng.dirichlet(np.full(2 * side, concentration), n_docs)
    return sample(topics, shares, np.full(n_docs, length), rng), topics


def themes(n_topics, rng, n_words=5000):
    """Text-like topics: sparse draws around one Zipf law, so that they share their commonest words."""
    zipf = 1 / (10 + np.arange(n_words))
    return rng.dirichlet(0.05 * n_words * zipf / zipf.sum() + 0.001, n_topics)


def documents(topics, n_docs, length, rng, lead=None):
    """Counts of documents that mix a few topics each, the first topics most often.

    `lead` is a further topic (a vector over the words) that takes 70% of every document.
    """
    popularity = 1 / (3 + np.arange(len(topics)))
    shares = rng.dirichlet(2 * popularity / popularity.sum(), n_docs)
    if lead is not None:
        topics, shares = np.vstack([topics, lead]), np.column_stack([0.3 * shares, np.full(n_docs, 0.7)])
    return sample(topics, shares, rng.poisson(length, n_docs).clip(min=5), rng)


def planted(n_topics, n_docs, length, seed=0, n_words=5000):
    """Text-like counts and their true topics. With one topic, the counts are pure noise."""
    rng = np.random.default_rng(seed)
    topics = themes(n_topics, rng, n_words)
    return documents(topics, n_docs, length, rng), topics


def as_counts(words, n_words):
    """Counts of documents that are given as rows of words."""
    rows = np.arange(len(words)).repeat(words.shape[1])
    return sp.csr_matrix((np.ones(words.size, np.int32), (rows, words.ravel())), (len(words), n_words))


def equal_themes(n_themes, n_words, seed=0):
    """Counts and each document's theme. A theme has 30 words, and 15 documents of 8, with 30% stray."""
    rng, themes = np.random.default_rng(seed), np.arange(n_themes).repeat(15)
    own = np.array([rng.choice(n_words, 30, replace=False) for _ in range(n_themes)])
    words = own[themes[:, None], rng.integers(30, size=(len(themes), 8))]
    stray = rng.random(words.shape) < 0.3
    return as_counts(np.where(stray, rng.integers(n_words, size=words.shape), words), n_words), themes


def stream(n_topics, batches, length=80, seed=0, n_words=5000):
    """A list of count matrices, and the true topics: `n_topics` old ones, then one new theme.

    `batches` holds a pair for each batch: how many documents it has, and how many the new theme leads.
    """
    rng = np.random.default_rng(seed)
    topics = themes(n_topics + 1, rng, n_words)
    counts = []
    for n_docs, n_new in batches:
        old = documents(topics[:-1], n_docs - n_new, length, rng)
        new = documents(topics[:-1], n_new, length, rng, lead=topics[-1])
        counts.append(sp.vstack([old, new], format="csr")[rng.permutation(n_docs)])
    return counts, topics


def distances(truth, topic_word):
    """Total-variation distance from each true topic (rows) to each fitted one (columns)."""
    truth, fitted = (topics / topics.sum(1, keepdims=True) for topics in (truth, topic_word))
    return cdist(truth, fitted, "cityblock") / 2


def recovered(truth, topic_word, within=0.33):
    """How many true topics can each be paired with a different fitted topic nearer than `within`."""
    near = distances(truth, topic_word) < within
    return int(near[linear_sum_assignment(near, maximize=True)].sum())
