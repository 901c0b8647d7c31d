"""One scorer for every tool. It sees topics and their sizes only, so no tool gains from its own inference."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.optimize import linear_sum_assignment

from hdptopics.core.jit import kernel
from tests.planted import distances

CONCENTRATIONS = (1, 3, 10, 30, 100)
SWEEPS = 25


class HeldOut(NamedTuple):
    """Test documents in two parts: shares are inferred from `seen`, and `unseen` is predicted."""

    seen: sp.csr_matrix
    unseen: sp.csr_matrix


def split(counts: sp.csr_matrix, seed: int = 0) -> tuple[sp.csr_matrix, HeldOut]:
    """Shuffled training counts, and a fifth of the documents (at most 1,000) to test on.

    Documents of under five tokens are left out, and so are words that no training document has.
    """
    rng = np.random.default_rng(seed)
    usable = np.flatnonzero(np.ravel(counts.sum(1)) >= 5)
    test_rows, train_rows = np.split(rng.permutation(usable), [min(len(usable) // 5, 1000)])
    known = np.flatnonzero(np.ravel(counts[train_rows].sum(0)))
    train, test = (counts[rows][:, known].astype(np.int32, copy=False) for rows in (train_rows, test_rows))
    train.sort_indices()
    return train, complete(test, rng)


def complete(counts: sp.csr_matrix, rng: np.random.Generator) -> HeldOut:
    """Set documents up for completion: each token is seen with probability 0.8."""
    seen = counts.copy()
    seen.data = rng.binomial(counts.data, 0.8).astype(np.int32)
    seen.eliminate_zeros()
    return HeldOut(seen, counts - seen)


def heldout(topic_word: np.ndarray, sizes: np.ndarray, test: HeldOut) -> float:
    """Log-likelihood per unseen token (higher is better), at the best of five document concentrations."""
    topics = topic_word / topic_word.sum(1, keepdims=True, dtype=float)
    word_topic = np.ascontiguousarray(topics.T + 1e-20)
    weights, cells = np.asarray(sizes, float) / np.sum(sizes), test.unseen.tocoo()

    def score(concentration: float) -> float:
        prior = concentration * weights + 1e-9
        usage = prior + _usage(test.seen.indptr, test.seen.indices, test.seen.data, word_topic, prior)
        shares = usage / usage.sum(1, keepdims=True)
        return np.average(np.log(np.vecdot(shares[cells.row], word_topic[cells.col])), weights=cells.data)

    with ThreadPoolExecutor() as pool:
        return float(max(pool.map(score, CONCENTRATIONS)))


@kernel
def _usage(
    starts: np.ndarray, words: np.ndarray, counts: np.ndarray, word_topic: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Expected tokens N of each document in each topic: r ∝ φ_w (prior + N − r), one word at a time."""
    n_topics = len(prior)
    usage, weight = np.zeros((len(starts) - 1, n_topics)), np.empty(n_topics)
    for d in range(len(usage)):
        tokens, responsibilities = usage[d], np.zeros((starts[d + 1] - starts[d], n_topics))
        for _ in range(SWEEPS):
            for cell in range(starts[d], starts[d + 1]):
                old, likelihood, total = responsibilities[cell - starts[d]], word_topic[words[cell]], 0.0
                for k in range(n_topics):
                    weight[k] = likelihood[k] * (prior[k] + max(tokens[k] - old[k], 0.0))
                    total += weight[k]
                count, scale = counts[cell], 1 / total
                for k in range(n_topics):
                    tokens[k] += count * (weight[k] * scale - old[k])
                    old[k] = weight[k] * scale
    return usage


def coherence(topic_word: np.ndarray, counts: sp.csr_matrix, top: int = 10) -> float:
    """Mean NPMI over pairs of each topic's top words, by documents. A pair that never meets scores −1."""
    present = (counts > 0).tocsc().astype(np.int32)
    pairs = np.triu_indices(top, 1)
    scores = []
    for topic in topic_word:
        columns = present[:, np.argpartition(-topic, top)[:top]]
        together = (columns.T @ columns).toarray() / counts.shape[0]
        independent = np.outer(together.diagonal(), together.diagonal())[pairs]
        joint = together[pairs].clip(1e-12, 1 - 1e-9)
        scores.append(np.where(together[pairs] > 0, np.log(independent) / np.log(joint) - 1, -1))
    return float(np.mean(scores))


def matched_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Mean total-variation distance between two fits' topics, paired one to one (lower is more alike).

    The larger fit's spare topics are left out.
    """
    distance = distances(first, second)
    return float(distance[linear_sum_assignment(distance)].mean())
