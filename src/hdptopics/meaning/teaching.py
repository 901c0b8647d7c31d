"""Which rows go where the user points: to a category, or along with a corrected row."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from hdptopics.encoders.encoder import unit
from hdptopics.meaning.neighbours import reweighted, spread
from hdptopics.tree.joining import members

NEAREST = 0.4  #: what a category's nearest seed counts for, beside their mean
OWN_ROWS = 0.45  #: and the mean of the rows that it has drawn so far
SOFTNESS = 0.05
BALANCE = 0.5  #: the power by which a category that draws many rows is held back
ROUNDS = 4
BEST_ROWS = 10
NEAR_BEST = 0.75  #: of the score of a category's best rows, that a row needs
COMPLETENESS = 0.6  #: by which that falls as the categories cover the rows: such a codebook is meant for all
LEAST = 0.3  #: the score below which nothing is a category's, as a part of the usual cosine
LESSON = 8.0  #: the rows that a corrected one counts as, for its neighbours


def categorise(
    points: np.ndarray, links: csr_array, seeds: np.ndarray, categories: np.ndarray, usual: float
) -> np.ndarray:
    """Each point's category, or -1 if it fits none. `seeds` are points too, and `categories` are theirs."""
    adder, cosines = members(categories), points @ seeds.T
    nearest = np.column_stack(
        [cosines[:, row].max(axis=1) for row in np.split(adder.indices, adder.indptr[1:-1])]
    )
    given = (1 - NEAREST) * points @ unit(adder @ seeds).T + NEAREST * nearest
    smooth = spread(links, given)
    best = np.sort(smooth, axis=0)[-BEST_ROWS:].mean(axis=0)
    present = best > LEAST * usual
    if not present.any():
        return np.full(len(points), -1)
    fit = np.where(present & (smooth > LEAST * usual), smooth / np.maximum(best, 1e-6), 0).max(axis=1)
    covered = fit > NEAR_BEST - COMPLETENESS * np.mean(fit > NEAR_BEST)
    # A name that is near to everything must not win for that reason.
    given = np.where(present, given - best / 2, -9)
    scores = given
    for _ in range(ROUNDS):
        odds = softmax(scores / SOFTNESS, axis=1) * covered[:, None]
        odds /= (odds.sum(axis=0) + 1) ** BALANCE
        odds = spread(links, odds / (odds.sum(axis=1, keepdims=True) + 1e-30))
        scores = (1 - OWN_ROWS) * given + OWN_ROWS * points @ unit(np.square(odds).T @ points).T
    return np.where(covered, odds.argmax(axis=1), -1)


def follow(links: csr_array, before: np.ndarray, after: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """The topics `after` the corrections, with the rows whose neighbours' votes the `taught` ones have turned."""
    ids, both = np.unique([before, after], return_inverse=True)
    votes = [members(topics, len(ids)).T.toarray() for topics in both.reshape(2, -1)]
    louder = reweighted(links, np.where(taught, LESSON, 1)[links.indices])
    then = spread(links, votes[0]).argmax(axis=1)
    now = spread(louder, votes[1] * np.where(taught, LESSON, 1)[:, None].astype(np.float32)).argmax(axis=1)
    return np.where((now != then) & ~taught & np.isin(ids[now], after[taught]), ids[now], after)
