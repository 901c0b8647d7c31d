"""All that a `TopicModel` has learned, as one value: a failed change leaves it, and threads see no half."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix, vstack
from scipy.special import entr

from hdptopics.blocks.documents import Documents
from hdptopics.core import blas
from hdptopics.core.threads import Threads
from hdptopics.encoders import NONE, Encoder
from hdptopics.findings.methods import HandEdit
from hdptopics.findings.topics import Topics
from hdptopics.meaning import labels
from hdptopics.meaning.placing import Places
from hdptopics.meaning.scene import Scene, in_blocks
from hdptopics.meaning.subtopics import Meaning, topics_of
from hdptopics.meaning.window import Window
from hdptopics.models.hdp import HDP
from hdptopics.models.topic_model import columns
from hdptopics.models.topic_model.codebook import Category
from hdptopics.models.topic_model.reading import Known, Reader
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Tokenizer
from hdptopics.tree import Placement, Tree

ONE_TOPIC = 0.85  #: the mean of texts' largest shares
PROSE_GAIN = 2.0  #: nats a word, which topics seldom gain on ordinary prose
TRUST_ROWS = 500
SUPPORTED = 0.6  #: the share of its neighbours that leaves a row's confidence whole


@dataclass(frozen=True)
class Fitted:
    text: Preparation
    hdp: HDP
    tree: Tree
    encoder: Encoder = NONE
    meaning: Meaning | None = None  #: without it, the subtopics are the `HDP`'s topics (see `columns`)
    phrases: Mapping[int, str] = field(default_factory=dict)  #: automatic labels, by topic
    categories: Mapping[int, Category] = field(default_factory=dict)
    edits: tuple[HandEdit, ...] = ()

    def reader(self, tokenizer: Tokenizer | None, threads: int) -> Reader:
        """It knows the window's vectors, and what the user has said of its texts."""
        reader = Reader(self.text, tokenizer, self.encoder, threads=threads)
        if self.meaning is None or self.meaning.window is None:
            return reader
        rows, taught = self.meaning.window.documents, self.meaning.window.taught
        decisions = Known(rows.keys[taught], rows.decisions[taught])
        return replace(reader, vectors=(Known(rows.keys, rows.vectors),), decisions=(decisions,))

    def place(self, documents: Documents, n_threads: int) -> Placement:
        hdp = on_threads(self.hdp, n_threads)
        if self.meaning is None:
            return columns.place(hdp, documents)
        space, shares = self.meaning.space, hdp.transform(documents.counts)
        with blas.one_thread(), Threads(n_threads) as threads:
            places = self._places
            parts = in_blocks(
                documents,
                shares,
                lambda *rows: places.place(space.points(*rows), rows[0].status == "ok"),
                threads,
            )
        placed, familiarity = zip(*parts, strict=True)
        support = np.ones(len(documents), np.float32)
        self._support.fill(documents.keys, support)
        return Placement(vstack(placed, format="csr"), np.concatenate(familiarity) * support)

    @blas.one_thread()
    def relabelled(self, before: Tree | None, tokenizer: Tokenizer | None, threads: Threads) -> Self:
        """With new automatic labels for the topics that have been in an event since `before`, or for all."""
        if (meaning := self.meaning) is None:
            return self

        def embed(phrases: list) -> np.ndarray:
            documents = Documents.of(*self.text.count(phrases, tokenizer))
            documents = replace(documents, vectors=self.encoder.sketch(phrases, threads))
            return meaning.space.points(
                documents, on_threads(self.hdp, threads.count).transform(documents.counts)
            )

        events = self.tree.events[len(before.events) :] if before else ()
        changed = {
            topic for event in events for topic in (event.topic, *event.parents) if event.kind != "born"
        }
        kept = {topic: label for topic, label in self.phrases.items() if before and topic not in changed}
        wanted = set(self.tree.ids.tolist()) - kept.keys()
        return replace(
            self, phrases=kept | labels.choose(meaning.shareable, self.tree, wanted, embed, kept.values())
        )

    @cached_property
    def word_counts(self) -> csr_array:
        """Subtopics x words."""
        return self.meaning.subtopics.words if self.meaning else columns.word_counts(self.hdp)

    @cached_property
    def components(self) -> np.ndarray:
        components = (self.tree.members @ self.word_counts).toarray() + np.float64(self.hdp.topic_word_prior_)
        components.flags.writeable = False
        return components

    @cached_property
    def topics(self) -> Topics:
        tree, sizes = self.tree, self.tree.members @ self.word_counts.sum(axis=1)
        words = self.text.vocabulary.words
        return Topics(self.components, tree.ids, sizes, words, tree.names, self.phrases, tree.themes())

    @cached_property
    def _support(self) -> Known:
        """A text in the window has drawn its subtopic toward itself, so its neighbours have a say too."""
        if self.meaning is None or (window := self.meaning.window) is None:
            return Known(np.zeros(0, np.uint64), np.zeros(0))
        return Known(
            window.documents.keys, np.minimum(window.support(topics_of(window, self.tree)) / SUPPORTED, 1)
        )

    @cached_property
    def _places(self) -> Places:
        assert self.meaning
        return Places.of(self.meaning.subtopics.means, self.tree.leaves, self.meaning.anchors)


def scene_of(window: Window, text: Preparation, hdp: HDP, threads: Threads) -> Scene:
    hdp, counts = on_threads(hdp, threads.count), window.documents.counts
    shares = hdp.transform(counts)
    return Scene.of(window, shares, text.vocabulary.keys, _trust(hdp, counts, shares), threads)


def _trust(hdp: HDP, counts: csr_matrix, shares: np.ndarray) -> float:
    """From 0 to 1: how decisive the `HDP` is, as with jargon and codes that an encoder does not know.

    It must give texts one topic each, and predict their words far better than their frequencies do.
    """
    if shares.max(axis=1).mean() < ONE_TOPIC or not counts[:TRUST_ROWS].nnz:
        return 0.0
    gain = hdp.score(counts[:TRUST_ROWS]) + entr(np.asarray(counts.sum(axis=0)) / counts.sum()).sum()
    return float(np.clip(gain - PROSE_GAIN, 0, 1))


def on_threads(hdp: HDP, n_threads: int) -> HDP:
    """The same topics, in an estimator that can be changed freely."""
    hdp = copy(hdp)
    hdp.n_jobs = n_threads
    return hdp
