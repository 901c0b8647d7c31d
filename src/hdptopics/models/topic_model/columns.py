"""The `HDP`'s own topics as the subtopics. This serves counts, where there are no texts to compare."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.blocks.documents import Documents
from hdptopics.findings.similarity import similarities
from hdptopics.findings.words import candidates
from hdptopics.models.hdp import HDP
from hdptopics.tree import Event, Leaves, Lineage, Placement, Tree
from hdptopics.tree.joining import numbered
from hdptopics.tree.lineage import NEW, Succession, inherit


def place(hdp: HDP, documents: Documents) -> Placement:
    ids, lengths = hdp.topic_ids_, np.diff(documents.counts.indptr)
    shares = hdp.transform(documents.counts)[lengths > 0].astype(np.float32)
    starts = np.append(0, np.cumsum(lengths > 0)) * len(ids)
    matrix = csr_array((shares.ravel(), np.tile(ids, len(shares)), starts), (len(lengths), ids[-1] + 1))
    return Placement(matrix, (lengths / (lengths + 1)).astype(np.float32))


def word_counts(hdp: HDP) -> csr_array:
    """Subtopics x words."""
    return csr_array(np.maximum(hdp.components_ - hdp.topic_word_prior_, 0))


def first_tree(hdp: HDP) -> Tree:
    """A topic for each subtopic, with its id and its past."""
    leaves = _leaves(hdp)
    events = tuple(Event(*event) for event in hdp.events_)
    return Tree(leaves, leaves.ids, Lineage(len(leaves.heirs), events, hdp.n_updates_))


def next_tree(tree: Tree, hdp: HDP, n_known: int) -> Tree:
    """The tree after all but the first events of the `HDP`. A fixed topic splits only inside itself."""
    leaves, events = _leaves(hdp), hdp.events_[n_known:]
    old = dict(zip(tree.leaves.ids.tolist(), tree.homes.tolist(), strict=True))
    groups = dict(old)
    for kind, subtopic, parents, *_ in events:
        if kind != "merged":
            old[subtopic] = old[parents[0]] if parents else NEW
            groups[subtopic] = old[subtopic] if old[subtopic] in tree.fixed else -1 - subtopic
    # Retired subtopics go along, so that a topic which lost its last one is merged into its heir's.
    everyone = list(old)
    live = leaves.ids[leaves.heirs[everyone]]
    weights = np.where(live == everyone, leaves.sizes[leaves.heirs[everyone]], 0) + 1e-9
    grouped = numbered(np.array([groups[subtopic] for subtopic in live.tolist()]))
    before, next_id = np.array(list(old.values())), tree.lineage.next_id
    after = inherit(before, grouped, weights, next_id)
    home = dict(zip(everyone, after.tolist(), strict=True))
    born = {home[event.topic]: event.gain for event in events if event.kind == "born"}
    lineage = tree.lineage.after(Succession.of(before, after, weights, next_id), born)
    return tree.followed(leaves, np.array([home[subtopic] for subtopic in leaves.ids.tolist()]), lineage)


def divided(tree: Tree, topic: int, hdp: HDP, counts: object) -> Tree:
    """Split a topic's one subtopic in `hdp`, and give the tree in which the topic has both parts."""
    n_known = len(hdp.events_)
    hdp.split(int(tree.leaves.ids[tree.homes == topic][0]), counts)
    return next_tree(replace(tree, shaped=tree.shaped | {topic}), hdp, n_known)


def _leaves(hdp: HDP) -> Leaves:
    ids, sizes, components = hdp.topic_ids_, hdp.topic_sizes_, hdp.components_
    leading = np.unique(np.concatenate([candidates(row) for row in components]))
    alike = similarities((components[:, leading] / components.sum(axis=1, keepdims=True)).astype(np.float32))
    links = csr_array(np.maximum(alike, 0) * np.outer(sizes, sizes) / sizes.sum())
    n_ids = len(ids) + sum(event.kind == "merged" for event in hdp.events_)
    return Leaves(ids, sizes, links, ids, np.searchsorted(ids, [hdp.resolve(one) for one in range(n_ids)]))
