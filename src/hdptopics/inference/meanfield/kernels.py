"""The loops over cells and words, in float32 and laid out so that they vectorise."""

from typing import Any

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.lanes import LANES, exp, larger, largest, load, log, spread, store, total
from hdptopics.inference.state import Floats, Ints

SHIFT = 4.0  # ψ's asymptotic series is exact in float32 from here up
LOG_FLOOR = -40.0  # keeps products of factors clear of float32's slow, imprecise denormals
PRIOR, USAGE, FACTORS = range(3)  # the rows of `topics`
UNUSED = 1e-4  # a topic with fewer tokens than this, or than this share of the largest, leaves a document


@kernel
def _digamma_less_log(x: Any) -> Any:
    """ψ(x) − log(x + SHIFT), of a float32 or of lanes."""
    f = np.float32
    inverse = f(1) / (x + f(SHIFT))
    square = inverse * inverse
    series = f(0.5) * inverse + square * (f(1 / 12) - square * (f(1 / 120) - square * f(1 / 252)))
    return f(-1) / x - (series + f(1) / (x + f(1)) + f(1) / (x + f(2)) + f(1) / (x + f(3)))


@kernel
def subtract_from_log(x: Floats, out: Floats) -> None:
    """Turn `out` from log(x + SHIFT) into ψ(x). NumPy takes the logs, since Numba's are not vectorised."""
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            out[row, column] += _digamma_less_log(x[row, column])


@kernel
def fill_table(counts: Floats, words: Ints, eta: float, totals: Floats, table: Floats, row: Floats) -> None:
    """Write exp(ψ(counts_wk + η) − totals_k), scaled to a peak of 1 for each word.

    `totals` and the scratch `row` are padded to whole lanes, the first with numbers too large to be a peak.
    """
    for i in range(len(words)):
        given, peak = counts[words[i]], spread(-np.inf)
        row[len(row) - LANES :] = 0
        for k in range(len(given)):
            row[k] = given[k]
        for k in range(0, len(row), LANES):
            x = load(row, k) + eta
            logs = log(x + SHIFT) + _digamma_less_log(x) - load(totals, k)
            store(row, k, logs)
            peak = larger(peak, logs)
        top = largest(peak)
        for k in range(0, len(row), LANES):
            store(row, k, exp(larger(load(row, k) - top, LOG_FLOOR)))
        for k in range(len(given)):
            table[i, k] = row[k]


@kernel
def _assign(own: Floats, width: int, active: Ints, live: int, topics: Floats, cells: Floats) -> None:
    """Write ratios_w = n_w / Σ_k table_kw factors_k."""
    for w in range(0, width, LANES):
        likelihood = spread(0)
        for i in range(live):
            likelihood += load(own, active[i] * width + w) * topics[FACTORS, i]
        store(cells, cells.shape[1] + w, load(cells, w) / likelihood)


@kernel
def _count(own: Floats, width: int, active: Ints, live: int, topics: Floats, cells: Floats) -> np.float32:
    """Write usage_k = Σ_w n_w ϕ_wk, and return how far it moved."""
    change = np.float32(0)
    for i in range(live):
        taken = spread(0)
        for w in range(0, width, LANES):
            taken += load(own, active[i] * width + w) * load(cells, cells.shape[1] + w)
        usage = total(taken) * topics[FACTORS, i]
        change += abs(usage - topics[USAGE, i])
        topics[USAGE, i] = usage
    return change


@kernel
def _reweigh(active: Ints, live: int, topics: Floats) -> int:
    """Move the topics still in use to the front; count them. Write factors_k ∝ exp ψ(prior_k + usage_k)."""
    top = peak = np.float32(0)
    for i in range(live):
        top = max(top, topics[USAGE, i])
    kept, least = np.uint64(0), np.float32(UNUSED) * min(top, np.float32(1))
    for i in range(live):
        usage, prior = topics[USAGE, i], topics[PRIOR, i]
        active[kept], topics[USAGE, kept], topics[PRIOR, kept] = active[i], usage, prior
        kept += np.uint64(usage >= least)
        peak = max(peak, (prior + usage) * np.float32(usage >= least))
    peak, row = _digamma_less_log(peak), topics.shape[1]
    for i in range(0, np.int64(kept), LANES):
        theta = load(topics, PRIOR * row + i) + load(topics, USAGE * row + i)
        store(topics, FACTORS * row + i, (theta + SHIFT) * exp(larger(_digamma_less_log(theta) - peak, -30)))
    return int(np.int64(kept))


@kernel
def settle(
    indptr: Ints, words: Ints, counts: Floats, table: Floats, prior: Floats, updates: int, tolerance: float,
    factors: Floats, usage: Floats, ratios: Floats, own: Floats, cells: Floats, topics: Floats, active: Ints,
) -> None:  # fmt: skip
    """The local step for some documents, from `factors`. Writes `factors`, `usage` and `ratios`.

    The rest is scratch for one document. `own` is its part of the table, topic by topic, so that skipping a
    topic is free. `cells` has its counts, then its ratios. `topics` describes those that are still `active`.
    """
    n_topics = len(prior)
    for d in range(len(indptr) - 1):
        first, n_cells, length = indptr[d], indptr[d + 1] - indptr[d], 0.0
        width = (n_cells + LANES - 1) // LANES * LANES
        for k in range(n_topics):
            active[k] = k
            topics[PRIOR, k], topics[USAGE, k], topics[FACTORS, k] = prior[k], 0, factors[d, k]
            factors[d, k] = 0
            store(own, k * width + max(width - LANES, 0), spread(1))  # spare lanes must not divide by zero
        store(cells, max(width - LANES, 0), spread(0))
        for w in range(n_cells):
            length += counts[first + w]
            cells[0, w], row = counts[first + w], table[words[first + w]]
            for k in range(n_topics):
                own[np.uint64(k * width + w)] = row[k]
        live = n_topics
        for update in range(updates):
            if update:
                live = _reweigh(active, live, topics)
            _assign(own, width, active, live, topics, cells)
            if _count(own, width, active, live, topics, cells) <= tolerance * length:
                break
        for i in range(live):
            factors[d, active[i]], usage[d, active[i]] = topics[FACTORS, i], topics[USAGE, i]
        for w in range(n_cells):
            ratios[first + w] = cells[1, w]
