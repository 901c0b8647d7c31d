"""From each row's topic to the subtopics, their ids and the tree; and back from saved subtopics to rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix, diags_array

from hdptopics.blocks.documents import Documents
from hdptopics.encoders.encoder import packed, unit
from hdptopics.meaning import cells
from hdptopics.meaning.cells import FEWEST_TEXTS
from hdptopics.meaning.placing import Anchor, Means
from hdptopics.meaning.scene import Scene
from hdptopics.meaning.space import Space, direction
from hdptopics.meaning.window import REMEMBERED, Window
from hdptopics.tree import Leaves, Lineage, Tree
from hdptopics.tree.joining import members, numbered
from hdptopics.tree.lineage import NEW, Succession, inherit

LOOSE = -1  #: in place of a topic
LONGEST = 1000  #: words, beyond which a text counts for no more
KIN, LIKENESS = 10, 0.03  #: subtopics; and what all those links weigh, beside those of neighbours
LONE = 0.8  #: the closeness of a subtopic with too few rows to show one
STAND_INS = 3  #: pairs of rows for each saved subtopic


class Subtopics(NamedTuple):
    """Sums over rows, in the order of the tree's leaves."""

    means: Means
    words: csr_array  #: subtopics x words: counts
    phrases: csr_array  #: subtopics x `spellings`: how many texts hold each
    spellings: list[str]

    @classmethod
    def of(cls, scene: Scene, adder: csr_array) -> Self:
        """`adder` is subtopics x rows."""
        window, sums, n = scene.window, adder @ scene.points, adder.sum(axis=1)
        # From the mean cosine between two members follows that of one with the mean of the others.
        alike = np.clip((np.square(sums).sum(axis=1) - n) / np.maximum(n * (n - 1), 1), 0, 1)
        closeness = np.where(n < 3, LONE, alike * np.sqrt((n - 1) / (1 + np.maximum(n - 2, 0) * alike)))
        counts = csr_array(window.documents.counts, dtype=np.float32)
        weights = window.documents.weights * LONGEST / np.maximum(counts.sum(axis=1), LONGEST)
        words, phrases = (
            adder @ diags_array(weights) @ counts,
            adder @ diags_array(1.0 * window.texts) @ window.phrases,
        )
        means = Means(direction(sums), closeness.astype(np.float32))
        return cls(
            means, csr_array(words, dtype=np.float32), csr_array(phrases, dtype=np.float32), window.spellings
        )


