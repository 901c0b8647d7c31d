"""Births. A theme that is new to a stream spreads over many old topics, so no single split sees it."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from hdptopics.inference.meanfield.local import Local, local_step, share_evidence, sizes, topic_prior
from hdptopics.inference.state import Ints, Move, Posterior
from hdptopics.inference.threads import Threads

ITERATIONS = 6
FEWEST = 5  # documents that a new topic must hold a fifth of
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
    wider = replace(
        base,
        counts=np.pad(counts, ((0, 0), (0, 1))),
        weights=np.insert((1 - FIRST_WEIGHT) * base.weights, -1, FIRST_WEIGHT),
        tags=np.append(base.tags, base.next_tag),
        next_tag=base.next_tag + 1,
    )
    seeded = wider.counts.copy()
    seeded[local.words, -1] = local.batch[odd].sum(0)
    grown, with_it = _fit(wider, replace(wider, counts=seeded), batch, threads)
    if np.count_nonzero(with_it.usage[:, -1] > batch.sum(1) / 5) < FEWEST:
        return None
    _, without = _fit(base, base, batch, threads)
    gain = _evidence(wider, with_it) - _evidence(base, without) + float(np.log(base.gamma))
    return (grown, Move("born", base.next_tag, -1, gain)) if gain > 0 else None
