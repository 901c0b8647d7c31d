"""Words that turn up whatever a document is about.

A limit on the share of documents cannot find them: filler may be in a fifth of the documents, and a word of a
large theme in over half. So each common word is judged by the company that it keeps.
"""

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.text.bags import Bag

MAX_TESTED = 600
MAX_DOCUMENTS = 5000
WEAK = 0.05  # of the association that the telling words reach
MAX_CHANCE = 2  # times that association; with more, a word is in too few texts to be judged


def association(counts: csr_matrix, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How unlike the corpus the words of each group of documents are, and how much chance alone would give.

    `counts` is words x documents, and `groups` is documents x groups, of weights g. With p the words'
    frequencies, n_d a document's length and r_d = (counts_d − n_d p) / √p, this is the χ² divergence as
    estimated from pairs of different documents, Σ g_d g_e r_d·r_e / Σ g_d g_e n_d n_e. It is 0 for a group
    drawn at random, and T − 1 for one of T themes that share no words.
    """
    totals, lengths = np.asarray(counts.sum(axis=1)).ravel(), np.asarray(counts.sum(axis=0)).ravel()
    scaled = csr_matrix(
        counts.multiply(np.sqrt(totals.sum() / np.maximum(totals, 1))[:, None]), dtype=np.float32
    )
    own_pairs = _weighted(lengths**2.0, groups**2)
    own = _weighted(np.asarray(scaled.power(2).sum(axis=0)).ravel(), groups**2) - own_pairs
    company, all_pairs = scaled @ groups, _weighted(lengths, groups) ** 2
    pairs = np.maximum(all_pairs - own_pairs, 1)
    return (np.einsum("wg,wg->g", company, company) - all_pairs - own) / pairs, own / pairs


def learn(bag: Bag) -> frozenset[str]:
    """The terms of a sample that are in nearly every document, or far less telling than the others."""
    counts = bag.passages(None).by_term()[:, :MAX_DOCUMENTS]
    spread = np.diff(counts.indptr)
    tested = np.argsort(-spread, kind="stable")[:MAX_TESTED]
    # A word that is mostly a whole answer has no company to be judged by.
    company = (counts[tested] > 0) @ counts.sum(axis=0).A1
    tested = tested[(spread[tested] >= 10) & (company >= 3 * spread[tested])]
    if not len(tested):
        return frozenset()
    # Half of the words judge the other half, so that none is its own company.
    strength, chance = np.zeros((2, len(tested)))
    for half in (0, 1):
        judges = spread >= 3
        judges[tested[half::2]] = False
        groups = counts[tested[half::2]].T.astype(np.float32).toarray(order="C")
        strength[half::2], chance[half::2] = association(counts[judges], groups)
    telling = np.quantile(strength - 0.2 * chance, 0.85)
    weak = (strength < WEAK * telling) & (spread[tested] >= 0.02 * counts.shape[1]) & (telling > 0.1)
    weak &= chance < MAX_CHANCE * telling
    filler = tested[weak | ((spread[tested] > 0.9 * counts.shape[1]) & (strength < 0.1))]
    # Where documents consist of little else, these words are a theme: the only one, or by far the largest.
    swamped = counts[filler].sum(axis=0) > 0.85 * counts.sum(axis=0)
    return frozenset(bag.terms[term] for term in filler if swamped.mean() < 0.25)


def _weighted(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.einsum("d,dg->g", values.astype(np.float64), groups)  # not BLAS, whose sums vary with threads
