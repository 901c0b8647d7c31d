"""Which topics are near each other in their words."""

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.state import Floats


@kernel
def _add_products(table: Floats, roots: Floats, sums: Floats) -> None:
    """Σ_w √(table_wa table_wb), over the w where a has a real count. BLAS would start threads of its own."""
    for w in range(len(table)):
        for k in range(len(roots)):
            roots[k] = np.sqrt(max(table[w, k], np.float32(0)))
        for a in range(len(roots)):
            root = roots[a]
            if root > 0.5:
                for b in range(len(roots)):
                    sums[a, b] += root * roots[b]


def overlaps(table: Floats, n_topics: int) -> Floats:
    """The Bhattacharyya coefficient of each two columns, and −1 for a column with itself."""
    sums = np.zeros((table.shape[1],) * 2, np.float32)
    _add_products(table, np.empty(len(sums), np.float32), sums)
    norms = np.sqrt(sums.diagonal()) + 1e-9
    result = ((sums + sums.T) / 2 / np.outer(norms, norms))[:n_topics, :n_topics]
    np.fill_diagonal(result, -1)
    return result
