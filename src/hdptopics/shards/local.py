"""A corpus on this machine."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array


class LocalCorpus:
    def __init__(self, counts: csr_array) -> None:
        self._counts = counts[np.diff(counts.indptr) > 0]
        self.n_docs, self.n_words = self._counts.shape
        self.n_tokens = float(counts.sum(dtype=np.float64))

    def sample(self, max_tokens: float) -> csr_array:
        order = np.random.default_rng(0).permutation(self.n_docs)
        return self._counts[order[: max(1, int(self.n_docs * min(1, max_tokens / self.n_tokens)))]]

    def minibatches(self, size: int, seed: int) -> Iterator[csr_array]:
        order = np.random.default_rng(seed).permutation(self.n_docs)
        for rows in np.array_split(order, -(-self.n_docs // size)):
            yield self._counts[rows]


def open_corpus(counts: Any) -> Any:
    return LocalCorpus(csr_array(counts, dtype=np.float32))
