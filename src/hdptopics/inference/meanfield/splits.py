"""Splits: divide one topic's tokens in two by restricted iterations, and see what the bound does."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from hdptopics.core.threads import Threads
from hdptopics.inference.meanfield.kernels import LOG_FLOOR
from hdptopics.inference.meanfield.local import (
    Effort,
    Local,
    digamma,
    narrow,
    settle,
    share_evidence,
    sizes,
    topic_prior,
)
from hdptopics.inference.meanfield.objective import word_evidence
from hdptopics.inference.state import Floats, Ints, Posterior

ITERATIONS = 20
SOFT = 15  # of them use E φ, since exp E log φ locks a rare word into the first child that takes it
RESTRICTED = Effort(3, 1e-3)
SMALLEST_CHILD = 0.05  # of the parent's tokens in the minibatch
FAINT = 0.2  # cells that hold less than this share of the mean cell join only the last iteration


class Division(NamedTuple):
    gain: float
    fractions: Floats  #: of the parent's β
    documents: Ints  #: those of the minibatch that use the parent
    children: Local  #: the parent's tokens in those documents, divided


def _table(posterior: Posterior, counts: Floats, soft: bool) -> Floats:
    """exp E log φ for two children with λ = η + counts, or E φ if `soft`."""
    topics = counts.T + np.float32(posterior.eta)
    totals = (sizes(counts) + len(posterior.counts) * posterior.eta)[:, None]
    logs = np.log(topics / totals) if soft else digamma(topics) - special.digamma(totals)
    return np.exp(np.maximum(logs - np.maximum(*logs), LOG_FLOOR)).T.astype(np.float32, order="C")


def _refine(
    posterior: Posterior, topic: int, tokens: sparse.csr_array, words: Ints, counts: Floats
) -> tuple[Local, Floats]:
    """Alternate local updates of the two children alone with full updates of their λ and β."""
    strong = tokens.copy()
    strong.data[strong.data < FAINT * strong.data.mean()] = 0
    strong.eliminate_zeros()
    fractions, prior, theta = np.full(2, 0.5), topic_prior(posterior)[topic], None
    for iteration in range(ITERATIONS):
        cells = strong if iteration < ITERATIONS - 1 else tokens
        table = _table(posterior, counts, soft=iteration < SOFT)
        children = settle(cells, words, table, prior * fractions, RESTRICTED, Threads(1), theta)
        tables = 0.1 - np.expm1(-children.usage).sum(0, dtype=float)  # about one a document that uses it
        counts, fractions = children.counts, tables / tables.sum()
        theta = children.usage + prior * fractions
    return children, fractions


def _gain(posterior: Posterior, topic: int, children: Local, fractions: Floats, scale: float) -> float:
    """The change in the minibatch's bound, with λ = η + its counts for the parent as for the children."""
    usage, prior = children.usage, topic_prior(posterior)[[topic]]
    documents = share_evidence(usage, prior * fractions) - share_evidence(usage.sum(1, keepdims=True), prior)
    a, b, parent = (
        word_evidence(scale * column, posterior.eta, len(posterior.counts))
        for column in (*children.counts.T, children.counts.sum(1))
    )
    return float(scale * (documents.sum() + children.entropy()) + a + b - parent + np.log(posterior.gamma))


def _start(tokens: sparse.csr_array, past: Floats, rng: np.random.Generator) -> Floats:
    """The children's first counts: the past against the minibatch, or one document against the rest."""
    recent, lengths = tokens.sum(0), tokens.sum(1).astype(float)
    if past.sum() > SMALLEST_CHILD * recent.sum() and rng.random() < 1 / 3:
        return np.column_stack([past * (recent.sum() / past.sum()), recent]) / 2
    seed = tokens[[rng.choice(len(lengths), p=lengths / lengths.sum())]].sum(0)
    return np.column_stack([recent / 2, recent / 4 + seed * (recent.sum() / seed.sum() / 4)])


def propose(
    posterior: Posterior,
    topic: int,
    local: Local,
    column: int,
    past: Floats,
    scale: float,
    rng: np.random.Generator,
) -> Division | None:
    """A division of `topic`, which is `column` of `local`; `past` is its earlier counts."""
    documents = np.flatnonzero(local.usage[:, column])
    tokens = local.tokens(column, documents)
    tokens.data[tokens.data < 1e-12] = 0
    tokens.eliminate_zeros()
    if tokens.nnz < 2:
        return None
    tokens, kept = narrow(tokens)
    words = local.words[kept]
    children, fractions = _refine(posterior, topic, tokens, words, _start(tokens, past[words], rng))
    size = sizes(children.usage)
    if size.min() < SMALLEST_CHILD * size.sum():
        return None
    return Division(_gain(posterior, topic, children, fractions, scale), fractions, documents, children)


def divide(past: Floats, children: Local) -> Floats:
    """Share a parent's earlier counts out, words x 2, by fitting the children's mixture to them."""
    mixture: Floats = sizes(children.counts) / children.counts.sum()
    lift = np.ones((len(past), 2))  # a word that the minibatch lacks favours neither
    lift[children.words] = children.counts / mixture + 0.5
    for _ in range(20):
        portion = lift * mixture
        portion *= (past / (portion[:, 0] + portion[:, 1]))[:, None]
        mixture = sizes(portion) + 1e-9
    return portion
