"""The changes that a user asks for and that move rows: categories, corrections and splits."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hdptopics.errors import InputError
from hdptopics.meaning import cells, learning, teaching
from hdptopics.meaning.learning import Plan
from hdptopics.meaning.scene import Scene
from hdptopics.meaning.subtopics import LOOSE, Meaning, settle, topics_of, without_slight
from hdptopics.tree import Tree


def teach(
    scene: Scene, meaning: Meaning, tree: Tree, lessons: np.ndarray, categories: Collection[int], plan: Plan
) -> tuple[Meaning, Tree]:
    """Learn from the rows in `lessons`, whose decisions are new.

    Each of the `categories` takes all the rows that fit its lessons. Other lessons draw their neighbours.
    """
    scene, random = learning.placed(scene, tree), plan.random(tree)
    window, before = scene.window, topics_of(scene.window, tree)
    decided, steps = _decisions(scene, tree), teaching.walk(window.neighbours)
    is_seed = np.isin(decided[lessons], list(categories))
    seeds, corrections, topics = lessons[is_seed], lessons[~is_seed], np.where(window.taught, decided, before)
    if len(corrections):
        topics = teaching.follow(steps, before, topics, np.isin(np.arange(len(window)), corrections))
    topics[window.loose & (topics == before)] = LOOSE
    if len(seeds):
        ids, own = np.unique(decided[seeds], return_inverse=True)
        usual = float(np.median(meaning.subtopics.means.closeness))
        found = teaching.categorise(scene.points, steps, scene.points[seeds], own, before, usual)
        found = teaching.with_remainders(scene, before, found, list(tree.fixed))
        topics = np.where(found >= 0, ids[found], topics)
    for topic in np.setdiff1d(list(tree.fixed), topics):  # the user's own topic is never taken whole
        topics[before == topic] = topic
    topics = np.where(window.taught, decided, topics)
    fixed = np.array([*tree.fixed, *np.unique(decided[window.taught])], int)
    if len(seeds) and plan.reviews:  # what is left of the topics that gave rows may no longer hang together
        next_id = max(tree.lineage.next_id, decided.max() + 1)
        donors = np.setdiff1d(before[(found >= 0) & (window.texts > 0)], fixed)
        topics = learning.redrawn(scene, topics, np.isin(topics, [*donors, LOOSE]), next_id, plan, random)
    learned, tree = settle(scene, tree, without_slight(topics, window.texts, fixed), plan.size(scene), random)
    changed = frozenset(decided[lessons].tolist())
    anchors = {topic: anchor for topic, anchor in meaning.anchors.items() if topic not in changed}
    return replace(learned, anchors=anchors, reviewed=meaning.reviewed), replace(
        tree, shaped=tree.shaped | changed
    )


def halve(scene: Scene, meaning: Meaning, tree: Tree, topic: int, plan: Plan) -> tuple[Meaning, Tree]:
    """Divide a topic of one subtopic, which the tree cannot do."""
    window = scene.window
    topics = np.where(window.loose, LOOSE, topics_of(window, tree))
    rows, new = np.flatnonzero(topics == topic), tree.lineage.next_id
    if len(rows) < 2:
        raise InputError(f"Topic {topic} has only one text, so it cannot be split.")
    topics[rows[cells.halves(scene.points[rows])]] = new
    learned, tree = settle(scene, tree, topics, plan.size(scene), plan.random(tree))
    learned = replace(learned, anchors=meaning.anchors, reviewed=meaning.reviewed)
    return learned, replace(tree, shaped=tree.shaped | {topic, new})


def refine(scene: Scene, meaning: Meaning, tree: Tree, n_topics: int, plan: Plan) -> tuple[Meaning, Tree]:
    """Halve the largest subtopics until there are enough for this many topics, or none has two texts."""
    window = scene.window
    topics = np.where(window.loose, LOOSE, topics_of(window, tree))
    own = np.where(np.isin(topics, [LOOSE, *tree.fixed]), -1, window.subtopics)
    parts, next_part = window.subtopics.copy(), len(tree.leaves.heirs)
    for part in range(next_part, next_part + n_topics - tree.most_topics):
        rows = np.flatnonzero(own == np.bincount(own[own >= 0], minlength=1).argmax())
        second = rows[cells.halves(scene.points[rows])] if len(rows) > 1 else []
        own[second] = parts[second] = part
    learned, tree = settle(scene, tree, topics, plan.size(scene), plan.random(tree), parts=parts)
    return replace(learned, anchors=meaning.anchors, reviewed=meaning.reviewed), tree


def _decisions(scene: Scene, tree: Tree) -> np.ndarray:
    """The user's topic for each row, as it is called today. Those of new topics have no past."""
    decisions = scene.window.documents.decisions
    known = (decisions >= 0) & (decisions < tree.lineage.next_id)
    return np.where(known, tree.lineage.successors()[decisions * known], decisions)
