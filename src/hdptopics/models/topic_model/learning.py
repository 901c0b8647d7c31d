"""`fit` and `partial_fit`: the `HDP` learns from all the counts, and the subtopics from a sample of the texts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hdptopics.blocks import Blocks
from hdptopics.blocks.documents import Documents
from hdptopics.core import blas
from hdptopics.encoders import NONE, Encoder, choice, choose
from hdptopics.errors import InputError
from hdptopics.meaning import learning, phrases
from hdptopics.meaning.window import Window, is_short
from hdptopics.models.hdp import HDP, checks
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import columns, steering
from hdptopics.models.topic_model.codebook import Category, read_codebook
from hdptopics.models.topic_model.fitted import Fitted, on_threads, scene_of
from hdptopics.models.topic_model.job import Job
from hdptopics.models.topic_model.reading import Callback, Draw, Known, Reader
from hdptopics.text.bags import MAX_COPIES
from hdptopics.text.preparation import Counted, Learned, Preparation
from hdptopics.text.tokens import Document

LONG = 1.5  #: passages in the median text, beyond which a text is too many things for one vector


class Batch(NamedTuple):
    """What one call learns from."""

    learned: Learned
    texts: Blocks[list[Document]] | None = None  #: counts have none
    vectors: Known | None = None  #: the user's own
    callback: Callback | None = None


def fit(batch: Batch, job: Job, checkpoint: FilePath | None) -> tuple[Fitted, list[str]]:
    """The first topics, and what the user should know."""
    text, notes = batch.learned.preparation, []
    categories = [] if job.codebook is None else read_codebook(job.codebook)
    encoder, window = NONE, None
    if batch.texts is not None:
        draw = batch.texts.reduce(Draw.of, Draw.joined)
        counted = text.count(draw.texts, job.text.tokenizer)
        if (
            not batch.vectors
            and job.encoder in ("auto", "none")
            and not categories
            and _are_long(counted, job)
        ):
            notes.append(
                "Texts this long have many subjects each, so topics come from their passages' words."
            )
        else:
            encoder, note = _encoder(batch, draw, job)
            notes += [note] if note else []
            window = _window(
                Reader(text, job.text.tokenizer, encoder, threads=job.threads.count), batch, draw, 0, counted
            )
    elif categories:
        window = steering.window_of(Documents.of(*counted) for counted in batch.learned.rows())
    hdp = HDP(**job.hdp).fit(batch.learned.training, checkpoint=checkpoint)
    return first(text, hdp, encoder, window, categories, job), notes


def again(state: Fitted, documents: Documents, job: Job) -> Fitted:
    """A fit to rows that the model has prepared, with its encoder and its categories."""
    window = steering.window_of([documents]) if state.meaning else None
    hdp = HDP(**job.hdp).fit(documents.counts)
    return first(state.text, hdp, state.encoder, window, list(state.categories.values()), job)


@blas.one_thread()
def first(
    text: Preparation, hdp: HDP, encoder: Encoder, window: Window | None, categories: list[Category], job: Job
) -> Fitted:
    if window is None:
        state = Fitted(text, hdp, columns.first_tree(hdp))
    else:
        meaning, tree = learning.first(scene_of(window, text, hdp, job.threads), job.plan)
        state = Fitted(text, hdp, tree, encoder, meaning)
    if categories:
        state = steering.add_codebook(state, categories, job)
    most = max(job.plan.max_topics, len(categories))
    if (wanted := job.plan.n_topics or min(len(state.tree.ids), most)) != len(state.tree.ids):
        state = steering.regroup(state, wanted, job)
    return steering.renumbered(state).relabelled(None, job.text.tokenizer, job.threads)


def update(state: Fitted, batch: Batch, job: Job) -> Fitted:
    learned, hdp = batch.learned, on_threads(state.hdp, job.threads.count).set_params(**job.hdp)
    text, now = learned.preparation, state.tree.lineage.update + 1
    window = None
    if state.meaning:
        if batch.texts is None:
            if state.encoder.dimensions:
                raise InputError(
                    "This model learned from the meaning of texts, so it needs texts, not counts."
                )
            window = steering.window_of((Documents.of(*counted) for counted in learned.rows()), now)
        else:
            reader = replace(state.reader(job.text.tokenizer, job.threads.count), text=text, decisions=())
            window = _window(reader, batch, batch.texts.reduce(Draw.of, Draw.joined), now)
    if learned.training is not None:
        hdp.forget_words(learned.evicted).partial_fit(learned.training)
    elif not window:
        return replace(state, text=text)
    tree = replace(state.tree, lineage=state.tree.lineage._replace(update=now))
    if state.meaning is None or window is None:
        return replace(state, text=text, hdp=hdp, tree=columns.next_tree(tree, hdp, len(state.hdp.events_)))
    kept = 0.5 ** (window.documents.weights.sum() / job.half_life) if job.half_life else 1.0
    earlier = state.meaning.rows(tree.leaves).aged(len(text.vocabulary), learned.evicted, max(kept, 1e-6))
    with blas.one_thread():
        scene = scene_of(earlier.joined(window), text, hdp, job.threads)
        meaning, tree = learning.update(scene, state.meaning, tree, job.plan)
    after = replace(state, text=text, hdp=hdp, tree=tree, meaning=meaning)
    return after.relabelled(None if meaning.reviewed == now else state.tree, job.text.tokenizer, job.threads)


def limits(state: Fitted, job: Job) -> list[str]:
    """What held the topics back."""
    if state.meaning is None:
        return state.hdp.notes_
    return list(checks.notes(len(state.tree.ids), state.tree.sizes.sum(), checks.options(job.hdp)))


def _are_long(counted: Counted, job: Job) -> bool:
    lengths = np.asarray(counted.matrix.sum(axis=1)).ravel()
    return lengths.any() and np.median(lengths[lengths > 0]) > LONG * (job.text.passage_words or np.inf)


def _encoder(batch: Batch, draw: Draw, job: Job) -> tuple[Encoder, str]:
    if batch.vectors and not choice.function_of(job.encoder):
        return Encoder("vectors", batch.vectors.values.shape[1]), ""
    lengths = [text.count(" ") + 1 if isinstance(text, str) else len(text) for text in draw.texts]
    words = np.clip(lengths, choice.LEAST_WORDS, choice.READ_WORDS).sum() * draw.n_rows / draw.copies.sum()
    rules = batch.learned.preparation.rules
    return choose(job.encoder, rules.english if rules.languages else 1.0, words)


def _window(reader: Reader, batch: Batch, draw: Draw, update: int, counted: Counted | None = None) -> Window:
    """The drawn texts that can have a topic, weighted to stand for the whole batch."""
    documents = reader.given(batch.vectors).documents(draw.texts, counted, callback=batch.callback)
    short = is_short(documents)
    weights = (
        np.where(short, draw.copies, np.minimum(draw.copies, MAX_COPIES))
        * draw.n_rows
        / max(draw.copies.sum(), 1)
    )
    held = phrases.find(reader.text, draw.texts, reader.tokenizer)
    window = Window.of(
        replace(documents, weights=weights), np.where(short, draw.copies, 1).astype(int), update, held
    )
    return window[np.flatnonzero(documents.status == "ok")]
