"""The window of a batch: from its texts, from its rows, or for a model that has had none."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.blocks.counts import canonical
from hdptopics.blocks.documents import UNDECIDED, Documents
from hdptopics.core import blas
from hdptopics.errors import InputError
from hdptopics.inference.distinct import row_hashes
from hdptopics.meaning import phrases
from hdptopics.meaning.subtopics import settle, topics_of
from hdptopics.meaning.window import MOST_ROWS, REMEMBERED, Window, is_short
from hdptopics.models.topic_model.batch import Batch
from hdptopics.models.topic_model.drawing import Draw
from hdptopics.models.topic_model.fitted import Fitted, scene_of
from hdptopics.models.topic_model.job import Job
from hdptopics.models.topic_model.reading import Reader
from hdptopics.text.bags import MAX_COPIES
from hdptopics.text.preparation import Counted

STAND_IN_WORDS = 20


def of_texts(reader: Reader, batch: Batch, draw: Draw, update: int, counted: Counted | None = None) -> Window:
    """The drawn texts that can have a topic, weighted to stand for the whole batch."""
    documents = reader.given(batch.vectors).documents(draw.texts, counted, callback=batch.callback)
    short = is_short(documents)
    weights = np.where(short, draw.copies, np.minimum(draw.copies, MAX_COPIES)) * draw.scale
    held = phrases.find(reader.text, draw.texts, reader.tokenizer)
    window = Window.of(
        replace(documents, weights=weights), np.where(short, draw.copies, 1).astype(int), update, held
    )
    return window[np.flatnonzero(documents.status == "ok")]


def of_rows(blocks: Iterable[Documents], update: int = 0) -> Window:
    """A sample of the distinct rows that can have a topic."""
    kept: list[Documents] = []
    for block in blocks:
        usable = block[np.flatnonzero(block.status == "ok")]
        rows = Documents.joined([*kept, replace(keyed(usable), weights=np.ones(len(usable)))])
        _, firsts, inverse = np.unique(rows.keys, return_index=True, return_inverse=True)
        kept = [replace(rows[firsts], weights=np.bincount(inverse, rows.weights))[:MOST_ROWS]]
    (rows,) = kept
    rows = replace(rows, decisions=np.full(len(rows), UNDECIDED))
    return Window.of(rows, np.where(is_short(rows), rows.weights, 1).astype(int), update)


@blas.one_thread()
def with_rows(state: Fitted, rows: Iterable[Documents] | None, job: Job) -> Fitted:
    """The model ready to be taught. Subtopics that were the `HDP`'s topics are made anew from these rows."""
    if state.meaning:
        return state
    if rows is None:
        raise InputError("This model holds no texts to learn that from. Pass its documents as `rows=`.")
    window, leaves = of_rows(rows), state.tree.leaves
    coded = state.tree.code(state.place(window.documents, job.threads.count))
    # A row of its commonest words stands in for each subtopic, since some lead no real one.
    words = state.word_counts.toarray()
    least = np.sort(words, axis=1)[:, -min(STAND_IN_WORDS, words.shape[1]), None]
    commonest = Documents.of(
        csr_matrix(words >= np.maximum(least, 1e-3), dtype=np.int32), np.full(len(words), "ok", object)
    )
    commonest = replace(commonest, weights=np.zeros(len(words)), keys=leaves.ids.astype(np.uint64))
    stand_ins = replace(Window.of(commonest, np.zeros(len(words), int), REMEMBERED), subtopics=leaves.ids)
    scene = scene_of(
        stand_ins.joined(replace(window, subtopics=coded.subtopic)), state.text, state.hdp, job.threads
    )
    topics = topics_of(scene.window, state.tree)
    meaning, tree = settle(scene, state.tree, topics, job.plan.size(scene), job.plan.random(state.tree))
    return replace(state, meaning=replace(meaning, reviewed=tree.lineage.update), tree=tree)


def keyed(documents: Documents) -> Documents:
    """Rows of counts are known by those."""
    hashes = row_hashes(canonical(documents.counts))
    return replace(documents, keys=np.where(documents.keys == 0, hashes, documents.keys))
