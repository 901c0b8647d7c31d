"""`TopicModel`: from texts to topics, as one estimator. Its methods hand over to the modules beside it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from hdptopics.blocks import Blocks
from hdptopics.blocks.documents import Documents
from hdptopics.core import storage
from hdptopics.core.machine import n_threads
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.findings import Findings, columns
from hdptopics.findings.methods import HandEdit
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import learning, saving, steering, using
from hdptopics.models.topic_model.codebook import codebook_table, read_codebook
from hdptopics.models.topic_model.findings import TopicFindings
from hdptopics.models.topic_model.fitted import Fitted, on_threads
from hdptopics.models.topic_model.job import Job, check_count
from hdptopics.models.topic_model.learning import Batch
from hdptopics.models.topic_model.progress import shown
from hdptopics.models.topic_model.reading import Callback, Reader
from hdptopics.text import marks, matrices
from hdptopics.text.corpus import text_blocks
from hdptopics.text.preparation import Counted, Preparation, why_empty
from hdptopics.text.tokens import Document, Tokenizer
from hdptopics.tree import Placement

if TYPE_CHECKING:
    from pandas import DataFrame

Texts = Iterable[Any]
Rows = Iterable[Documents] | None
_LOCKS: WeakKeyDictionary["TopicModel", RLock] = WeakKeyDictionary()  # outside, so that models pickle


class TopicModel(TransformerMixin, BaseEstimator, TopicFindings):
    """Find the topics in texts without being told how many, and keep learning.

    >>> model = TopicModel().fit(texts)  # doctest: +SKIP
    >>> model.topics()  # doctest: +SKIP

    Texts are any iterable of strings or of token lists, which is read once, or a Dask bag or series.

    Parameters
    ----------
    encoder : what gives texts their meaning: "auto", "best", "fast", "none", a model's name or folder, a
        function from texts to vectors, an object with a method `encode`, or the vectors of the texts in `fit`.
    n_topics : exactly this many topics. By default the texts decide.
    codebook : your own categories: a DataFrame with `name`, and any of `description`, `words` and `example`.
    language : whose stop words to drop: "fr", "French", "en,fr" or "none". By default it is detected.
    stop_words, keep_words : more words to drop, and words never to drop.
    tokenizer : a function from a text to its words, in place of the built-in cleaning and splitting.
    stem : count the forms of a word together, shown as the commonest.
    phrases : count common phrases, such as "new york", as one word.
    boilerplate : drop signatures and other repeated wording, and words that turn up whatever the subject.
    min_documents : how many documents a word needs. By default 2, and more in large corpora.
    max_words : the size of the vocabulary. When it is full, a new word replaces a rarer one.
    passage_words : longer texts are learned from as passages of about this many counted words, unless None.

    The other parameters are those of `HDP`.
    """

    _state: Fitted | None = None
    _early = Preparation()  # of a stream that has no topics yet
    _last: using.LastBatch | None = None

    def __init__(
        self,
        *,
        encoder: Any = "auto",
        n_topics: int | None = None,
        codebook: Any = None,
        language: str | None = None,
        stop_words: Iterable[str] | None = None,
        keep_words: Iterable[str] | None = None,
        tokenizer: Tokenizer | None = None,
        stem: bool = False,
        phrases: bool = True,
        boilerplate: bool = True,
        min_documents: int | None = None,
        max_words: int = 50_000,
        passage_words: int | None = 500,
        method: str = "predictive",
        resolution: float = 1.0,
        initial_topics: int = 1,
        max_topics: int = 500,
        moves: bool = True,
        batch_size: int | None = None,
        half_life: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.encoder = encoder
        self.n_topics = n_topics
        self.codebook = codebook
        self.language = language
        self.stop_words = stop_words
        self.keep_words = keep_words
        self.tokenizer = tokenizer
        self.stem = stem
        self.phrases = phrases
        self.boilerplate = boilerplate
        self.min_documents = min_documents
        self.max_words = max_words
        self.passage_words = passage_words
        self.method = method
        self.resolution = resolution
        self.initial_topics = initial_topics
        self.max_topics = max_topics
        self.moves = moves
        self.batch_size = batch_size
        self.half_life = half_life
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self, texts: Texts, y: None = None, *, sample_weight: Any = None, vectors: Any = None,
        checkpoint: FilePath | None = None, callback: Callback | None = None,
    ) -> Self:  # fmt: skip
        """Learn from scratch. With `checkpoint`, a fit that was interrupted resumes from that file."""
        with self._changing(None) as job, shown(self.verbose, callback) as progress:
            blocks = self._read(texts)
            learned = Preparation().learn(blocks, job.text)
            if learned.training is None:
                raise InputError(why_empty(learned))
            given = using.ready(blocks, job.vectors if vectors is None else vectors)
            return self._learn(None, Batch(learned, blocks, given, progress), job, sample_weight, checkpoint)

    def partial_fit(
        self, texts: Texts, y: None = None, *, sample_weight: Any = None, vectors: Any = None,
        callback: Callback | None = None,
    ) -> Self:  # fmt: skip
        """Learn from more texts. Topics keep their ids, and new words get a column once they recur."""
        with self._changing(self._state) as job, shown(self.verbose, callback) as progress:
            blocks = self._read(texts)
            given = using.ready(blocks, job.vectors if vectors is None and not self._state else vectors)
            batch = Batch(self._text.learn(blocks, job.text), blocks, given, progress)
            return self._learn(self._state, batch, job, sample_weight)

    def fit_counts(
        self, X: Any, words: Iterable[str], *, sample_weight: Any = None, checkpoint: FilePath | None = None
    ) -> Self:
        """`fit`, on counts as `HDP` takes them and the word of each column."""
        with self._changing(None) as job:
            batch = Batch(matrices.learn(Preparation(), X, words, job.text.stop_words))
            return self._learn(None, batch, job, sample_weight, checkpoint)

    def partial_fit_counts(self, X: Any, words: Iterable[str], *, sample_weight: Any = None) -> Self:
        """`partial_fit`, on counts and the word of each column. The words need not be those seen before."""
        with self._changing(self._state) as job:
            batch = Batch(matrices.learn(self._text, X, words, job.text.stop_words))
            return self._learn(self._state, batch, job, sample_weight)

    def refitted(self, documents: Documents, seed: int) -> Self:
        """Another model with these settings, which has learned afresh from rows that this one prepared."""
        state, other = self._fitted(), copy(self).set_params(random_state=seed, verbose=False)
        with other._changing(None) as job:
            other._state = learning.again(state, documents, job)
        return other

    def _learn(
        self, state: Fitted | None, batch: Batch, job: Job, weights: Any, checkpoint: FilePath | None = None
    ) -> Self:
        learned, notes = batch.learned, list[str]()
        if weights is not None:
            weights, n_rows = columns.weights(weights), sum(len(counted.status) for counted in learned.rows())
            if len(weights) != n_rows:
                raise InputError(
                    f"There are {n_rows:,} texts but {len(weights):,} weights. Give one for each."
                )
        if state:
            state = learning.update(state, batch, job)
        elif learned.training is not None:
            state, notes = learning.fit(batch, job, checkpoint)
        if state and learned.training is not None:
            notes += learning.limits(state, job)
        self._state, self._early = state, Preparation() if state else learned.preparation
        self._last = state and using.LastBatch(batch, self._reader(), weights)
        self.evicted_, self.notes_ = learned.evicted, learned.notes + notes
        return self

    # scikit-learn wraps these two for `set_output`, and names their texts X.
    def transform(self, X: Texts, vectors: Any = None) -> Any:
        """Texts x topics: shares that sum to 1, in the order of `topic_ids_`."""
        return using.shares(*self._reading(X, vectors))

    def fit_transform(self, X: Texts, y: None = None, **keywords: Any) -> Any:
        """`fit`, then the shares of the same texts, which are read only once."""
        blocks = self._read(X)
        return using.shares(*self.fit(blocks, **keywords)._reading(blocks, None))

    def predict(self, texts: Texts, vectors: Any = None) -> np.ndarray:
        """Each text's topic id, or -1 if it has nothing to go by."""
        return self.code(texts, vectors)["topic"].to_numpy()

    def code(self, texts: Texts, vectors: Any = None) -> "DataFrame":
        """A row for each text: topic, label, subtopic, confidence, unsure and status."""
        return using.table(*self._reading(texts, vectors))

    def score(self, texts: Texts, y: None = None) -> float:
        """Held-out log-likelihood per word, under `hdp_`; higher is better."""
        return float(self.hdp_.score(self._matrix(texts)))

    def perplexity(self, texts: Texts) -> float:
        return float(np.exp(-self.score(texts)))

    def counts(self, texts: Texts) -> Counted:
        """The texts as counts of `words_`, and for each "ok" or why nothing was counted."""
        return matrices.joined(
            self._read(texts).each(partial(self._fitted().text.count, tokenizer=self.tokenizer))
        )

    def align_counts(self, X: Any, words: Iterable[str]) -> Counted:
        """Counts of `words` as counts of `words_`."""
        return matrices.align(self._fitted().text.vocabulary, X, words)

    def last_counts(self) -> Iterator[Counted]:
        """The counts of the rows last learned from, in blocks, with no second tokenising."""
        return self._batch().batch.learned.rows()

    def marks(self, text: str) -> list[tuple[int, int, int]]:
        """(start, end, column) of each counted word or phrase in a text."""
        return marks.find(self._fitted().text, text, self.tokenizer)

    def documents(self, texts: Texts, vectors: np.ndarray | None = None) -> Documents:
        """The texts, tokenised and encoded. `vectors` are those that this gave them before."""
        reader, blocks = self._reader(), list(self._read(texts))
        if vectors is None:
            return Documents.joined(list(map(reader.documents, blocks)))
        return reader.documents([text for block in blocks for text in block], vectors=vectors)

    def aligned_documents(self, X: Any, words: Iterable[str]) -> Documents:
        return Documents.of(*self.align_counts(X, words))

    def last_documents(self) -> Iterator[Documents]:
        """The rows last learned from, in blocks."""
        return (documents for documents, _ in self._batch())

    def place(self, documents: Documents) -> Placement:
        """Rows' shares of the subtopics, from which `tree_.code` gives their topics."""
        return self._fitted().place(documents, n_threads(self.n_jobs))

    def nearness(self, query: str, vectors: np.ndarray) -> np.ndarray:
        """The cosine of a query with each of the vectors of some `documents`."""
        return using.nearness(self._reader(), query, vectors)

    def label(self, topic: int, name: str | None) -> None:
        """Name a topic, or with None give it back its automatic label."""
        with _LOCKS.setdefault(self, RLock()):
            self._state = replace(self._fitted(), tree=self.tree_.named(topic, name))

    def merge(self, a: int, b: int, *more: int) -> int:
        """Make topics one, and return its id. It keeps its own label, or else takes another's."""
        with self._changing(self._fitted()) as job:
            state, topics = self._fitted(), tuple(map(self.resolve, (a, b, *more)))
            self._edit(replace(state, tree=state.tree.merged([a, b, *more])), job, HandEdit("merge", topics))
            return self.resolve(a)

    def split(self, topic: int, texts: Texts | None = None, *, rows: Rows = None) -> int:
        """Divide a topic in two, and return the new id. A model of counts or long texts may need `texts`."""
        with self._changing(self._fitted()) as job:
            state = self._fitted()
            counts = None if texts is None else self._matrix(texts)
            counts = counts if rows is None or state.meaning else [documents.counts for documents in rows]
            self._edit(
                steering.split(state, topic, counts, job), job, HandEdit("split", (self.resolve(topic),))
            )
            return state.tree.lineage.next_id

    def regroup(self, n_topics: int) -> Self:
        """Make exactly this many topics of the subtopics. Your names and merges are kept."""
        with self._changing(self._fitted()) as job:
            check_count(n_topics, job.plan.max_topics)
            self._edit(
                steering.regroup(self._fitted(), n_topics, job), job, HandEdit("regroup", (int(n_topics),))
            )
            return self

    def add_codebook(self, codebook: Any, *, rows: Rows = None) -> Self:
        """Add categories of your own. They take the rows that fit them."""
        with self._changing(self._fitted()) as job:
            self._edit(steering.add_codebook(self._teachable(rows, job), read_codebook(codebook), job), job)
            return self

    def correct(
        self, texts: Texts | Documents, topics: Sequence[int | str], *, rows: Rows = None
    ) -> np.ndarray:
        """Give texts their topics for good, by id or by name, and return the ids. Similar texts follow."""
        with self._changing(self._fitted()) as job:
            documents = texts if isinstance(texts, Documents) else self.documents(texts)
            state, ids = steering.correct(self._teachable(rows, job), documents, list(topics), job)
            self._edit(state, job)
            return ids

    def resolve(self, topic: int) -> int:
        """The live id that an id now stands for."""
        return self.tree_.resolve(topic)

    def _teachable(self, rows: Rows, job: Job) -> Fitted:
        return steering.with_rows(
            self._fitted(), self.last_documents() if rows is None and self._last else rows, job
        )

    def _edit(self, state: Fitted, job: Job, *edits: HandEdit) -> None:
        state = replace(state, edits=(*state.edits, *edits))
        self._state = state.relabelled(self.tree_, self.tokenizer, job.threads)

    def subtopics(self) -> "DataFrame":
        """A row for each subtopic: id, topic, share and words."""
        return using.subtopics(self._fitted())

    def export_codebook(self, texts: Texts | None = None) -> "DataFrame":
        """The topics as a codebook, with their most typical `texts` as examples."""
        return self.codebook_from(self.findings(texts))

    def codebook_from(self, findings: Findings) -> "DataFrame":
        """The same, with the examples of rows that were summarised elsewhere."""
        return codebook_table(findings, self._fitted().categories)

    hdp_ = property(lambda self: on_threads(self._fitted().hdp, n_threads(self.n_jobs)))
    tree_ = property(lambda self: self._fitted().tree)
    topics_ = property(lambda self: self._fitted().topics)
    edits_ = property(lambda self: self._fitted().edits)
    encoder_ = property(lambda self: self._fitted().encoder.name)
    encoder_description_ = property(lambda self: self._fitted().encoder.description)
    words_ = property(lambda self: self._fitted().text.vocabulary.words)
    language_ = property(lambda self: ",".join(self._fitted().text.rules.languages) or None)
    filler_ = property(lambda self: sorted(self._fitted().text.rules.filler))
    topic_ids_ = property(lambda self: self.tree_.ids.copy())
    n_components_ = property(lambda self: len(self.tree_.ids))
    components_ = property(lambda self: self._fitted().components)
    events_ = property(lambda self: list(self.tree_.events))
    n_updates_ = property(lambda self: self.tree_.lineage.update)
    history_ = property(lambda self: self.hdp_.history_)
    _text = property(lambda self: self._state.text if self._state else self._early)

    @property
    def labels_(self) -> dict[int, str]:
        """Your labels, by id."""
        return dict(self.tree_.names)

    def save(self, path: FilePath) -> None:
        """Write topics, labels and text preparation, and nothing about single documents."""
        self._write(path, recent=False)

    def checkpoint(self, path: FilePath) -> None:
        """`save`, with a sample's counts and vectors and the rare words too, so that learning resumes exactly."""
        self._write(path, recent=True)

    def _write(self, path: FilePath, recent: bool) -> None:
        saved = saving.Saved(self.get_params(deep=False), self._fitted(), self.notes_)
        storage.write(path, "TopicModel", *saving.export(saved, recent))

    @classmethod
    def _restore(
        cls,
        arrays: saving.Arrays,
        meta: saving.Meta,
        version: int,
        tokenizer: Tokenizer | None,
        encoder: Any = None,
    ) -> Self:
        saved = saving.restore(arrays, meta, version, tokenizer, encoder)
        model = cls(**saved.parameters)
        model._state, model.notes_, model.evicted_ = saved.state, saved.notes, np.zeros(0, int)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_last": None}

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        return np.array([f"topic_{topic}" for topic in self.topic_ids_], object)

    def _fitted(self) -> Fitted:
        if (state := self._state) is None:
            raise NotFittedError(
                "This TopicModel has no topics yet. Call fit, or partial_fit until words recur."
            )
        return state

    def _holds_rows(self) -> bool:
        return self._last is not None

    def _batch(self) -> using.LastBatch:
        if self._last is None:
            raise InputError("This model does not hold the texts that it learned from. Pass them as `texts`.")
        return self._last

    def _documents(self, texts: Texts | None) -> Iterator[tuple[Documents, Any]]:
        reader = self._reader()
        if texts is None:
            return ((reader.decided(documents), block) for documents, block in self._batch())
        return ((reader.documents(block), block) for block in self._read(texts))

    def _reader(self, state: Fitted | None = None) -> Reader:
        return (state or self._fitted()).reader(self.tokenizer, n_threads(self.n_jobs))

    def _reading(self, texts: Texts, vectors: Any) -> tuple[Fitted, Reader, Blocks[list[Document]]]:
        state, blocks = self._fitted(), self._read(texts)
        given = using.ready(blocks, vectors) or (self._last and self._last.batch.vectors)
        return state, self._reader(state).given(given), blocks

    def _matrix(self, texts: Texts) -> Any:
        return self._read(texts).map(partial(self._fitted().text.matrix, tokenizer=self.tokenizer)).matrix()

    def _read(self, texts: Any) -> Blocks[list[Document]]:
        return text_blocks(texts, n_threads(self.n_jobs))

    @contextmanager
    def _changing(self, state: Fitted | None) -> Iterator[Job]:
        """Changes take turns, so that none is lost. Parameters are checked before any text is read."""
        with _LOCKS.setdefault(self, RLock()), Threads(n_threads(self.n_jobs)) as threads:
            yield Job.of(vars(self), state, threads)
