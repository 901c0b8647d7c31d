"""Merges: which pairs to try, and what joining one would do to the bound."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from hdptopics.core import blas
from hdptopics.core.threads import Threads
from hdptopics.inference.edits import Merge, disjoint
from hdptopics.inference.meanfield.local import LEARNING, Local, settle, share_evidence, topic_prior
from hdptopics.inference.meanfield.objective import word_evidence
from hdptopics.inference.state import Floats, Posterior
from hdptopics.inference.tables import sizes

TRIED = 30  # pairs in one minibatch, since nearly all fail
USERS = 20  # documents of a minibatch that must use a topic before they can call it needless
DEAD = 1e-4  # a topic with less than this share of the mean size has died


class Evidence(NamedTuple):
    """How many times a token counts when a move is judged."""

    recent: float  #: one of the minibatch
    whole: float  #: one of the posterior's counts


def share_gain(posterior: Posterior, local: Local, pair: list[int]) -> float:
    """The change in the minibatch's three π terms when a pair's θ and β are added."""
    usage, prior = local.usage[:, pair], topic_prior(posterior)[pair]
    joined = share_evidence(usage.sum(1, keepdims=True), prior.sum(keepdims=True))
    return float((joined - share_evidence(usage, prior)).sum())


def entropy_gain(local: Local, pair: list[int]) -> float:
    """The change in −E log q(z) when a pair's ϕ are added; never positive."""
    shared = np.flatnonzero(local.usage[:, pair].all(1))
    a, b = (local.tokens(k, shared).data for k in pair)
    return float((xlogy(a, a) + xlogy(b, b) - xlogy(a + b, a + b)).sum(dtype=float))


def topic_gain(posterior: Posterior, counts: Floats) -> float:
    """The change in the φ and β terms when two columns of counts are added, with λ = η + counts."""
    joined, a, b = (
        word_evidence(column, posterior.eta, len(posterior.counts))
        for column in (counts[:, 0] + counts[:, 1], *counts.T)
    )
    return float(joined - a - b - np.log(posterior.gamma))


def merge_gain(posterior: Posterior, local: Local, pair: list[int], evidence: Evidence) -> float:
    """The lesser of the gain on the minibatch and the gain on all that the two topics hold.

    The minibatch alone would erase a topic that it happens to lack. For the whole, its document
    terms are scaled up as far as both topics' sizes allow.
    """
    recent, whole = local.counts[:, pair], evidence.whole * posterior.counts[:, pair]
    documents = share_gain(posterior, local, pair) + entropy_gain(local, pair)
    gain = topic_gain(posterior, evidence.recent * recent) + evidence.recent * documents
    if gain <= 0:
        return gain
    scale = ((sizes(whole) + 1e-9) / (sizes(recent) + 1e-9)).min()
    # Two topics that are both absent would scale their noise up without limit.
    scale = min(scale, 2 * evidence.whole * posterior.sizes.sum() / local.usage.sum())
    return min(gain, float(topic_gain(posterior, whole) + scale * documents))


def _cosines(columns: Floats) -> Floats:
    with blas.one_thread():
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


def removal_gain(posterior: Posterior, local: Local, topic: int, threads: Threads) -> float:
    """The change in the minibatch's z, π and word terms when its documents must do without a topic."""
    prior, users = topic_prior(posterior), local.usage[:, topic] > 0
    others = np.delete(prior, topic) / (1 - posterior.weights[topic])
    table, usage = (np.ascontiguousarray(np.delete(x, topic, 1)) for x in (local.table, local.usage))
    without = settle(local.batch[users], local.words, table, others, LEARNING, threads)
    usage[users] = without.usage
    shares = share_evidence(usage, others) - share_evidence(local.usage, prior)
    return float(shares.sum() + without.normalisers().sum() - local.normalisers()[users].sum())


def _needless(posterior: Posterior, local: Local, rng: np.random.Generator, threads: Threads) -> list[int]:
    """Dead topics, and perhaps a small one that the minibatch uses but is better off without.

    No merge removes a blend of two other topics, since it resembles neither.
    """
    size, recent = sizes(posterior.counts), sizes(local.usage)
    needless = np.flatnonzero(size < DEAD * size.mean()).tolist()
    present = (recent / recent.sum() > 0.5 * size / size.sum()) & ((local.usage > 1).sum(0) >= USERS)
    if len(small := np.flatnonzero(present & (size < 0.5 * size.mean()))):
        topic = int(rng.choice(small))
        if removal_gain(posterior, local, topic, threads) > 0:
            needless.append(topic)
    return needless


def choose(
    posterior: Posterior, local: Local, evidence: Evidence, rng: np.random.Generator, threads: Threads
) -> list[Merge]:
    """Merges that share no topic, best first. A needless topic is absorbed whatever the gain."""
    size, needless = sizes(posterior.counts), _needless(posterior, local, rng, threads)
    found = []
    for turn, pair in enumerate(rng.permutation(candidates(posterior, local)).tolist()):
        survivor, absorbed = sorted(pair, key=lambda topic: -size[topic])
        if absorbed in needless or turn < TRIED:
            gain = merge_gain(posterior, local, pair, evidence)
            if absorbed in needless or gain > 0:
                found.append(Merge(survivor, absorbed, gain))
    return disjoint(sorted(found, key=lambda merge: -merge.gain))
