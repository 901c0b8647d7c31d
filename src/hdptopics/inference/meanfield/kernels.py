"""The loops over cells and words, in float32 and laid out so that they vectorise."""

import numpy as np

from hdptopics.inference.jit import kernel
from hdptopics.inference.state import Floats, Ints

SHIFT = 4.0  # ψ's asymptotic series is exact in float32 from here up
UNUSED = 1e-4  # a topic with fewer tokens than this, or than this share of the largest, leaves a document


@kernel
def _digamma_less_log(x: np.float32) -> np.float32:
    """ψ(x) − log(x + SHIFT)."""
    f = np.float32
    inverse = f(1) / (x + f(SHIFT))
    square = inverse * inverse
    series = f(0.5) * inverse + square * (f(1 / 12) - square * (f(1 / 120) - square * f(1 / 252)))
    return -(series + f(1) / x + f(1) / (x + f(1)) + f(1) / (x + f(2)) + f(1) / (x + f(3)))


@kernel
def subtract_from_log(x: Floats, out: Floats) -> None:
    """Turn `out` from log(x + SHIFT) into ψ(x). NumPy takes the logs, since Numba's are not vectorised."""
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            out[row, column] += _digamma_less_log(x[row, column])


@kernel
def add_rows(x: Floats, out: Floats) -> None:
    """Add every row to `out`, which may be more precise than they are."""
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            out[column] += x[row, column]


@kernel
def _assign(table: Floats, active: Ints, counts: Floats, factors: Floats, ratios: Floats) -> None:
    """Write ratios_w = n_w / Σ_k table_kw factors_k."""
    ratios[:] = 0
    for k in active:
        row, factor = table[k], factors[k]
        for w in range(len(ratios)):
            ratios[w] += factor * row[w]
    for w in range(len(ratios)):
        ratios[w] = counts[w] / ratios[w]


@kernel
def _count(table: Floats, active: Ints, factors: Floats, ratios: Floats, usage: Floats) -> float:
    """Write usage_k = Σ_w n_w ϕ_wk, and return how far it moved."""
    change = 0.0
    for k in active:
        row, total = table[k], np.float32(0)
        for w in range(len(ratios)):
            total += row[w] * ratios[w]
        total *= factors[k]
        change += abs(total - usage[k])
        usage[k] = total
    return change


@kernel
def _reweigh(prior: Floats, active: Ints, usage: Floats, factors: Floats) -> int:
    """Write factors_k ∝ exp ψ(prior_k + usage_k). Move the topics still in use to the front; count them."""
    top = np.float32(0)
    for k in active:
        top = max(top, usage[k])
    kept, peak = 0, np.float32(-np.inf)
    for k in active:
        if usage[k] >= UNUSED * np.minimum(top, 1):
            factors[k] = _digamma_less_log(prior[k] + usage[k])
            peak = max(peak, factors[k])
            active[kept] = k
            kept += 1
        else:
            usage[k] = factors[k] = 0
    for k in active[:kept]:
        factors[k] = (prior[k] + usage[k] + SHIFT) * np.exp(max(factors[k] - peak, np.float32(-30)))
    return kept


@kernel
def settle(
    indptr: Ints,
    words: Ints,
    counts: Floats,
    table: Floats,
    prior: Floats,
    updates: int,
    tolerance: float,
    factors: Floats,
    usage: Floats,
    ratios: Floats,
) -> None:
    """The local step for some documents, from `factors`. Writes `factors`, `usage` and `ratios`."""
    n_topics = len(prior)
    active = np.empty(n_topics, np.int32)
    for d in range(len(indptr) - 1):
        first, last = indptr[d], indptr[d + 1]
        own = np.empty((n_topics, last - first), np.float32)  # topic-major: skipping a topic is free
        length = 0.0
        for w in range(last - first):
            length += counts[first + w]
            row = table[words[first + w]]
            for k in range(n_topics):
                own[k, w] = row[k]
        for k in range(n_topics):
            active[k] = k
        live = n_topics
        for update in range(updates):
            if update:
                live = _reweigh(prior, active[:live], usage[d], factors[d])
            _assign(own, active[:live], counts[first:last], factors[d], ratios[first:last])
            if _count(own, active[:live], factors[d], ratios[first:last], usage[d]) <= tolerance * length:
                break
