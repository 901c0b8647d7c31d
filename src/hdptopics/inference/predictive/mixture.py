"""Kernels that gather documents into clusters, each of which would be a new topic.

A cluster of n tokens, n_w of them word w, gives that word the probability (n_w + b q) / (n + b). Here q is
what the present topics give it in its document, and b is the `smoothing`. So a cluster starts as the present
model, and makes a token likelier than that by (1 + n_w / (b q)) / (1 + n / b).
"""

from typing import NamedTuple

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.state import Floats, Ints

MOST_RATIO = 100.0  #: for 1 / (b q) in the search, so that one strange word does not tie two documents


class Tokens(NamedTuple):
    """Documents as lists of tokens."""

    starts: Ints
    words: Ints
    ratios: Floats  #: 1 / (b q)
    smoothing: float  #: b


class Clusters(NamedTuple):
    """Each document's cluster, or -1, and the clusters' counts. Most clusters lack most words."""

    of: Ints
    n_docs: Ints
    n_tokens: Ints
    decay: Floats  #: log(1 + n / b)
    first: Ints  #: where each word's rows of `pairs` start
    last: Ints  #: and end
    pairs: Ints  #: a cluster, and its tokens of the word


def no_clusters(tokens: Tokens) -> Clusters:
    n_docs, totals = len(tokens.starts) - 1, np.bincount(tokens.words)
    first, pairs = np.cumsum(totals) - totals, np.zeros((len(tokens.words), 2), np.uint32)
    sizes = np.zeros((2, n_docs), np.int64)
    return Clusters(np.full(n_docs, -1), sizes[0], sizes[1], np.zeros(n_docs), first, first.copy(), pairs)


@kernel
def _count(tokens: Tokens, clusters: Clusters, d: int, sign: int) -> None:
    """Add a document to its cluster's counts, or take it out."""
    c, pairs, last = clusters.of[d], clusters.pairs, clusters.last
    clusters.n_docs[c] += sign
    clusters.n_tokens[c] += sign * (tokens.starts[d + 1] - tokens.starts[d])
    clusters.decay[c] = np.log1p(clusters.n_tokens[c] / tokens.smoothing)
    for w in tokens.words[tokens.starts[d] : tokens.starts[d + 1]]:
        i = clusters.first[w]
        while i < last[w] and pairs[i, 0] != c:
            i += 1
        if i == last[w]:
            pairs[i, 0], pairs[i, 1] = c, 0
            last[w] += 1
        pairs[i, 1] += sign
        if not pairs[i, 1]:
            last[w] -= 1
            pairs[i, 0], pairs[i, 1] = pairs[last[w], 0], pairs[last[w], 1]


@kernel
def regroup(tokens: Tokens, clusters: Clusters, alone: float, uniform: Floats) -> None:
    """One Gibbs pass of a Chinese restaurant process, whose concentration is `alone`. Writes `clusters`.

    A document looks only at the clusters with which it shares a word.
    """
    n_docs, pairs = len(clusters.of), clusters.pairs
    odds, near = np.ones(n_docs), np.empty(n_docs + 1, np.uint32)
    for d in range(n_docs):
        if clusters.of[d] >= 0:
            _count(tokens, clusters, d, -1)
        n_near, length = 0, tokens.starts[d + 1] - tokens.starts[d]
        for t in range(tokens.starts[d], tokens.starts[d + 1]):
            w, ratio = tokens.words[t], min(tokens.ratios[t], MOST_RATIO)
            for i in range(np.uint64(clusters.first[w]), np.uint64(clusters.last[w])):
                near[n_near] = c = pairs[i, 0]
                n_near += odds[c] == 1
                odds[c] *= 1.000001 + pairs[i, 1] * ratio
        total = alone
        for c in near[:n_near]:
            odds[c] *= clusters.n_docs[c] * np.exp(-length * clusters.decay[c])
            total += odds[c]
        left, chosen = total * uniform[d] - alone, np.int64(-1)
        for c in near[:n_near]:
            chosen = np.int64(c) if left > 0 else chosen
            left, odds[c] = left - odds[c], 1
        if chosen < 0:
            chosen = np.int64(d)
            while clusters.n_docs[chosen]:
                chosen = (chosen + 1) % n_docs
        clusters.of[d] = chosen
        _count(tokens, clusters, d, 1)


@kernel
def gains(tokens: Tokens, cluster_of: Ints, order: Ints) -> Floats:
    """Each cluster's log-likelihood over the present model's, each document predicted from those before it.

    `order` lists the documents cluster by cluster.
    """
    result, counts = np.zeros(len(cluster_of)), np.zeros(tokens.words.max() + 1)
    owner, previous, size = np.full(len(counts), -1), -1, 0
    for d in order:
        c, start, stop = cluster_of[d], tokens.starts[d], tokens.starts[d + 1]
        size, previous = size * (c == previous), c
        for t in range(start, stop):
            w = tokens.words[t]
            counts[w], owner[w] = counts[w] * (owner[w] == c), c
            result[c] += np.log1p(counts[w] * tokens.ratios[t])
        result[c] -= (stop - start) * np.log1p(size / tokens.smoothing)
        for w in tokens.words[start:stop]:
            counts[w] += 1
        size += stop - start
    return result
