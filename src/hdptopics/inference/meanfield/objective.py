"""The variational bound, in the eight terms of the paper's supplement."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma, gammaln

from hdptopics.core.threads import Threads
from hdptopics.inference.meanfield.local import (
    CONVERGED,
    Local,
    blocks,
    local_step,
    share_evidence,
    topic_prior,
)
from hdptopics.inference.state import Floats, Posterior
from hdptopics.inference.tables import sizes

DOCUMENTS = 4096  # analysed at once


class Bound(NamedTuple):
    """The expectations of log p(w|z,φ), log p(z|π), log p(π|αβ), log p(φ|η), log p(β|γ),
    −log q(z), −log q(π) and −log q(φ)."""

    terms: tuple[float, ...]

    @property
    def total(self) -> float:
        return sum(self.terms)


def document_terms(posterior: Posterior, local: Local) -> Floats:
    """The five terms that are sums over documents, in their places among the eight."""
    counts, eta, prior = posterior.counts, posterior.eta, posterior.alpha * posterior.weights
    log_topics = digamma(counts[local.words].astype(float) + eta) - digamma(sizes(counts) + len(counts) * eta)
    usage = np.pad(local.usage.astype(float), ((0, 0), (0, 1)))  # the remainder holds no tokens
    theta = prior + usage
    log_shares = digamma(theta) - digamma(theta.sum(1, keepdims=True))
    terms = np.zeros(8)
    terms[0] = (local.counts * log_topics).sum()
    terms[1] = (usage * log_shares).sum()
    terms[2] = len(theta) * (gammaln(posterior.alpha) - gammaln(prior).sum())
    terms[2] += ((prior - 1) * log_shares).sum()
    terms[5] = local.entropy()
    terms[6] = gammaln(theta).sum() - gammaln(theta.sum(1)).sum() - ((theta - 1) * log_shares).sum()
    return terms


def corpus_terms(posterior: Posterior) -> Floats:
    """The three terms of φ and β, in their places among the eight."""
    (n_words, n_topics), eta, gamma = posterior.counts.shape, posterior.eta, posterior.gamma
    totals = sizes(posterior.counts) + n_words * eta
    tails = np.cumsum(posterior.weights[::-1])[::-1]
    terms = np.zeros(8)
    terms[3] = n_topics * (gammaln(n_words * eta) - n_words * gammaln(eta))
    terms[4] = n_topics * np.log(gamma) + (gamma - 1) * np.log(tails[-1]) - np.log(tails[:-1]).sum()
    terms[7] = -gammaln(totals).sum()
    for rows in blocks(n_words, n_topics):
        topics = posterior.counts[rows].astype(float) + eta
        log_topics = digamma(topics) - digamma(totals)
        terms[3] += (eta - 1) * log_topics.sum()
        terms[7] += (gammaln(topics) - (topics - 1) * log_topics).sum()
    return terms


def bound(posterior: Posterior, counts: sparse.csr_array, threads: Threads) -> Bound:
    """The bound with `counts` as the whole corpus, and its local steps converged."""
    terms = corpus_terms(posterior)
    for first in range(0, counts.shape[0], DOCUMENTS):
        local = local_step(posterior, counts[first : first + DOCUMENTS], threads, CONVERGED)
        terms += document_terms(posterior, local)
    return Bound(tuple(terms.tolist()))


def word_evidence(counts: Floats, eta: float, n_words: int) -> float:
    """One topic's three φ terms at λ = η + counts. Words with no count may be left out."""
    held = counts[counts > 0].astype(float)
    words = gammaln(held + eta).sum() - len(held) * gammaln(eta)
    return float(words + gammaln(n_words * eta) - gammaln(n_words * eta + held.sum()))


def document_bound(posterior: Posterior, local: Local) -> float:
    """The sum of `document_terms`, by a cheaper route."""
    lengths = local.usage.sum(1, dtype=float)
    shares = share_evidence(local.usage, topic_prior(posterior)) - gammaln(posterior.alpha + lengths)
    counts, eta, top = posterior.counts, posterior.eta, local.table.argmax(1)
    totals = digamma(sizes(counts) + len(counts) * eta)
    # The table was scaled to a peak of 1 for each word.
    peaks = (digamma(counts[local.words, top] + eta) - totals[top]) * np.bincount(
        local.batch.indices, local.batch.data
    )
    return float((local.normalisers() + shares + gammaln(posterior.alpha)).sum() + peaks.sum(dtype=float))
