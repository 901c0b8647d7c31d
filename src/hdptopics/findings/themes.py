"""How topics relate to each other: a tree cut into themes, and places on a map."""

from typing import NamedTuple

import numpy as np

MOST_THEMES = 14
FEWEST_TO_GROUP = 9  # fewer topics than this are easier to read as one list


class Theme(NamedTuple):
    """A branch of the topic tree. `topics` are ids, largest first, and `share` is the sum of theirs."""

    name: str
    topics: list[int]
    share: float


def similarities(probabilities: np.ndarray) -> np.ndarray:
    """Cosines between the rows of sqrt(p(w|k)) less their mean, so that words common to all do not count."""
    vectors = np.sqrt(probabilities)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12
    return (vectors @ vectors.T).astype(np.float64)


def branches(similarity: np.ndarray) -> list[np.ndarray]:
    """The rows in each theme: Ward's tree, cut into about 1.2 sqrt(topics) branches."""
    count = len(similarity)
    if count < FEWEST_TO_GROUP:
        return [np.arange(count)]
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = np.sqrt(np.maximum(2 - 2 * similarity[np.triu_indices(count, 1)], 0))
    branch = fcluster(linkage(distances, "ward"), min(MOST_THEMES, round(1.2 * count**0.5)), "maxclust")
    return [np.flatnonzero(branch == number) for number in np.unique(branch)]


def plane(similarity: np.ndarray) -> np.ndarray:
    """Rows x 2 coordinates within [-1, 1] that best keep the distances (classical scaling)."""
    centred = similarity - similarity.mean(axis=0) - similarity.mean(axis=1)[:, None] + similarity.mean()
    values, vectors = np.linalg.eigh(centred)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-3:-1]
    points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
    return points / (np.abs(points).max() + 1e-12)
