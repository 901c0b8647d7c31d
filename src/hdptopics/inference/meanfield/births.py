"""Births. A theme that is new to a stream spreads over many old topics, so no single split sees it."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from hdptopics.core.threads import Threads
from hdptopics.inference.edits import with_newborn
from hdptopics.inference.meanfield.local import Local, local_step, share_evidence, topic_prior
from hdptopics.inference.state import Ints, Move, Posterior
from hdptopics.inference.tables import sizes

ITERATIONS = 6
FEWEST = 5  # documents that a new topic must hold a fifth of
ALIKE = 0.45  # in words; a topic overlaps a fifth of itself by this much
FIRST_WEIGHT = 0.02  # β of a candidate


def _odd_documents(base: Posterior, local: Local) -> Ints:
    """Those richest in words that the batch uses more than predicted, by over two standard deviations."""
    rates = sizes(local.usage) / (sizes(base.counts) + len(base.counts) * base.eta)
    expected = np.einsum("wk,k->w", base.counts[local.words] + base.eta, rates)
    present = local.batch.sign()
    seen = present.sum(0)  # in how many documents, so that one document's repeats do not count
    surplus = np.maximum(seen - expected - 2 * np.sqrt(expected) - 1, 0)
    oddness = present @ (surplus / seen) / np.sqrt(present.sum(1))
    return np.flatnonzero(oddness > np.sort(oddness)[-FEWEST:].min() / 1.5)


def _fit(
    base: Posterior, start: Posterior, batch: sparse.csr_array, threads: Threads
) -> tuple[Posterior, Local]:
    """Batch updates of λ = η + base + the batch's counts."""
    for _ in range(ITERATIONS):
        local = local_step(start, batch, threads)
        counts = base.counts.copy()
        counts[local.words] += local.counts
        start = replace(base, counts=counts)
    return start, local


def _evidence(base: Posterior, local: Local) -> float:
    """What the batch adds to the bound, given the counts of `base`, up to terms that a birth leaves alone."""
    before = base.counts[local.words].astype(float) + base.eta
    totals = sizes(base.counts) + len(base.counts) * base.eta
    words = (gammaln(before + local.counts) - gammaln(before)).sum()
    words += (gammaln(totals) - gammaln(totals + sizes(local.counts))).sum()
    return float(words + local.entropy() + share_evidence(local.usage, topic_prior(base)).sum())


def _undoes_a_merge(base: Posterior, without: Local, with_it: Local) -> bool:
    """Whether the candidate took most of its tokens from a topic that a user merged, and is like it."""
    newborn, pinned = with_it.counts[:, -1], np.isin(base.tags, base.kept_whole)
    taken = sizes(without.usage) - sizes(with_it.usage)[:-1]
    products = base.counts[with_it.words] / (sizes(base.counts) + 1) * (newborn / newborn.sum())[:, None]
    return bool((pinned & (taken > newborn.sum() / 2) & (np.sqrt(products).sum(0) > ALIKE)).any())


def try_birth(
    posterior: Posterior, batch: sparse.csr_array, threads: Threads
) -> tuple[Posterior, Move] | None:
    """Count `batch` afresh with a new topic and without; keep the topic if the bound is higher with it."""
    local = local_step(posterior, batch, threads)
    counts = posterior.counts.copy()
    counts[local.words] = np.maximum(counts[local.words] - local.counts, 0)
    base = replace(posterior, counts=counts)
    odd = _odd_documents(base, local)
    if len(odd) < FEWEST:
        return None
    wider = with_newborn(base, np.array([FIRST_WEIGHT]))
    seeded = wider.counts.copy()
    seeded[local.words, -1] = local.batch[odd].sum(0)
    grown, with_it = _fit(wider, replace(wider, counts=seeded), batch, threads)
    if np.count_nonzero(with_it.usage[:, -1] > batch.sum(1) / 5) < FEWEST:
        return None
    _, without = _fit(base, base, batch, threads)
    gain = _evidence(wider, with_it) - _evidence(base, without) + float(np.log(base.gamma))
    if gain <= 0 or _undoes_a_merge(base, without, with_it):
        return None
    return grown, Move("born", base.next_tag, -1, gain)
