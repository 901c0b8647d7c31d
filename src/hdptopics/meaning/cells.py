"""Topics cut into subtopics: small enough to follow a topic's shape, and too large to give a text away."""

import numpy as np
from scipy.sparse import csr_array

from hdptopics.meaning import neighbours
from hdptopics.meaning.communities import louvain
from hdptopics.meaning.space import direction
from hdptopics.tree.joining import members, numbered

FEWEST_TEXTS = 5
USUAL_ROWS = 12
MOST_CELLS = 600  #: about; more rows make them larger
OVERGROWN = 2.5  #: times the usual size


def usual_size(n_rows: int, n_topics: int | None) -> float:
    """Smaller than it would be, if that is needed for as many topics as the user wants."""
    return min(max(USUAL_ROWS, n_rows / MOST_CELLS), n_rows / (3 * (n_topics or 1)) if n_topics else np.inf)


def cut(
    points: np.ndarray, links: csr_array, topics: np.ndarray, before: np.ndarray, texts: np.ndarray,
    size: float, random: np.random.Generator,
) -> np.ndarray:  # fmt: skip
    """Each point's cell, inside its topic. Points stay together as they were `before`, where they can."""
    cells = numbered(topics * (before.max() + 2) + before + 1)
    large = np.flatnonzero(np.bincount(cells)[cells] > OVERGROWN * size)
    if len(large):
        inner = links[large][:, large]
        inner = neighbours.reweighted(inner, neighbours.within(inner, cells[large]))
        penalty = len(large) / (OVERGROWN * size) / (inner.sum() + 1e-9)
        cells[large] = len(cells) + louvain(inner, penalty, random)
    for fewest in (3, FEWEST_TEXTS):  # the smallest go first, which saves some of the others
        cells = _without_small(points, topics, numbered(cells), texts, fewest)
    return numbered(cells)


def halves(points: np.ndarray) -> np.ndarray:
    """Whether each point is in the second of two equal parts, along the line of greatest spread."""
    around = points - points.mean(axis=0)
    along = np.linalg.svd(around, full_matrices=False)[0][:, 0]
    return np.argsort(np.argsort(along)) >= len(points) / 2


def _without_small(
    points: np.ndarray, topics: np.ndarray, cells: np.ndarray, texts: np.ndarray, fewest: int
) -> np.ndarray:
    """The points of small cells go to the nearest of their topic. Its largest cell always stays."""
    sizes, homes = np.bincount(cells, texts), np.zeros(cells.max() + 1, int)
    homes[cells] = topics
    stays, by_size = sizes >= fewest, np.argsort(-sizes, kind="stable")
    stays[by_size[np.unique(homes[by_size], return_index=True)[1]]] = True
    moving, kept = np.flatnonzero(~stays[cells]), np.flatnonzero(stays)
    cosines = points[moving] @ direction(members(cells)[kept] @ points).T
    cells[moving] = kept[np.where(homes[kept] == topics[moving, None], cosines, -2).argmax(axis=1)]
    return cells
