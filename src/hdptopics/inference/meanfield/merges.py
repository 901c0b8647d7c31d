"""Merges: which pairs to try, and what joining one would do to the bound."""

import numpy as np
from scipy.special import xlogy

from hdptopics.inference.meanfield.local import Local, share_evidence, sizes, topic_prior
from hdptopics.inference.meanfield.objective import word_evidence
from hdptopics.inference.state import Floats, Posterior

DEAD = 1e-4  # a topic with less than this share of the mean size has died


def document_gain(posterior: Posterior, local: Local, pair: list[int]) -> float:
    """The change in the minibatch's z and π terms when a pair's ϕ, θ and β are added."""
    usage, prior = local.usage[:, pair], topic_prior(posterior)[pair]
    joined = share_evidence(usage.sum(1, keepdims=True), prior.sum(keepdims=True))
    shared = np.flatnonzero(usage.all(1))
    a, b = (local.tokens(k, shared).data for k in pair)
    entropy = (xlogy(a, a) + xlogy(b, b) - xlogy(a + b, a + b)).sum(dtype=float)
    return float((joined - share_evidence(usage, prior)).sum() + entropy)


def topic_gain(posterior: Posterior, counts: Floats) -> float:
    """The change in the φ and β terms when two columns of counts are added, with λ = η + counts."""
    joined, a, b = (
        word_evidence(column, posterior.eta, len(posterior.counts))
        for column in (counts[:, 0] + counts[:, 1], *counts.T)
    )
    return float(joined - a - b - np.log(posterior.gamma))


def merge_gain(
    posterior: Posterior, local: Local, pair: list[int], weight: float, resolution: float
) -> float:
    """The lesser of the gain on the minibatch alone and the gain on all that the two topics hold.

    The minibatch alone would erase a topic that it happens to lack. For the rest of the corpus, its
    document terms are scaled up as far as both topics' sizes allow.
    """
    recent, whole = local.counts[:, pair], posterior.counts[:, pair] / max(weight, 1)
    on_topics = topic_gain(posterior, resolution * recent)
    documents = resolution * document_gain(posterior, local, pair)
    if on_topics + documents <= 0:
        return on_topics + documents
    scale = ((sizes(whole) + 1e-9) / (sizes(recent) + 1e-9)).min()
    return min(on_topics + documents, topic_gain(posterior, resolution * whole) + scale * documents)


def _cosines(columns: Floats) -> Floats:
    products = columns.T @ columns
    norms = np.sqrt(products.diagonal()) + 1e-15
    return products / norms / norms[:, None]


def candidates(posterior: Posterior, local: Local) -> list[tuple[int, int]]:
    """Each topic with the one whose θ covaries most with its own, if positively, and its nearest in words."""
    used_together = _cosines(local.usage - local.usage.mean(0))
    alike = _cosines(np.sqrt(posterior.counts[local.words])) + 1
    apart = {frozenset(pair) for pair in posterior.kept_apart.tolist()}
    tags, pairs = posterior.tags.tolist(), set()
    for closeness in (used_together, alike):
        np.fill_diagonal(closeness, 0)
        for a, b in enumerate(closeness.argmax(1).tolist()):
            if closeness[a, b] > 0 and frozenset((tags[a], tags[b])) not in apart:
                pairs.add((min(a, b), max(a, b)))
    return sorted(pairs)


def choose(
    posterior: Posterior, local: Local, weight: float, resolution: float
) -> list[tuple[int, int, float]]:
    """Disjoint (survivor, absorbed, gain), best first. A dead topic is absorbed whatever the gain."""
    size = sizes(posterior.counts)
    found = []
    for a, b in candidates(posterior, local):
        gain = merge_gain(posterior, local, [a, b], weight, resolution)
        survivor, absorbed = (a, b) if size[a] >= size[b] else (b, a)
        if gain > 0 or size[absorbed] < DEAD * size.mean():
            found.append((survivor, absorbed, gain))
    chosen, taken = [], set[int]()
    for survivor, absorbed, gain in sorted(found, key=lambda merge: -merge[2]):
        if taken.isdisjoint((survivor, absorbed)):
            taken |= {survivor, absorbed}
            chosen.append((survivor, absorbed, gain))
    return chosen
