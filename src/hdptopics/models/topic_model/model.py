"""`TopicModel`: text preparation, a growing vocabulary and an `HDP`, as one estimator."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import repeat
from threading import RLock
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from hdptopics.blocks import Blocks
from hdptopics.blocks.documents import Documents
from hdptopics.core import storage
from hdptopics.core.machine import n_threads
from hdptopics.errors import InputError
from hdptopics.models.hdp import HDP, checks
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import columns, saving
from hdptopics.models.topic_model.findings import TopicFindings
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.text import marks, matrices
from hdptopics.text.corpus import text_blocks
from hdptopics.text.preparation import Counted, Learned, Preparation, why_empty
from hdptopics.text.settings import TextSettings, checked
from hdptopics.text.tokens import Document, Tokenizer
from hdptopics.tree import Placement, Tree

Texts = Iterable[Any]
_LOCKS: WeakKeyDictionary["TopicModel", RLock] = WeakKeyDictionary()  # outside, so that models pickle


class _Batch(NamedTuple):
    """What was last learned from. It is in no file and no pickle."""

    rows: Callable[[], Iterator[Counted]]
    texts: Any  # blocks of documents, or None for counts


class TopicModel(TransformerMixin, BaseEstimator, TopicFindings):
    """Find the topics in texts without being told how many, and keep learning.

    >>> model = TopicModel().fit(texts)  # doctest: +SKIP
    >>> model.topics()  # doctest: +SKIP

    Texts are any iterable of strings or of token lists, which is read once, or a Dask bag or series.

    Parameters
    ----------
    language : whose stop words to drop: "fr", "French", "en,fr" or "none". By default it is detected.
    stop_words : more words to drop.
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
    _text = Preparation()
    _last: _Batch | None = None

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

    def fit(self, texts: Texts, y: None = None, *, checkpoint: FilePath | None = None) -> Self:
        """Learn from scratch. With `checkpoint`, a fit that was interrupted resumes from that file."""
        with self._changing() as settings:
            blocks = self._read(texts)
            learned = Preparation().learn(blocks, settings)
            if learned.training is None:
                raise InputError(why_empty(learned))
            return self._fit(learned, blocks, checkpoint)

    def partial_fit(self, texts: Texts, y: None = None) -> Self:
        """Learn from more texts. Topics keep their ids, and new words get a column once they recur."""
        with self._changing() as settings:
            blocks = self._read(texts)
            return self._update(self._text.learn(blocks, settings), blocks)

    def fit_counts(self, X: Any, words: Iterable[str], *, checkpoint: FilePath | None = None) -> Self:
        """`fit`, on counts as `HDP` takes them and the word of each column."""
        with self._changing() as settings:
            return self._fit(matrices.learn(Preparation(), X, words, settings.stop_words), None, checkpoint)

    def partial_fit_counts(self, X: Any, words: Iterable[str]) -> Self:
        """`partial_fit`, on counts and the word of each column. The words need not be those seen before."""
        with self._changing() as settings:
            return self._update(matrices.learn(self._text, X, words, settings.stop_words), None)

    def _fit(self, learned: Learned, texts: Any, checkpoint: FilePath | None) -> Self:
        hdp = HDP(**self._hdp_parameters()).fit(learned.training, checkpoint=checkpoint)
        tree = columns.first_tree(hdp)
        return self._keep(
            learned,
            Fitted(learned.preparation, hdp, tree.regrouped(self.n_topics) if self.n_topics else tree),
            texts,
        )

    def _update(self, learned: Learned, texts: Any) -> Self:
        state = self._state
        if learned.training is not None:
            hdp = (deepcopy(state.hdp) if state else HDP()).set_params(**self._hdp_parameters())
            if len(learned.evicted):
                hdp.forget_words(learned.evicted)
            hdp.partial_fit(learned.training)
            if state:
                tree = replace(state.tree, lineage=state.tree.lineage._replace(update=hdp.n_updates_))
                state = replace(state, hdp=hdp, tree=columns.next_tree(tree, hdp, len(state.hdp.events_)))
            else:
                state = Fitted(learned.preparation, hdp, columns.first_tree(hdp))
        return self._keep(learned, state and replace(state, text=learned.preparation), texts)

    def _keep(self, learned: Learned, state: Fitted | None, texts: Any) -> Self:
        self._state, self._text, self._last = state, learned.preparation, _Batch(learned.rows, texts)
        self.evicted_ = learned.evicted
        self.notes_ = learned.notes + (
            list(state.hdp.notes_) if state and learned.training is not None else []
        )
        return self

    # scikit-learn wraps these two for `set_output`, and names their texts X.
    def transform(self, X: Texts) -> Any:
        """Texts x topics: shares that sum to 1, in the order of `topic_ids_`."""
        return self._shares(X)

    def fit_transform(self, X: Texts, y: None = None) -> Any:
        """`fit`, then the shares of the same texts, which are read only once."""
        return self._shares(self.fit(X)._batch().texts)

    def _shares(self, texts: Texts) -> Any:
        state = self._fitted()
        return self._read(texts).rows(partial(_shares, state, self.tokenizer), len(state.tree.ids))

    def documents(self, texts: Texts, vectors: np.ndarray | None = None) -> Documents:
        return Documents.of(*self.counts(texts))

    def aligned_documents(self, X: Any, words: Iterable[str]) -> Documents:
        return Documents.of(*self.align_counts(X, words))

    def last_documents(self) -> Iterator[Documents]:
        return (Documents.of(*counted) for counted in self._batch().rows())

    def place(self, documents: Documents) -> Placement:
        return self._fitted().place(documents)

    def _documents(self, texts: Texts | None) -> Iterator[tuple[Documents, Any]]:
        return ((Documents.of(*counted), block) for counted, block in self._counted(texts))

    def score(self, texts: Texts, y: None = None) -> float:
        """Held-out log-likelihood per word; higher is better."""
        return float(self.hdp_.score(self._matrix(self._text, texts)))

    def perplexity(self, texts: Texts) -> float:
        return float(np.exp(-self.score(texts)))

    def counts(self, texts: Texts) -> Counted:
        """The texts as counts of `words_`, and for each "ok" or why nothing was counted."""
        return matrices.joined(counted for counted, _ in self._counted(texts))

    def align_counts(self, X: Any, words: Iterable[str]) -> Counted:
        """Counts of `words` as counts of `words_`."""
        return matrices.align(self._fitted().text.vocabulary, X, words)

    def last_counts(self) -> Iterator[Counted]:
        """The counts of the rows last learned from, in blocks, with no second tokenising."""
        return self._batch().rows()

    def marks(self, text: str) -> list[tuple[int, int, int]]:
        """(start, end, column) of each counted word or phrase in a text."""
        return marks.find(self._fitted().text, text, self.tokenizer)

    def label(self, topic: int, name: str | None) -> None:
        """Name a topic, or with None give it back its automatic label."""
        self._edit(self.tree_.named(topic, name))

    def merge(self, a: int, b: int, *more: int) -> int:
        """Make topics one, and return its id. It keeps its own label, or else takes another's."""
        self._edit(self.tree_.merged([a, b, *more]))
        return self.resolve(a)

    def regroup(self, n_topics: int) -> Self:
        self._edit(self.tree_.regrouped(n_topics))
        return self

    def split(self, topic: int, texts: Texts | None = None, *, rows: Any = None) -> int:
        """Divide a topic in two, by `texts` or else by the recent documents, and return the new id."""
        with self._changing():
            state, topic = self._fitted(), self.resolve(topic)
            tree, hdp = state.tree, deepcopy(state.hdp)
            if (tree.homes == topic).sum() == 1:
                counts = None if texts is None else self._matrix(self._text, texts)
                counts = counts if rows is None else [documents.counts for documents in rows]
                tree = columns.divided(tree, topic, hdp, counts)
            self._state = replace(state, hdp=hdp, tree=tree.split(topic))
            return tree.lineage.next_id

    def _edit(self, tree: Tree) -> None:
        self._state = replace(self._fitted(), tree=tree)

    def resolve(self, topic: int) -> int:
        """The live id that an id now stands for."""
        return self.tree_.resolve(topic)

    hdp_ = property(lambda self: self._fitted().hdp)
    tree_ = property(lambda self: self._fitted().tree)
    topics_ = property(lambda self: self._fitted().topics)
    edits_ = property(lambda self: self._fitted().edits)
    n_updates_ = property(lambda self: self.tree_.lineage.update)
    encoder_ = encoder_description_ = property(lambda self: "none")
    words_ = property(lambda self: self._fitted().text.vocabulary.words)
    language_ = property(lambda self: ",".join(self._fitted().text.rules.languages) or None)
    filler_ = property(lambda self: sorted(self._fitted().text.rules.filler))
    topic_ids_ = property(lambda self: self.tree_.ids.copy())
    n_components_ = property(lambda self: len(self.tree_.ids))
    components_ = property(lambda self: self._fitted().components)
    events_ = property(lambda self: list(self.tree_.events))
    history_ = property(lambda self: self.hdp_.history_)

    @property
    def labels_(self) -> dict[int, str]:
        return dict(self.tree_.names)

    def save(self, path: FilePath) -> None:
        """Write topics, labels and text preparation, and nothing about single documents."""
        self._write(path, recent=False)

    def checkpoint(self, path: FilePath) -> None:
        """`save`, with the recent documents' counts and rare words too, so that learning resumes exactly."""
        self._write(path, recent=True)

    def _write(self, path: FilePath, recent: bool) -> None:
        saved = saving.Saved(self.get_params(), self._fitted(), self.notes_)
        storage.write(path, "TopicModel", *saving.export(saved, recent))

    @classmethod
    def _restore(
        cls, arrays: saving.Arrays, meta: saving.Meta, version: int, tokenizer: Tokenizer | None
    ) -> Self:
        saved = saving.restore(arrays, meta, version, tokenizer)
        model = cls(**saved.parameters)
        model._state, model._text = saved.state, saved.state.text
        model.notes_, model.evicted_ = saved.notes, np.zeros(0, int)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_last": None}

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        return np.array([f"topic_{topic}" for topic in self.topic_ids_], object)

    def _fitted(self) -> Fitted:
        state = self._state
        if state is None:
            raise NotFittedError(
                "This TopicModel has no topics yet. Call fit, or partial_fit until words recur."
            )
        return state

    def _holds_rows(self) -> bool:
        return self._last is not None

    def _batch(self) -> _Batch:
        if self._last is None:
            raise InputError("This model does not hold the texts that it learned from. Pass them as `texts`.")
        return self._last

    def _counted(self, texts: Texts | None) -> Iterator[tuple[Counted, Any]]:
        if texts is None:
            rows, blocks = self._batch()
            return zip(rows(), repeat(None) if blocks is None else blocks, strict=False)
        text = self._fitted().text
        return ((text.count(block, self.tokenizer), block) for block in self._read(texts))

    def _matrix(self, text: Preparation, texts: Texts) -> Any:
        return self._read(texts).map(partial(text.matrix, tokenizer=self.tokenizer)).matrix()

    def _read(self, texts: Any) -> Blocks[list[Document]]:
        return text_blocks(texts, n_threads(self.n_jobs))

    def _hdp_parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in HDP().get_params()}

    @contextmanager
    def _changing(self) -> Iterator[TextSettings]:
        """Changes take turns, so that none is lost. Parameters are checked before any text is read."""
        checks.options(self._hdp_parameters())
        with _LOCKS.setdefault(self, RLock()):
            yield checked(vars(self))


def _shares(state: Fitted, tokenizer: Tokenizer | None, texts: list[Document]) -> np.ndarray:
    coded = state.tree.code(state.place(Documents.of(*state.text.count(texts, tokenizer))))
    shares = np.where(coded.topic[:, None] < 0, state.tree.sizes, coded.shares).astype(np.float64)
    return shares / shares.sum(axis=1, keepdims=True)
