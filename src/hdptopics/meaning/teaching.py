"""Which rows go where the user points: to a category, or along with a corrected row."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from hdptopics.encoders.encoder import unit
from hdptopics.meaning.neighbours import reweighted, within
from hdptopics.meaning.scene import Scene
from hdptopics.tree.joining import members, numbered

NEAREST = 0.4  #: what a category's nearest seed counts for, beside their mean
SOFTNESS = 0.11
ROUNDS = 4
BEST_ROWS = 10
NEAR_BEST = 0.78  #: of the score of a category's best rows, that a row needs
CLAIM = 0.02  #: of a topic's rows
COMPLETENESS = 8  #: the power of the share of rows in claimed topics, by which the need falls there
LEAST = 0.45  #: of the usual cosine, that a category's best rows need; its others need a third of that
FOOTHOLD, MINGLED = 0.15, 0.55  #: of a topic, that a category needs; and of the links that chance gives
LESSON = 10  #: the rows that a corrected one counts as, for its neighbours
TRUST = 1.8  #: seeds that the rows which a category has drawn count as


def walk(neighbours: np.ndarray) -> csr_array:
    """A step from each point to its neighbours, and to those that have it as one; the nearest most."""
    n_points, n_each = neighbours.shape
    weights = (neighbours >= 0) / np.arange(2, n_each + 2, dtype=np.float32)
    starts = np.arange(n_points + 1) * n_each
    links = csr_array((weights.ravel(), np.maximum(neighbours, 0).ravel(), starts), (n_points, n_points))
    links = links + links.T
    return reweighted(links, np.repeat(1 / (links.sum(axis=1) + 1e-9), np.diff(links.indptr)))


def spread(steps: csr_array, values: np.ndarray, reach: float = 0.7) -> np.ndarray:
    """Each point's values, mixed with those of its neighbours and theirs, which make up this much of them."""
    mixed = values
    for _ in range(ROUNDS):
        mixed = reach * (steps @ mixed) + (1 - reach) * values
    return mixed


def categorise(
    points: np.ndarray,
    steps: csr_array,
    seeds: np.ndarray,
    categories: np.ndarray,
    topics: np.ndarray,
    usual: float,
) -> np.ndarray:
    """Each point's category, or -1 if it fits none. `seeds` are points too, and `categories` are theirs."""
    adder, cosines = members(categories), points @ seeds.T
    nearest = np.maximum.reduceat(cosines[:, adder.indices], adder.indptr[:-1], axis=1)
    scores = (1 - NEAREST) * points @ unit(adder @ seeds).T + NEAREST * nearest
    smooth = spread(steps, scores)
    best = np.maximum(np.sort(smooth, axis=0)[-BEST_ROWS:].mean(axis=0), LEAST * usual)
    # Each category is judged by its own best rows, so that one near to everything does not win for that.
    possible = (best > LEAST * usual) & (smooth > LEAST * usual / 3)
    fit = (possible * smooth / best).max(axis=1)
    covered = _covered(fit, numbered(topics))
    scores = np.where(possible.any(axis=0), scores * best.mean() / best, -9)
    return np.where(covered, _settled(points, steps, scores, covered, len(seeds) / len(best)), -1)


def _covered(fit: np.ndarray, topics: np.ndarray) -> np.ndarray:
    """Which rows belong to some category, given how near each is to a category's best.

    A topic is claimed if some of its rows fit well. A codebook that claims nearly all of them is meant to be
    complete, so it then takes their other rows too. What it misses stays a topic of its own.
    """
    claimed = (np.bincount(topics, fit > NEAR_BEST) > CLAIM * np.bincount(topics))[topics]
    return fit > NEAR_BEST * (1 - claimed * claimed.mean() ** COMPLETENESS)


def _settled(
    points: np.ndarray, steps: csr_array, given: np.ndarray, covered: np.ndarray, seeds_each: float
) -> np.ndarray:
    """In rounds, rows vote with their neighbours, and each category moves toward the rows that it has drawn.

    The fewer the seeds, the more the rows decide. A category that draws many rows is held back a little.
    """
    trust, scores = TRUST / (TRUST + seeds_each**0.8), given
    for _ in range(ROUNDS):
        odds = softmax(scores / SOFTNESS, axis=1) * covered[:, None]
        for _ in range(2):
            odds /= np.sqrt(odds.sum(axis=0) + 1)
            odds /= odds.sum(axis=1, keepdims=True) + 1e-30
        odds = spread(steps, odds, (1 + trust) / 2)
        scores = (1 - trust) * given + trust * points @ unit(np.square(odds).T @ points).T
    return odds.argmax(axis=1)


def with_remainders(scene: Scene, topics: np.ndarray, found: np.ndarray, spared: list[int]) -> np.ndarray:
    """A category also takes what it left of a topic, if that is no subject of its own.

    Such a remainder links to the part that was taken nearly as much as chance would have it, or is its twin.
    """
    found, inner = found.copy(), reweighted(scene.links, within(scene.links, topics))
    degrees = inner.sum(axis=1)
    for topic in np.setdiff1d(topics[found >= 0], spared):
        rows = topics == topic
        category = np.bincount(found[rows & (found >= 0)]).argmax()
        taken, left = rows & (found == category), rows & (found < 0)
        part = degrees[taken].sum() / (degrees[rows].sum() + 1e-9)
        mingled = (inner @ taken)[left].sum() > MINGLED * part * degrees[left].sum()
        if part > FOOTHOLD and (mingled or scene.are_twins(taken, left)):
            found[left] = category
    return found


def follow(steps: csr_array, before: np.ndarray, after: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """The topics `after` the corrections, with the rows whose votes the `taught` ones have turned.

    A row only makes a move that one of those has made.
    """
    ids, both = np.unique([before, after], return_inverse=True)
    old, new = both.reshape(2, -1)
    then, now = (members(topics, len(ids)).T.toarray() for topics in (old, new))
    now[taught] *= LESSON
    voted = spread(steps, now).argmax(axis=1)
    turned = (voted != spread(steps, then).argmax(axis=1)) & ~taught
    return np.where(
        turned & np.isin(old * len(ids) + voted, (old * len(ids) + new)[taught]), ids[voted], after
    )
