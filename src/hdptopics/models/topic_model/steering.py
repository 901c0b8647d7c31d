"""What the user does to a model's topics: a codebook, corrections, splits, and another number of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from hdptopics.blocks.documents import UNDECIDED, Documents
from hdptopics.core import blas
from hdptopics.errors import InputError
from hdptopics.findings.methods import HandEdit
from hdptopics.meaning import steering
from hdptopics.meaning.scene import Scene
from hdptopics.meaning.window import Window
from hdptopics.models.topic_model import columns
from hdptopics.models.topic_model.codebook import Category
from hdptopics.models.topic_model.fitted import Fitted, on_threads, scene_of
from hdptopics.models.topic_model.job import Job
from hdptopics.models.topic_model.reading import keys_of
from hdptopics.models.topic_model.windows import keyed
from hdptopics.readers.part import key
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Document


def add_codebook(state: Fitted, categories: list[Category], job: Job) -> Fitted:
    """A category with the name of a topic that the user has named adds to that topic."""
    ids = _ids(state, [category.name for category in categories], state.tree.names)
    categories = [
        state.categories.get(topic, Category("")).extended(category)
        for topic, category in zip(ids.tolist(), categories, strict=True)
    ]
    named = dict(zip(ids.tolist(), categories, strict=True))
    texts, decisions, written, keys = _seeds(named)
    reader = state.reader(job.text.tokenizer, job.threads.count)
    vectors = reader.encoded(texts, keys_of(texts), np.ones(len(texts), bool))
    documents = replace(reader.documents(texts, vectors=vectors), decisions=decisions, keys=keys)
    state = _taught(state, documents, written, ids.tolist(), job)
    tree = replace(
        state.tree, names={**state.tree.names, **{topic: each.name for topic, each in named.items()}}
    )
    edits = (*state.edits, HandEdit("codebook", (len(categories),)))
    return replace(state, tree=tree, categories={**state.categories, **named}, edits=edits)


def with_seeds_recounted(window: Window, state: Fitted, text: Preparation, job: Job) -> Window:
    """A category's words may enter the vocabulary only when its subject comes."""
    if not state.categories:
        return window
    texts, _, _, keys = _seeds(state.categories)
    return window.recounted(keys, text.count(texts, job.text.tokenizer).matrix)


def _seeds(categories: Mapping[int, Category]) -> tuple[list[Document], np.ndarray, np.ndarray, np.ndarray]:
    """The wordings and examples; and each one's topic, whether a person wrote it as a text, and its key."""
    seeds = [
        # Two categories may share a wording, so its key has the name too.
        (text, topic, is_example, text if is_example else f"{category.name}: {text}")
        for topic, category in categories.items()
        for is_example, texts in ((0, category.wordings), (1, category.examples))
        for text in texts
    ]
    texts, topics, written, keyed_by = (list(column) for column in zip(*seeds, strict=True))
    return texts, np.array(topics), np.array(written), keys_of(keyed_by)


def correct(
    state: Fitted, documents: Documents, topics: Sequence[int | str], job: Job
) -> tuple[Fitted, np.ndarray]:
    """Also gives each row's id. A new name makes a category, of which its rows are the examples."""
    if len(topics) != len(documents) or not len(topics):
        raise InputError(f"There are {len(documents):,} texts but {len(topics):,} topics. Give one for each.")
    ids, next_id = _ids(state, topics, state.topics.labels), state.tree.lineage.next_id
    names = {
        topic: str(name).strip()
        for topic, name in zip(ids.tolist()[::-1], topics[::-1], strict=True)
        if topic >= next_id
    }
    state = _taught(state, replace(documents, decisions=ids), np.ones(len(ids), int), list(names), job)
    tree = replace(state.tree, names={**state.tree.names, **names})
    return replace(state, tree=tree, edits=(*state.edits, HandEdit("correct", (len(ids),)))), ids


