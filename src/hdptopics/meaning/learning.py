"""The first topics, and what a later batch does to them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdptopics.meaning import cells, communities, neighbours, news, noise
from hdptopics.meaning.placing import Anchor, Places
from hdptopics.meaning.scene import Scene, with_others
from hdptopics.meaning.space import direction
from hdptopics.meaning.subtopics import LOOSE, Meaning, Subtopics, settle, topics_of, without_slight
from hdptopics.meaning.window import REMEMBERED, UNPLACED
from hdptopics.tree import Tree
from hdptopics.tree.joining import members, numbered
from hdptopics.tree.lineage import NEW, inherit

REVIEW = 0.15  #: the share of the window that is new when the topics are drawn again
INERTIA = 0.3  #: what a link inside a topic then counts for more, so that topics change only for a reason
SAME_STORY = 0.55  #: the cosine between the means of two parts of one
OUTER, LEEWAY = 0.1, 0.85  #: an anchor admits cosines down to this part of that quantile of its own rows'


class Plan(NamedTuple):
    """The user's settings, as this part sees them."""

    resolution: float
    n_topics: int | None
    max_topics: int
    births: bool
    reviews: bool  #: whether topics may split and merge by themselves
    seed: int

    def random(self, tree: Tree | None) -> np.random.Generator:
        return np.random.default_rng([self.seed, tree.lineage.update if tree else 0])

    def size(self, scene: Scene) -> float:
        return cells.usual_size(len(scene.window), self.n_topics)


def first(scene: Scene, plan: Plan) -> tuple[Meaning, Tree]:
    random, everyone = plan.random(None), np.ones(len(scene.window), bool)
    topics = redrawn(scene, np.full(len(everyone), NEW), everyone, 0, plan, random)
    return settle(scene, None, topics, plan.size(scene), random)


def redrawn(
    scene: Scene, topics: np.ndarray, free: np.ndarray, next_id: int, plan: Plan, random: np.random.Generator
) -> np.ndarray:
    """The topics, with those of the `free` rows found afresh. A row that mostly links elsewhere is loose."""
    links, drawn = scene.links, np.where(free, LOOSE, topics)
    rows = np.flatnonzero(free & (2 * (links @ free) >= links.sum(axis=1)))
    if len(rows):
        # Where the `HDP` is decisive the groups can be fine, since those it finds alike join again.
        resolution = plan.resolution * (1 + 3 * scene.trust)
        penalty = communities.penalty_for(links, resolution, random)
        inner = links[rows][:, rows]
        inner = neighbours.reweighted(inner, 1 + INERTIA * neighbours.within(inner, topics[rows]))
        penalty *= links[rows][:, rows].sum() / (inner.sum() + 1e-9)
        groups = communities.find(scene.points[rows], inner, penalty, resolution, random)
        if free.all() and noise.is_noise(scene, groups, random):
            groups[:] = 0
        drawn[rows] = next_id + communities.without_twins(
            groups, scene.window.documents.counts[rows], scene.shares[rows]
        )
        drawn = without_slight(drawn, scene.window.texts, topics[~free])
        rows = np.flatnonzero(drawn >= next_id)
    if len(rows):
        old = np.where(np.isin(topics[rows], topics[~free]), NEW, topics[rows])
        drawn[rows] = inherit(old, numbered(drawn[rows]), np.ones(len(rows)), next_id)
    return drawn


def update(scene: Scene, meaning: Meaning, tree: Tree, plan: Plan) -> tuple[Meaning, Tree]:
    """Learn from the rows that have no place yet. The tree's lineage has counted this update already."""
    now, random = tree.lineage.update, plan.random(tree)
    arrived, anchors = scene.window.subtopics == UNPLACED, _anchors(scene, meaning, tree)
    scene = placed(scene, tree)
    window, next_id = scene.window, tree.lineage.next_id
    topics = np.where(window.loose & ~arrived, LOOSE, topics_of(window, tree))
    usual = float(np.median(meaning.subtopics.means.closeness))
    # A category that has only its seeds waits for its subject, and has no anchor yet.
    waiting = {topic: _centre(scene, ~arrived & (topics == topic)) for topic in tree.fixed - anchors.keys()}
    for topic, anchor in (
        anchors | {topic: Anchor(centre, usual / 2) for topic, centre in waiting.items()}
    ).items():
        joining = np.flatnonzero(arrived & (topics == topic))
        topics[joining[scene.points[joining] @ anchor.direction < anchor.least]] = LOOSE

    born = _births(scene, tree, topics, arrived, waiting, plan) if plan.births else {}
    next_id += len(born)

    held = _held(window.updates, topics, tree, list(born))
    if plan.reviews and (window.updates > meaning.reviewed).mean() >= REVIEW:
        drawn = redrawn(scene, topics, ~np.isin(topics, held), next_id, plan, random)
        if len(np.unique(drawn)) <= plan.max_topics:
            for topic in range(next_id, drawn.max() + 1) if plan.births else ():
                if found := news.tested(scene, np.flatnonzero(drawn == topic), window.updates == now):
                    born[topic] = found.surprise
            topics = drawn
        meaning = replace(meaning, reviewed=now)
    topics = without_slight(topics, window.texts, held)
    learned, tree = settle(scene, tree, topics, plan.size(scene), random, born)
    return replace(learned, anchors=anchors, reviewed=meaning.reviewed), tree


