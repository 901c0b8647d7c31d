"""How topics relate to each other: a tree cut into themes, and places on a map."""

from typing import NamedTuple

import numpy as np

MOST_THEMES = 14
FEWEST_TO_GROUP = 20  # fewer topics than this are easier to read as one list


class Theme(NamedTuple):
    """A branch of the topic tree. `topics` are ids, largest first, and `share` is the sum of theirs."""

    name: str
    topics: list[int]
    share: float


def similarities(probabilities: np.ndarray) -> np.ndarray:
    """Cosines between the centred rows of log(1 + p(w|k) / m) m^¼, where m is a word's mean over topics.

    The logarithm lets a topic's lesser words count, which are the ones that it shares with its relatives.
    """
    mean = probabilities.mean(axis=0)
    vectors = np.log1p(probabilities / mean) * mean**0.25
    vectors = _unit_rows(vectors - vectors.mean(axis=0))
    return (vectors @ vectors.T).astype(np.float64)


def branches(similarity: np.ndarray) -> list[np.ndarray]:
    """The rows in each theme: Ward's tree, cut into about 1.2 sqrt(topics) branches.

    The tree is grown on a spectral embedding. On the raw similarities, topics that resemble nothing closely
    would collect in one large branch of leftovers.
    """
    if len(similarity) < FEWEST_TO_GROUP:
        return [np.arange(len(similarity))]
    from scipy.cluster.hierarchy import fcluster, linkage

    count = min(MOST_THEMES, round(1.2 * len(similarity) ** 0.5))
    affinity = np.maximum(similarity, 0) + 1e-6
    np.fill_diagonal(affinity, 0)
    scale = affinity.sum(axis=1) ** -0.5
    _, vectors = np.linalg.eigh(affinity * scale * scale[:, None])
    branch = fcluster(linkage(_unit_rows(vectors[:, -count:]), "ward"), count, "maxclust")
    return [np.flatnonzero(branch == number) for number in np.unique(branch)]


def plane(similarity: np.ndarray) -> np.ndarray:
    """Rows x 2 coordinates within [-1, 1] that best keep the distances (classical scaling)."""
    centred = similarity - similarity.mean(axis=0) - similarity.mean(axis=1)[:, None] + similarity.mean()
    values, vectors = np.linalg.eigh(centred)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-3:-1]
    points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
    return points / (np.abs(points).max() + 1e-12)


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