@blas.one_thread()
def split(state: Fitted, topic: int, counts: object, job: Job) -> Fitted:
    """`counts` serve only a topic that is one of the `HDP`'s."""
    tree, topic = state.tree, state.tree.resolve(topic)
    if (tree.homes == topic).sum() > 1:
        return replace(state, tree=tree.split(topic))
    if state.meaning is None:
        hdp = on_threads(state.hdp, job.threads.count)
        return replace(state, hdp=hdp, tree=columns.divided(tree, topic, hdp, counts).split(topic))
    meaning, tree = steering.halve(_scene(state, None, job), state.meaning, tree, topic, job.plan)
    return replace(state, meaning=meaning, tree=tree)


@blas.one_thread()
def regroup(state: Fitted, n_topics: int, job: Job) -> Fitted:
    """If there are too few subtopics for so many topics, the largest are divided."""
    if state.meaning and state.meaning.window and n_topics > state.tree.most_topics:
        meaning, tree = steering.refine(
            _scene(state, None, job), state.meaning, state.tree, n_topics, job.plan
        )
        state = replace(state, meaning=meaning, tree=tree)
    while state.meaning is None and n_topics > state.tree.most_topics:
        tree, hdp = state.tree, on_threads(state.hdp, job.threads.count)
        largest = np.where(np.isin(tree.homes, list(tree.fixed)), -1, tree.leaves.sizes).argmax()
        hdp.split(int(tree.leaves.ids[largest]))
        state = replace(state, hdp=hdp, tree=columns.next_tree(tree, hdp, len(state.hdp.events_)))
        if state.tree.most_topics == tree.most_topics:
            break
    return replace(state, tree=state.tree.regrouped(n_topics))


def renumbered(state: Fitted) -> Fitted:
    """With ids from 0, largest topic first, and no events."""
    tree, meaning = state.tree.renumbered(), state.meaning
    ids = np.full(state.tree.lineage.next_id, UNDECIDED)
    ids[state.tree.homes] = tree.homes
    if meaning and (window := meaning.window):
        decisions = np.where(window.taught, ids[window.documents.decisions], UNDECIDED)
        meaning = replace(
            meaning, window=replace(window, documents=replace(window.documents, decisions=decisions))
        )
    categories = {int(ids[topic]): category for topic, category in state.categories.items()}
    return replace(state, tree=tree, meaning=meaning, categories=categories)


def _ids(state: Fitted, topics: Sequence[int | str], labels: Mapping[int, str]) -> np.ndarray:
    """The live id for each id or label, and the next unused ones for other names."""
    known, next_id = {key(label): topic for topic, label in labels.items()}, state.tree.lineage.next_id
    fresh: dict[str, int] = {}

    def find(topic: int | str) -> int:
        if isinstance(topic, Integral):
            return state.tree.resolve(int(topic))
        if not isinstance(topic, str) or not key(topic):
            raise InputError(f"A topic is an id or a name, not {topic!r}.")
        return (
            known[key(topic)] if key(topic) in known else fresh.setdefault(key(topic), next_id + len(fresh))
        )

    found = {topic: find(topic) for topic in dict.fromkeys(topics)}
    return np.array([found[topic] for topic in topics])


@blas.one_thread()
def _taught(
    state: Fitted, lessons: Documents, texts: np.ndarray, categories: Sequence[int], job: Job
) -> Fitted:
    """Where a text is given twice the last counts, unless that would leave a topic with none."""
    assert state.meaning
    lessons = keyed(lessons)
    rows = len(lessons) - 1 - np.unique(lessons.keys[::-1], return_index=True)[1]
    for topic in np.setdiff1d(categories, lessons.decisions[rows]):
        rows = np.append(rows, np.argmax(lessons.decisions == topic))
        lessons.keys[rows[-1]] += np.uint64(topic + 1)
    batch = Window.of(replace(lessons[rows], weights=np.zeros(len(rows))), texts[rows], 0)
    scene = _scene(state, batch, job)
    meaning, tree = steering.teach(
        scene, state.meaning, state.tree, scene.window.find(batch.documents.keys), categories, job.plan
    )
    return replace(state, meaning=meaning, tree=tree)


def _scene(state: Fitted, batch: Window | None, job: Job) -> Scene:
    assert state.meaning
    window = state.meaning.rows(state.tree.leaves)
    return scene_of(window.joined(batch) if batch else window, state.text, state.hdp, job.threads)