def _births(
    scene: Scene,
    tree: Tree,
    topics: np.ndarray,
    arrived: np.ndarray,
    waiting: dict[int, np.ndarray],
    plan: Plan,
) -> dict[int, float]:
    """Give new subjects' rows the next ids in `topics`. More of a story that has just begun joins it.

    So does the subject of a category that is `waiting` with only its seeds, whose mean is given.
    """
    now, born = tree.lineage.update, dict[int, float]()
    stories = [
        event.topic for event in tree.events if event.kind == "born" and event.update > now - max(news.SPANS)
    ]
    taken = scene.window.taught | (~arrived & np.isin(topics, [*stories, *tree.fixed]))
    centres = {story: _centre(scene, ~arrived & (topics == story)) for story in stories} | waiting
    for rows, surprise in news.find(scene, now, taken):
        centre = _centre(scene, rows)
        topic = next((story for story, other in centres.items() if centre @ other > SAME_STORY), None)
        if topic is None:
            if len(tree.ids) + len(born) >= plan.max_topics:
                break
            topic = tree.lineage.next_id + len(born)
            centres[topic], born[topic] = centre, 0.0
        topics[rows] = topic
        if topic in born:
            born[topic] += surprise
    return born


def _centre(scene: Scene, rows: np.ndarray) -> np.ndarray:
    return direction(scene.points[rows].sum(axis=0))


def placed(scene: Scene, tree: Tree) -> Scene:
    """With each row that has no subtopic loose in the one that suits it best."""
    window, leaves = scene.window, tree.leaves
    arrived = window.subtopics == UNPLACED
    adder = members(np.searchsorted(leaves.ids, window.subtopics)).multiply(~(arrived | window.loose)).tocsr()
    places = Places.of(Subtopics.of(scene, adder).means, leaves, {})
    subtopics = window.subtopics.copy()
    subtopics[arrived] = leaves.ids[places.scores(scene.points[arrived]).argmax(axis=1)]
    return replace(scene, window=replace(window, subtopics=subtopics, loose=window.loose | arrived))


def _held(updates: np.ndarray, topics: np.ndarray, tree: Tree, newborn: list[int]) -> np.ndarray:
    """The topics that a review leaves alone: the user's, small ones that were news, and mere stand-ins."""
    sizes = np.bincount(topics[topics != LOOSE], minlength=tree.lineage.next_id)
    stories = [
        e.topic for e in tree.events if e.kind == "born" and sizes[e.topic] < sizes.sum() / len(tree.ids)
    ]
    stand_ins = np.bincount(topics[(topics != LOOSE) & (updates == REMEMBERED)], minlength=len(sizes))
    held = np.array([*tree.fixed, *newborn, *stories, *np.flatnonzero(2 * stand_ins > sizes)], int)
    return np.unique(held)


def _anchors(scene: Scene, meaning: Meaning, tree: Tree) -> dict[int, Anchor]:
    """One for each fixed topic: the one that it has, or else one made of its rows so far."""
    anchors = {topic: anchor for topic, anchor in meaning.anchors.items() if topic in tree.fixed}
    topics = np.where(scene.window.loose, LOOSE, topics_of(scene.window, tree))
    for topic in sorted(tree.fixed - anchors.keys()):
        points = scene.points[topics == topic]
        if len(points) >= cells.FEWEST_TEXTS:
            total = points.sum(axis=0)
            own = with_others(points, np.broadcast_to(total, points.shape))
            anchors[topic] = Anchor(direction(total), LEEWAY * float(np.quantile(own, OUTER)))
    return anchors
