"""Each point's nearest others, kept up to date as points come and go, and the graph that they make."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from hdptopics.core.jit import kernel
from hdptopics.core.threads import Threads

LINKED = 16  #: neighbours that a point is linked to
KEPT = 20  #: the rest stand in for those that leave
FAR = 0.45  #: of the cosine of the nearest few, below which a link fades
BLOCK = 256  #: points compared with all others at a time
ABSENT = np.float32(-2)


@kernel
def _offer(found: np.ndarray, cosines: np.ndarray, point: int, other: int, cosine: float) -> None:
    """Put `other` in its place in a point's list, from which the last falls."""
    at = found.shape[1] - 1
    while at and cosines[point, at - 1] < cosine:
        found[point, at], cosines[point, at] = found[point, at - 1], cosines[point, at - 1]
        at -= 1
    found[point, at], cosines[point, at] = other, cosine


@kernel
def _offer_block(
    block: np.ndarray, points: np.ndarray, found: np.ndarray, cosines: np.ndarray, bars: np.ndarray
) -> None:
    """`block` compares the first `points` with all of them. `bars` has the last cosine in each one's list."""
    for i in range(len(block)):
        row = block[i]
        for start in range(i + 1, len(points), 32):
            stop, bar, any_near = min(start + 32, len(points)), bars[i], False
            for j in range(np.uint64(start), np.uint64(stop)):  # unsigned and unbranched, so it vectorises
                any_near |= (row[j] > bar) | (row[j] > bars[j])
            for j in range(start, stop if any_near else start):
                for one, other in ((i, j), (j, i)):
                    if row[j] > bars[one] and not (found[points[one]] == points[other]).any():
                        _offer(found, cosines, points[one], points[other], row[j])
                        bars[one] = cosines[points[one], -1]


@kernel
def _measure(points: np.ndarray, known: np.ndarray, found: np.ndarray, cosines: np.ndarray) -> None:
    """Sort the neighbours that are `known` by their present cosines."""
    for point in range(len(known)):
        for other in known[point]:
            if other >= 0:
                cosine = np.float32(0)
                for k in range(points.shape[1]):
                    cosine += points[point, k] * points[other, k]
                _offer(found, cosines, point, other, cosine)


def search(points: np.ndarray, known: np.ndarray, threads: Threads) -> tuple[np.ndarray, np.ndarray]:
    """Each point's neighbours, nearest first or -1, and their cosines. Those `known` are not sought again."""
    found, cosines = np.full(known.shape, -1, np.int32), np.full(known.shape, ABSENT)
    _measure(points, known, found, cosines)
    lacking = found[:, min(LINKED, len(points) - 1) - 1] < 0
    order = np.argsort(~lacking, kind="stable").astype(np.int32)
    ordered, bars, n_lacking = points[order], cosines[order, -1], int(lacking.sum())

    def compare(first: int) -> np.ndarray:
        return ordered[first : min(first + BLOCK, n_lacking)] @ ordered[first:].T

    firsts = range(0, n_lacking, BLOCK)
    for wave in (firsts[at : at + threads.count] for at in range(0, len(firsts), threads.count)):
        for first, block in zip(wave, threads.map(compare, wave), strict=True):
            _offer_block(block, order[first:], found, cosines, bars[first:])
    return found, cosines


def graph(found: np.ndarray, cosines: np.ndarray, texts: np.ndarray) -> csr_array:
    """Symmetric links, of weight 1 unless a neighbour is much further than a point's nearest few.

    A point that stands for more `texts` than is usual links to itself, and so can be a topic alone.
    """
    n_points, n_linked = len(found), min(LINKED, round(len(found) ** 0.5))
    nearest = np.maximum(cosines[:, : n_linked // 4 + 1].mean(axis=1, keepdims=True), 1e-3)
    weights = np.clip(cosines[:, :n_linked] / (FAR * nearest), 0, 1) ** 2
    near, starts = np.maximum(found[:, :n_linked], 0), np.arange(n_points + 1) * n_linked
    links = csr_array((weights.ravel(), near.ravel(), starts), (n_points, n_points))
    loops = 2 * np.maximum(texts / max(np.median(texts), 1) - 1, 0)
    return csr_array(links + links.T + diags_array(loops), dtype=np.float32)


def within(links: csr_array, groups: np.ndarray) -> np.ndarray:
    """For each entry, whether it links two points of one group."""
    return np.repeat(groups, np.diff(links.indptr)) == groups[links.indices]


def reweighted(links: csr_array, factors: np.ndarray) -> csr_array:
    return csr_array((links.data * factors.astype(np.float32), links.indices, links.indptr), links.shape)
