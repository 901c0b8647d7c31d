"""Splits: divide one topic's tokens in two by restricted iterations, and see what the bound does."""

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from hdptopics.inference.meanfield.local import (
    LOG_FLOOR,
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
from hdptopics.inference.threads import Threads

ITERATIONS = 10
RESTRICTED = Effort(3, 0.0)
SMALLEST_CHILD = 0.05  # of the parent's tokens in the minibatch
FAINT = 0.05  # cells that hold less than this share of the mean cell join only the last iteration


class Split(NamedTuple):
    gain: float
    fractions: Floats  #: of the parent's β
    documents: Ints  #: those of the minibatch that use the parent
    children: Local  #: the parent's tokens in those documents, divided


def _restricted_step(
    posterior: Posterior, tokens: sparse.csr_array, words: Ints, counts: Floats, prior: Floats
) -> Local:
    """Local updates in which only the two children, with λ = η + counts, take part."""
    totals = special.digamma(sizes(counts) + len(posterior.counts) * posterior.eta)
    logs = digamma(counts.T + posterior.eta) - totals[:, None].astype(np.float32)
    table = np.exp(np.maximum(logs - logs.max(0), LOG_FLOOR)).T.copy()
    return settle(tokens, words, table, prior, RESTRICTED, Threads(1))


def _refine(
    posterior: Posterior, topic: int, tokens: sparse.csr_array, words: Ints, counts: Floats
) -> tuple[Local, Floats]:
    """Alternate restricted local steps with full updates of the children's λ and β."""
    strong = tokens.copy()
    strong.data[strong.data < FAINT * strong.data.mean()] = 0
    strong.eliminate_zeros()
    fractions, prior = np.full(2, 0.5), topic_prior(posterior)[topic]
    for cells in [strong] * (ITERATIONS - 1) + [tokens]:
        children = _restricted_step(posterior, cells, words, counts, prior * fractions)
        tables = 0.1 - np.expm1(-children.usage).sum(0, dtype=float)  # about one a document that uses it
        counts, fractions = children.counts, tables / tables.sum()
    return children, fractions


def _gain(posterior: Posterior, topic: int, children: Local, fractions: Floats, resolution: float) -> float:
    """The change in the minibatch's bound, with λ = η + its counts for the parent as for the children."""
    usage, prior = children.usage, topic_prior(posterior)[[topic]]
    documents = share_evidence(usage, prior * fractions) - share_evidence(usage.sum(1, keepdims=True), prior)
    a, b, parent = (
        word_evidence(resolution * column, posterior.eta, len(posterior.counts))
        for column in (*children.counts.T, children.counts.sum(1))
    )
    return float(
        resolution * (documents.sum() + children.entropy()) + a + b - parent + np.log(posterior.gamma)
    )


def _starts(tokens: sparse.csr_array, past: Floats, rng: np.random.Generator) -> list[Floats]:
    """First counts for the children: the past against the minibatch, and one document against the rest."""
    recent, lengths = tokens.sum(0), tokens.sum(1).astype(float)
    seed = tokens[[rng.choice(len(lengths), p=lengths / lengths.sum())]].sum(0)
    starts = [np.column_stack([recent / 2, recent / 4 + seed * (recent.sum() / seed.sum() / 4)])]
    if past.sum() > SMALLEST_CHILD * recent.sum():
        starts.append(np.column_stack([past * (recent.sum() / past.sum()), recent]) / 2)
    return starts


def propose(
    posterior: Posterior,
    topic: int,
    local: Local,
    column: int,
    past: Floats,
    resolution: float,
    rng: np.random.Generator,
) -> Split | None:
    """The best division found of `topic`, which is `column` of `local`; `past` is its earlier counts."""
    documents = np.flatnonzero(local.usage[:, column])
    tokens = local.tokens(column, documents)
    tokens.data[tokens.data < 1e-12] = 0
    tokens.eliminate_zeros()
    if tokens.nnz < 2:
        return None
    tokens, kept = narrow(tokens)
    words, found = local.words[kept], []
    for counts in _starts(tokens, past[words], rng):
        children, fractions = _refine(posterior, topic, tokens, words, counts)
        size = sizes(children.usage)
        if size.min() >= SMALLEST_CHILD * size.sum():
            gain = _gain(posterior, topic, children, fractions, resolution)
            found.append(Split(gain, fractions, documents, children))
    return max(found, key=lambda split: split.gain, default=None)


def divide(past: Floats, children: Local) -> Floats:
    """Share a parent's earlier counts out, words x 2, by fitting the children's mixture to them."""
    mixture = sizes(children.counts) / children.counts.sum()
    lift = np.ones((len(past), 2))  # a word that the minibatch lacks favours neither
    lift[children.words] = children.counts / mixture + 0.5
    for _ in range(20):
        portion = lift * mixture
        portion *= (past / (portion[:, 0] + portion[:, 1]))[:, None]
        mixture = sizes(portion) + 1e-9
    return portion
