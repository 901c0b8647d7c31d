"""Learning the priors: α, β and γ from expected tables, and η from held-out documents."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma

from hdptopics.core.threads import Threads
from hdptopics.inference.completion import log_likelihood, withhold
from hdptopics.inference.predictive.local import shares
from hdptopics.inference.predictive.window import Usage
from hdptopics.inference.state import Floats, Ints, Posterior

PROBE_CELLS = 20_000  #: the most that η is learned from
ARCHIVE_WEIGHT = 1e6  #: the most tokens that the archive counts for in β, so that a new topic can matter
STEADINESS = 4.0  #: nats that it costs to change η by a factor of e, so that a few words cannot throw it
ETA_RANGE = (3e-3, 1.0)  #: any lower, and a few new words would by themselves pass for a theme


def learn_weights(
    posterior: Posterior, usage: Usage, sizes: Floats, lengths: tuple[Floats, Ints]
) -> Posterior:
    """One fixed-point step for α, β and γ. `lengths` are the documents' lengths, and how many have each.

    With m_k tables: β ∝ (m_1, ..., m_K, γ); K = γ (ψ(γ + Σm) − ψ(γ)); α = Σm / Σ_j (ψ(α + n_j) − ψ(α)).
    """
    (length, n_docs), alpha, gamma = lengths, posterior.alpha, posterior.gamma
    archived = np.maximum(sizes - usage.tokens, 0)
    archived *= min(1, ARCHIVE_WEIGHT / (archived.sum() + 1))
    tables = usage.tables + archived * (usage.tables.sum() / (usage.tokens.sum() + 1e-9)) + 1e-3
    for _ in range(3):
        gamma = min(posterior.n_topics / (digamma(gamma + tables.sum() + 1) - digamma(gamma)), 1e4)
    if posterior.n_topics > 1:  # with one topic, any α fits as well as another
        rate = (n_docs * (digamma(alpha + length) - digamma(alpha))).sum()
        # Twenty tables at the present value keep a window of a few documents from deciding α.
        alpha = min(
            (usage.tables.sum() + 20) / (rate + 20 / alpha),
            max(float(np.average(length, weights=n_docs)) / 2, alpha),
        )
    weights = np.append(tables, gamma)
    return replace(posterior, weights=weights / weights.sum(), alpha=float(alpha), gamma=float(gamma))


def learn_eta(
    posterior: Posterior, probe: csr_array, others: csr_array, threads: Threads
) -> tuple[float, float]:
    """A better η, and the score. A corpus too small to spare a probe is scored on its `others`."""
    if probe.shape[0]:
        return better_eta(posterior, probe, threads)
    return posterior.eta, better_eta(posterior, others, threads)[1]


def better_eta(posterior: Posterior, unseen_docs: csr_array, threads: Threads) -> tuple[float, float]:
    """The η near the present one that completes these documents best, and the score under the present one."""
    seen, unseen = withhold(unseen_docs, 0)
    unseen.data *= posterior.counts[unseen.indices].any(1)  # a word that no topic has says nothing of them
    if not unseen.data.any():  # too few tokens to withhold any
        unseen = seen
    inferred = shares(posterior, seen, threads)
    steps = np.array([-0.5, 0.0, 0.5])
    low, now, high = (
        log_likelihood(posterior, inferred, unseen, posterior.eta * np.exp(step)) - STEADINESS * step**2
        for step in steps
    )
    newton = (high - low) / 4 / max(2 * now - low - high, 1e-9)  # the top of the parabola in log η
    return float(np.clip(posterior.eta * np.exp(np.clip(newton, -1, 1)), *ETA_RANGE)), now / float(
        unseen.sum()
    )
