"""What a document counts for: its copies as far as they are evidence, and only so many of its tokens."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from hdptopics.inference.distinct import thinned
from hdptopics.inference.state import Floats

MOST_SHARE = 1 / 200  #: of all tokens, that one document may hold
MEAN_DOCUMENTS = (20, 200)  #: but that is at least, and at most, as much as so many mean documents
LEAST_LIMIT = 50  #: tokens
MOST_ADDED = 100_000  #: rows that copies may add


def balanced(
    docs: csr_array, copies: Floats, past_tokens: float = 0, past_docs: float = 0
) -> tuple[csr_array, Floats]:
    """Distinct documents and their copies, as the window takes them."""
    docs, copies = _separated(docs, copies)
    most = limit(docs.sum(1) * copies, past_tokens, past_docs)
    docs = thinned(docs, most)
    return docs, np.clip(most / docs.sum(1), 1, copies)


def limit(tokens: Floats, past_tokens: float = 0, past_docs: float = 0) -> float:
    """The most tokens that one of these documents counts for. The mean that decides it obeys it too."""
    n_docs, most = len(tokens) + past_docs, np.inf
    factor = np.clip(MOST_SHARE * n_docs, *MEAN_DOCUMENTS) / n_docs
    while (lower := factor * (np.minimum(tokens, most).sum() + past_tokens)) < 0.99 * most:
        most = max(lower, LEAST_LIMIT)
        if lower <= LEAST_LIMIT:
            break
    return float(most)


def _separated(docs: csr_array, copies: Floats) -> tuple[csr_array, Floats]:
    """A row for each time that a document would recur by chance, if all words were drawn from one topic.

    Two people can give the same short answer, and each is evidence. A long text that recurs was copied.
    """
    if copies.max() <= 1:
        return docs, copies
    lengths, n_cells = docs.sum(1, dtype=np.float64), np.diff(docs.indptr)
    # Its own copies are left out, or a document that is common enough would vouch for itself.
    others = (docs.T @ copies)[docs.indices] - docs.data * copies.repeat(n_cells)
    frequencies = np.maximum(others, 1e-30) / (lengths @ copies - lengths * copies + 1).repeat(n_cells)
    terms = docs.data * np.log(frequencies) - gammaln(docs.data + 1)
    chance = np.exp(np.minimum(gammaln(lengths + 1) + np.add.reduceat(terms, docs.indptr[:-1]), 0))
    _, same_length = np.unique(lengths, return_inverse=True)
    draws = (np.bincount(same_length, copies)[same_length] - copies) * np.minimum(
        1, MOST_ADDED / copies.sum()
    )
    times = np.clip(np.ceil(chance * draws), 1, copies).astype(np.int64)
    if times.max() == 1:
        return docs, copies
    order = np.random.default_rng(0).permutation(np.repeat(np.arange(len(times)), times))
    return docs[order], (copies / times)[order]
