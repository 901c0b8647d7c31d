"""How alike topics are in their words, and their places on a map."""

import numpy as np


def similarities(probabilities: np.ndarray) -> np.ndarray:
    """Cosines between the centred rows of log(1 + p(w|k) / m) m^¼, where m is a word's mean over topics.

    The logarithm lets a topic's lesser words count, which are the ones that it shares with its relatives.
    """
    mean = probabilities.mean(axis=0)
    vectors = np.log1p(probabilities / mean) * mean**0.25
    vectors = _unit_rows(vectors - vectors.mean(axis=0))
    return (vectors @ vectors.T).astype(np.float64)


def plane(similarity: np.ndarray) -> np.ndarray:
    """Rows x 2 coordinates within [-1, 1] that best keep the distances (classical scaling)."""
    centred = similarity - similarity.mean(axis=0) - similarity.mean(axis=1)[:, None] + similarity.mean()
    values, vectors = np.linalg.eigh(centred)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, :-3:-1]
    points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
    return points / (np.abs(points).max() + 1e-12)


def _unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