@dataclass(frozen=True)
class Meaning:
    space: Space
    subtopics: Subtopics
    shareable: Subtopics  #: the same, but that none stands for so few texts that it would give them away
    window: Window | None  #: a saved model has none
    anchors: Mapping[int, Anchor] = field(default_factory=dict)
    reviewed: int = 0  #: the update at which the topics were last drawn

    def rows(self, leaves: Leaves) -> Window:
        """The window, or else made-up rows that lie around each subtopic's mean as its own rows did."""
        if self.window is not None:
            return self.window
        (directions, closeness), words, phrases, spellings = self.subtopics
        n_each, random = 2 * STAND_INS, np.random.default_rng(0)
        places = np.repeat(np.arange(len(closeness)), n_each)
        part = diags_array(1 / leaves.sizes[places])
        documents = Documents.of(csr_matrix(part @ words[places]), np.full(len(places), "ok", object))
        keys, weights = (
            random.integers(2**63, size=len(places), dtype=np.uint64),
            leaves.sizes[places] / n_each,
        )
        documents = replace(documents, keys=keys, weights=weights)
        if n_dimensions := len(self.space.centre):
            noise = unit(random.standard_normal((len(places) // 2, n_dimensions))).repeat(2, axis=0)
            noise[1::2] *= -1
            near = closeness[places, None]
            around = near * unit(directions[places, :n_dimensions]) + np.sqrt(1 - near**2) * noise
            length = np.sqrt(1 - np.square(self.space.centre).sum())
            documents = replace(documents, vectors=packed(self.space.centre + length * around, len(places)))
        held = csr_matrix(phrases[places] / n_each), spellings
        window = Window.of(documents, np.ones(len(places), int), REMEMBERED, held)
        return replace(window, subtopics=leaves.ids[places])


def settle(
    scene: Scene, tree: Tree | None, topics: np.ndarray, size: float, random: np.random.Generator,
    born: Mapping[int, float] | None = None, parts: np.ndarray | None = None,
) -> tuple[Meaning, Tree]:  # fmt: skip
    """The subtopics and tree in which rows have these `topics`: old ids, the next unused ones, or `LOOSE`.

    Rows are cut into subtopics of about this `size`, unless their `parts` are given.
    """
    window, loose = scene.window, topics == LOOSE
    rows, weights = np.flatnonzero(~loose), 1 - 0.999 * loose
    links, own = scene.links[rows][:, rows], np.empty(len(window), int)
    if parts is None:
        own[rows] = cells.cut(
            scene.points[rows], links, topics[rows], window.subtopics[rows], window.texts[rows], size, random
        )
    else:
        own[rows] = numbered(parts[rows])
    own[loose] = (scene.points[loose] @ direction(members(own[rows]) @ scene.points[rows]).T).argmax(axis=1)

    heirs = tree.leaves.ids[tree.leaves.heirs] if tree else np.zeros(0, int)
    old = np.where(window.loose, NEW, window.subtopics)  # an id goes with the rows that made its subtopic
    subtopics = inherit(old, own, weights, len(heirs))
    ids, places = np.unique(subtopics, return_inverse=True)
    successors = np.arange(max(ids[-1] + 1, len(heirs)))
    for gone, heir in Succession.of(old, subtopics, weights, len(heirs)).heirs.items():
        successors[gone] = heir
    successors[: len(heirs)] = successors[heirs]
    homes = np.empty(len(ids), int)
    homes[places[rows]] = topics[rows]

    adder = members(places) @ diags_array(~loose, dtype=np.float32)
    exact = Subtopics.of(scene, adder)
    sizes = adder @ window.documents.weights + 1e-3
    to_weight = diags_array((sizes / adder.sum(axis=1)).astype(np.float32)) @ adder
    leaves = Leaves(
        ids,
        sizes,
        to_weight @ scene.links @ to_weight.T + _likeness(exact.means.directions, homes, sizes, scene),
        homes,
        np.searchsorted(ids, successors),
    )
    lineage = tree.lineage if tree else Lineage()
    before = topics_of(window, tree) if tree else np.full(len(window), NEW)
    lineage = lineage.after(Succession.of(before, homes[places], weights, lineage.next_id), born)

    window = replace(window, subtopics=subtopics, loose=loose).bounded(random)
    meaning = Meaning(scene.space, exact, _shareable(scene, adder, exact), window)
    return meaning, tree.followed(leaves, homes, lineage) if tree else Tree(leaves, homes, lineage)


def topics_of(window: Window, tree: Tree) -> np.ndarray:
    """Each row's topic, by its subtopic; `NEW` for a row that has none yet."""
    return np.append(tree.homes[tree.leaves.heirs], NEW)[window.subtopics]


def without_slight(topics: np.ndarray, texts: np.ndarray, spared: np.ndarray) -> np.ndarray:
    """The rows of a topic with too few texts become loose, unless it is `spared` or there is no other."""
    slight = np.bincount(numbered(topics), texts)[numbered(topics)] < FEWEST_TEXTS
    kept = np.where(slight & ~np.isin(topics, spared), LOOSE, topics)
    return kept if (kept != LOOSE).any() else np.full(len(topics), topics.max())


def _likeness(directions: np.ndarray, homes: np.ndarray, sizes: np.ndarray, scene: Scene) -> csr_array:
    """Weak links from each subtopic to the nearest few of other topics, so that no topic is without kin."""
    cosines = np.where(homes[:, None] == homes, 0, np.maximum(directions @ directions.T, 0))
    cosines *= cosines >= np.sort(cosines, axis=1)[:, -min(KIN, len(homes)), None]
    per_row = scene.links.sum() / len(scene.window) * sizes.sum() / len(scene.window)
    return csr_array(
        LIKENESS * per_row / KIN * (cosines + cosines.T) * np.sqrt(np.outer(sizes, sizes)), dtype=np.float32
    )


def _shareable(scene: Scene, adder: csr_array, exact: Subtopics) -> Subtopics:
    """A subtopic of too few texts, which only a user can make, takes in the nearest others."""
    texts, written = adder @ scene.window.texts, np.flatnonzero(scene.window.texts)
    few = np.flatnonzero((texts > 0) & (texts < FEWEST_TEXTS))
    if not len(few):
        return exact
    padded = adder.tolil()
    for subtopic in few.tolist():
        nearest = np.argsort(-(scene.points[written] @ exact.means.directions[subtopic]))[:FEWEST_TEXTS]
        padded[subtopic, written[nearest]] = 1
    return Subtopics.of(scene, padded.tocsr())
