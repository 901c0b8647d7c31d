"""Subjects that earlier documents did not have: places where recent rows have almost only each other."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import betainc

from hdptopics.encoders.encoder import unit
from hdptopics.meaning.cells import FEWEST_TEXTS
from hdptopics.meaning.scene import Scene, with_others
from hdptopics.meaning.window import Window
from hdptopics.tree.joining import members, numbered

SPANS = (1, 4)  #: how many of the last updates may count as recent; the longer sees a trickle
HINT = 5.0  #: nats of surprise in a row's neighbours that make it worth a look
SURPRISE = 7.0  #: nats that a subject needs, beyond the logarithm of the number of recent rows
MOST_EARLIER = 0.4  #: of a new subject's texts
MARGIN = 0.1  #: by which its rows are nearer to each other than to any earlier subtopic
COHESION = 0.3  #: the cosine of its rows with the mean of the others, at least
CORE = 4  #: neighbours by which hints are joined


class News(NamedTuple):
    rows: np.ndarray
    surprise: float


def find(scene: Scene, update: int, taken: np.ndarray) -> list[News]:
    """The new subjects among the rows that are not `taken`. No two share a row."""
    found, taken = list[News](), taken.copy()
    for span in SPANS:
        recent = scene.window.updates > update - span
        if recent.all() or not recent.any():
            break
        for seeds in _hints(scene.window, recent & ~taken):
            if subject := tested(scene, seeds[~taken[seeds]], recent):
                rows = subject.rows[~taken[subject.rows]]
                if scene.window.texts[rows].sum() >= FEWEST_TEXTS:
                    found.append(subject._replace(rows=rows))
                    taken[rows] = True
    return found


def tested(scene: Scene, seeds: np.ndarray, recent: np.ndarray) -> News | None:
    """The subject around some rows, if it is news."""
    rows, margin = _gathered(scene, seeds, recent)
    nats = _surprise(scene.window, rows, recent) if margin > MARGIN else 0
    if not nats:
        return None
    own, subtopics = np.isin(np.arange(len(recent)), rows), scene.window.subtopics
    beside = np.isin(subtopics, subtopics[rows]) & ~own & (scene.window.texts > 0) & ~scene.window.loose
    return None if scene.are_twins(own, beside) else News(rows, nats)


def _surprise(window: Window, rows: np.ndarray, recent: np.ndarray) -> float:
    """How unlikely so many of these rows are to be recent in a steady feed, in nats; 0 unless it is news."""
    texts, share = window.texts[rows], np.average(recent, weights=window.texts + 1e-9)
    new, earlier = texts[recent[rows]].sum(), texts[~recent[rows]].sum()
    if new < FEWEST_TEXTS or earlier > MOST_EARLIER * (new + earlier):
        return 0.0
    nats = float(_nats(new, earlier, share))
    return nats if nats > SURPRISE + np.log(recent.sum()) else 0.0


def _nats(new: np.ndarray, earlier: np.ndarray, share: float) -> np.ndarray:
    """Minus the logarithm of the binomial chance of this many recent rows, or more."""
    return -np.log(np.maximum(betainc(new + 1e-9, earlier + 1, share), 1e-300))


def _hints(window: Window, recent: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of recent rows whose nearest neighbours are surprisingly recent too, the strongest first."""
    rows = np.flatnonzero(recent)
    near = np.column_stack([rows, window.neighbours[rows]])
    texts, is_recent = np.append(window.texts, 0)[near], np.append(recent, False)[near]
    new, earlier = np.cumsum(texts * is_recent, axis=1) - 1, np.cumsum(texts * ~is_recent, axis=1)
    nats = _nats(np.maximum(new, 0), earlier, recent.mean()).max(axis=1, initial=0)
    seeds, nats = rows[nats > HINT], nats[nats > HINT]
    first, which = np.nonzero(np.isin(window.neighbours[seeds, :CORE], seeds))
    second = np.searchsorted(seeds, window.neighbours[seeds[first], which])
    _, groups = connected_components(csr_array((np.ones(len(first)), (first, second)), (len(seeds),) * 2))
    for group in np.argsort(-np.bincount(groups, nats)):
        yield seeds[groups == group]


def _gathered(scene: Scene, rows: np.ndarray, recent: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows, of any age, that suit the seeds' mean better than any earlier subtopic; and by how much."""
    window = scene.window
    if window.texts[rows].sum() < 3:
        return rows, 0.0
    around = np.union1d(rows, scene.links[rows].indices)
    around = np.union1d(around, scene.links[around].indices)
    earlier = np.flatnonzero(~recent & np.isin(window.subtopics, window.subtopics[around]))
    # The `HDP` has just learned from the recent rows, and may liken them for no other reason.
    points, cells = scene.plain_points(around), numbered(window.subtopics[earlier])
    sums = members(cells) @ scene.plain_points(earlier)
    cosines, known = points @ unit(sums).T, ~recent[around]
    own = cells[np.searchsorted(earlier, around[known])]
    cosines[known, own] = with_others(points[known], sums[own])
    rivals, inside = cosines.max(axis=1, initial=0), np.isin(around, rows)
    for _ in range(3):
        total = (window.texts[around] * inside).astype(np.float32) @ points
        suits = points @ unit(total)
        suits[inside] = with_others(points[inside], np.tile(total, (int(inside.sum()), 1)))
        inside = suits > rivals
    rows, texts = around[inside], window.texts[around[inside]] + 1e-9
    if not len(rows) or np.average(suits[inside], weights=texts) < COHESION:
        return rows, 0.0
    return rows, float(np.average((suits - rivals)[inside], weights=texts))
