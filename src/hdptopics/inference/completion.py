"""Held-out scores by document completion: infer shares from most of a document, and predict the rest."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.jit import kernel
from hdptopics.core.threads import Threads
from hdptopics.inference.distinct import cell_offsets
from hdptopics.inference.state import Floats, Ints, Posterior

FOLDS = 5
Shares = Callable[[Posterior, csr_array, Threads], Floats]


def withhold(counts: csr_array, fold: int) -> tuple[csr_array, csr_array]:
    """Four fifths of the tokens, and the fifth to predict. Each token is withheld in one of the folds."""
    offset, tokens = cell_offsets(counts), np.ceil(counts.data, dtype=np.float64)
    taken = np.floor(tokens * (fold + 1) / FOLDS + offset) - np.floor(tokens * fold / FOLDS + offset)
    seen, unseen = counts.copy(), counts.copy()
    for part, amount in ((seen, tokens - taken), (unseen, taken)):
        part.data *= amount / tokens
        part.eliminate_zeros()
    return seen, unseen


@kernel
def _log_likelihood(
    indptr: Ints, words: Ints, counts: Floats, shares: Floats, table: Floats, scale: Floats, eta: float
) -> float:
    result = 0.0
    for d in range(len(shares)):
        for u in range(indptr[d], indptr[d + 1]):
            probability = 0.0
            for k in range(len(scale)):
                probability += shares[d, k] * (table[words[u], k] + eta) * scale[k]
            result += counts[u] * np.log(probability)
    return result


def log_likelihood(posterior: Posterior, shares: Floats, unseen: csr_array, eta: float) -> float:
    """Σ_jw n_jw log Σ_k π_jk φ_kw, where φ is the posterior mean under this η."""
    scale = 1 / (posterior.sizes + eta * len(posterior.counts))
    cells = (unseen.indptr, unseen.indices, unseen.data)
    return _log_likelihood(*cells, np.ascontiguousarray(shares, np.float64), posterior.counts, scale, eta)


def completion(counts: csr_array, model: tuple[Posterior, Shares], threads: Threads) -> Floats:
    """The log-likelihood of all tokens, each predicted in its fold, and their number."""
    posterior, shares = model
    result = 0.0
    for fold in range(FOLDS):
        seen, unseen = withhold(counts, fold)
        result += log_likelihood(posterior, shares(posterior, seen, threads), unseen, posterior.eta)
    return np.array([result, counts.data.sum(dtype=np.float64)])
