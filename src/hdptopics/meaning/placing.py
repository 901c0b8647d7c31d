"""A point's shares of the subtopics, from their means alone. What one subject leaves over may be another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.jit import kernel
from hdptopics.meaning.space import direction
from hdptopics.tree import Leaves, Placement
from hdptopics.tree.joining import members, numbered

SOFTNESS = 0.1  #: of the usual cosine: how much nearer one subtopic must be to be e times as likely
FURTHER = 0.3  #: of the usual cosine: what a further subject must explain of the rest
MOST_SUBJECTS, RIVALS = 5, 6  #: and the subtopics that may share the first
LEAST_SHARE = 0.01
STRANGE = 0.55  #: of the usual cosine: where familiarity is a half
REACH = 0.6  #: of a subtopic's own usual cosine. Beyond it, a close-knit subtopic repels strays
REPULSION = 3  #: of a fixed topic, for each step by which a row lies outside what it meant


class Means(NamedTuple):
    """The subtopics, in the order of the tree's leaves."""

    directions: np.ndarray  #: subtopics x width
    closeness: np.ndarray  #: the usual cosine of a member with the mean of the others


class Anchor(NamedTuple):
    """What a topic meant when the user fixed it."""

    direction: np.ndarray
    least: float  #: the cosine below which a later row is a stray there


class Places(NamedTuple):
    """The subtopics, and the topics that learning gave them, as placing needs them."""

    means: Means
    ids: np.ndarray
    families: np.ndarray  #: numbered from 0
    centres: np.ndarray  #: of the families
    anchors: list[tuple[np.ndarray, Anchor]]  #: each with the subtopics that it holds
    usual: float  #: cosine, of a row with its subtopic

    @classmethod
    def of(cls, means: Means, leaves: Leaves, anchors: Mapping[int, Anchor]) -> Places:
        families, weights = numbered(leaves.families), (leaves.sizes[:, None] + 1).astype(np.float32)
        centres = direction(members(families) @ (means.directions * weights))
        held = [(np.flatnonzero(leaves.families == topic), anchor) for topic, anchor in anchors.items()]
        return cls(means, leaves.ids, families, centres, held, max(float(np.median(means.closeness)), 0.05))

    def scores(self, points: np.ndarray) -> np.ndarray:
        """Points x subtopics: how well each suits each."""
        cosines = points @ self.means.directions.T
        scores = cosines - np.maximum(np.float32(REACH) * self.means.closeness - cosines, 0)
        for subtopics, anchor in self.anchors:
            scores[:, subtopics] -= (
                REPULSION * np.maximum(anchor.least - points @ anchor.direction, 0)[:, None]
            )
        return scores

    def place(self, points: np.ndarray, usable: np.ndarray) -> Placement:
        scores, to_centres = self.scores(points), points @ self.centres.T
        columns = np.zeros((len(points), RIVALS + MOST_SUBJECTS - 1), np.int32)
        shares, order = np.zeros(columns.shape, np.float32), np.zeros(RIVALS + 1, np.int32)
        settings = SOFTNESS * self.usual, FURTHER * self.usual
        _share(
            scores,
            to_centres,
            self.centres @ self.centres.T,
            self.families,
            *settings,
            columns,
            shares,
            order,
        )
        shares *= usable[:, None] & (shares >= LEAST_SHARE * shares.sum(axis=1, keepdims=True))
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-30)
        starts = np.append(0, np.cumsum(np.count_nonzero(shares, axis=1)))
        entries = shares[shares > 0], self.ids[columns[shares > 0]], starts
        nearest = np.einsum("rd,rd->r", points, self.means.directions[columns[:, 0]])
        odds = (np.maximum(nearest, 0) / (STRANGE * self.usual)) ** 6
        return Placement(csr_array(entries, (len(points), self.ids[-1] + 1)), odds / (1 + odds))


@kernel
def _share(
    scores: np.ndarray, left: np.ndarray, overlaps: np.ndarray, families: np.ndarray, softness: float,
    further: float, columns: np.ndarray, shares: np.ndarray, order: np.ndarray,
) -> None:  # fmt: skip
    """Writes `columns` and `shares`, and uses up `left`, each point's cosines with the families' centres.

    The first subject is shared among the nearest subtopics. Its family's centre is then taken from the point,
    and so on while some family explains enough of what is left. A subject weighs the square of its cosine.
    """
    for point in range(len(scores)):
        row, rest, n = scores[point], left[point], 0
        for subtopic in range(len(row)):
            if n < RIVALS or row[subtopic] > row[order[n - 1]]:
                at, n = n, min(n + 1, RIVALS)
                while at and row[order[at - 1]] < row[subtopic]:
                    order[at], at = order[at - 1], at - 1
                order[at] = subtopic
        total = 0.0
        for at in range(n):
            columns[point, at], shares[point, at] = (
                order[at],
                np.exp((row[order[at]] - row[order[0]]) / softness),
            )
            total += shares[point, at]
        for at in range(n):
            shares[point, at] *= max(row[order[0]], further) ** 2 / total
        family = families[order[0]]
        for at in range(RIVALS, columns.shape[1]):
            taken = rest[family]
            for other in range(len(rest)):
                rest[other] -= taken * overlaps[family, other]
            family = rest.argmax()
            if rest[family] < further:
                break
            best = -1
            for subtopic in range(len(row)):
                if families[subtopic] == family and (best < 0 or row[subtopic] > row[best]):
                    best = subtopic
            columns[point, at], shares[point, at] = best, rest[family] ** 2
