"""`fit` and `partial_fit`: the `HDP` learns from all the counts, and subtopics from a sample of texts."""

from dataclasses import replace

import numpy as np

from hdptopics.blocks.documents import Documents
from hdptopics.core import blas
from hdptopics.encoders import NONE, Encoder, choice, choose
from hdptopics.errors import InputError
from hdptopics.meaning import learning
from hdptopics.meaning.window import Window
from hdptopics.models.hdp import HDP, checks
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import columns, drawing, steering, windows
from hdptopics.models.topic_model.batch import Batch
from hdptopics.models.topic_model.codebook import Category, read_codebook
from hdptopics.models.topic_model.drawing import Draw
from hdptopics.models.topic_model.fitted import Fitted, on_threads, scene_of
from hdptopics.models.topic_model.job import Job
from hdptopics.models.topic_model.reading import Reader
from hdptopics.text.preparation import Counted, Preparation

LONG = 1.5  #: passages in the median text, beyond which a text is too many things for one vector


def fit(batch: Batch, job: Job, checkpoint: FilePath | None) -> tuple[Fitted, list[str]]:
    """The first topics, and what the user should know."""
    categories = [] if job.codebook is None else read_codebook(job.codebook)
    encoder, window, note = _first_window(batch, job, bool(categories))
    hdp = HDP(**job.hdp).fit(batch.learned.training, checkpoint=checkpoint)
    return first(batch.learned.preparation, hdp, encoder, window, categories, job), [note] if note else []


def _first_window(batch: Batch, job: Job, needed: bool) -> tuple[Encoder, Window | None, str]:
    """The encoder, the window and a note. Counts and very long texts have no window unless `needed`."""
    if batch.texts is None:
        return NONE, windows.of_rows(batch.rows()) if needed else None, ""
    text, draw = batch.learned.preparation, drawing.draw(batch.texts)
    counted = text.count(draw.texts, job.text.tokenizer)
    if not (needed or batch.vectors) and job.encoder in ("auto", "none") and _are_long(counted, job):
        return (
            NONE,
            None,
            "Texts this long have many subjects each, so topics come from their passages' words.",
        )
    encoder, note = _encoder(batch, draw, job)
    reader = Reader(text, job.text.tokenizer, encoder, threads=job.threads.count)
    return encoder, windows.of_texts(reader, batch, draw, 0, counted), note


def again(state: Fitted, documents: Documents, job: Job) -> Fitted:
    """A fit to rows that the model has prepared, with its encoder and its categories."""
    window = windows.of_rows([documents]) if state.meaning else None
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
    window = _next_window(state, batch, job, now) if state.meaning else None
    if learned.training is not None:
        hdp.forget_words(learned.evicted).partial_fit(learned.training)
    elif not window:
        return replace(state, text=text)
    tree = replace(state.tree, lineage=state.tree.lineage._replace(update=now))
    if state.meaning is None or window is None:
        return replace(state, text=text, hdp=hdp, tree=columns.next_tree(tree, hdp, len(state.hdp.events_)))
    kept = 0.5 ** (window.documents.weights.sum() / job.half_life) if job.half_life else 1.0
    earlier = state.meaning.rows(tree.leaves).aged(len(text.vocabulary), learned.evicted, max(kept, 1e-6))
    earlier = steering.with_seeds_recounted(earlier, state, text, job)
    with blas.one_thread():
        scene = scene_of(earlier.joined(window), text, hdp, job.threads)
        meaning, tree = learning.update(scene, state.meaning, tree, job.plan)
    after = replace(state, text=text, hdp=hdp, tree=tree, meaning=meaning)
    return after.relabelled(None if meaning.reviewed == now else state.tree, job.text.tokenizer, job.threads)


def _next_window(state: Fitted, batch: Batch, job: Job, update: int) -> Window:
    if batch.texts is not None:
        reader = state.reader(job.text.tokenizer, job.threads.count)
        reader = replace(reader, text=batch.learned.preparation, decisions=())
        return windows.of_texts(reader, batch, drawing.draw(batch.texts), update)
    if state.encoder.dimensions:
        raise InputError("This model learned from the meaning of texts, so it needs texts, not counts.")
    return windows.of_rows(batch.rows(), update)


def limits(state: Fitted, job: Job) -> list[str]:
    """What held the topics back."""
    if state.meaning is None:
        return state.hdp.notes_
    return list(checks.notes(len(state.tree.ids), state.tree.sizes.sum(), checks.options(job.hdp)))


def _are_long(counted: Counted, job: Job) -> bool:
    lengths = np.asarray(counted.matrix.sum(axis=1)).ravel()
    return bool(lengths.any() and np.median(lengths[lengths > 0]) > LONG * (job.text.passage_words or np.inf))


def _encoder(batch: Batch, draw: Draw, job: Job) -> tuple[Encoder, str]:
    if batch.vectors and not choice.function_of(job.encoder):
        return Encoder("vectors", batch.vectors.values.shape[1]), ""
    lengths = [text.count(" ") + 1 if isinstance(text, str) else len(text) for text in draw.texts]
    words = np.clip(lengths, choice.LEAST_WORDS, choice.READ_WORDS).sum() * draw.scale
    rules = batch.learned.preparation.rules
    return choose(job.encoder, rules.english if rules.languages else 1.0, words)
