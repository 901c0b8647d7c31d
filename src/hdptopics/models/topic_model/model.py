"""`TopicModel`: text preparation, a growing vocabulary and an `HDP`, as one estimator."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from itertools import repeat
from threading import RLock
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from hdptopics.blocks import Blocks
from hdptopics.core import storage
from hdptopics.core.machine import n_threads
from hdptopics.errors import InputError
from hdptopics.models.hdp import HDP, checks
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import saving
from hdptopics.models.topic_model.findings import TopicFindings
from hdptopics.text import marks, matrices
from hdptopics.text.corpus import text_blocks
from hdptopics.text.preparation import Counted, Learned, Preparation, why_empty
from hdptopics.text.settings import TextSettings, checked
from hdptopics.text.tokens import Document, Tokenizer

Texts = Iterable[Any]
_LOCKS: WeakKeyDictionary["TopicModel", RLock] = WeakKeyDictionary()  # outside, so that models pickle


class _State(NamedTuple):
    """Replaced whole when learning succeeds, so a failure changes nothing and threads see one version."""

    text: Preparation = Preparation()
    hdp: Any = None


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

    _state = _State()
    _last: _Batch | None = None
    _labels: Mapping[int, str] = {}  # by the id that was labelled, which may since have been merged away

    def __init__(
        self,
        *,
        language: str | None = None,
        stop_words: Iterable[str] | None = None,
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
        self.language = language
        self.stop_words = stop_words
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
            return self._update(self._state.text.learn(blocks, settings), blocks)

    def fit_counts(self, X: Any, words: Iterable[str], *, checkpoint: FilePath | None = None) -> Self:
        """`fit`, on counts as `HDP` takes them and the word of each column."""
        with self._changing() as settings:
            return self._fit(matrices.learn(Preparation(), X, words, settings.stop_words), None, checkpoint)

    def partial_fit_counts(self, X: Any, words: Iterable[str]) -> Self:
        """`partial_fit`, on counts and the word of each column. The words need not be those seen before."""
        with self._changing() as settings:
            return self._update(matrices.learn(self._state.text, X, words, settings.stop_words), None)

    def _fit(self, learned: Learned, texts: Any, checkpoint: FilePath | None) -> Self:
        hdp = HDP(**self._hdp_parameters()).fit(learned.training, checkpoint=checkpoint)
        self._keep(learned, hdp, texts)
        self._labels = {}
        return self

    def _update(self, learned: Learned, texts: Any) -> Self:
        hdp = self._state.hdp
        if learned.training is not None:
            hdp = (deepcopy(hdp) if hdp else HDP()).set_params(**self._hdp_parameters())
            if len(learned.evicted):
                hdp.forget_words(learned.evicted)
            hdp.partial_fit(learned.training)
        self._keep(learned, hdp, texts)
        return self

    def _keep(self, learned: Learned, hdp: Any, texts: Any) -> None:
        self._state, self._last = _State(learned.preparation, hdp), _Batch(learned.rows, texts)
        self.evicted_ = learned.evicted
        self.notes_ = learned.notes + (list(hdp.notes_) if learned.training is not None else [])

    # scikit-learn wraps these two for `set_output`, and names their texts X.
    def transform(self, X: Texts) -> Any:
        """Texts x topics: shares that sum to 1, in the order of `topic_ids_`."""
        return self._shares(X)

    def fit_transform(self, X: Texts, y: None = None) -> Any:
        """`fit`, then the shares of the same texts, which are read only once."""
        return self._shares(self.fit(X)._batch().texts)

    def _shares(self, texts: Texts) -> Any:
        text, hdp = self._fitted()
        return hdp.transform(self._matrix(text, texts))

    def score(self, texts: Texts, y: None = None) -> float:
        """Held-out log-likelihood per word; higher is better."""
        text, hdp = self._fitted()
        return float(hdp.score(self._matrix(text, texts)))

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
        topic, name = self.resolve(topic), "" if name is None else str(name).strip()
        others = {old: label for old, label in self._labels.items() if self.resolve(old) != topic}
        self._labels = others | ({topic: name} if name else {})

    def merge(self, a: int, b: int) -> int:
        """Make two topics one, and return its id. It keeps its own label, or else takes the other's."""
        with self._changing():
            return int(self.hdp_.merge(a, b))

    def split(self, topic: int, texts: Texts | None = None) -> int:
        """Divide a topic in two, by `texts` or else by the recent documents, and return the new id."""
        with self._changing():
            counts = None if texts is None else self._matrix(self._state.text, texts)
            return int(self.hdp_.split(topic, counts))

    def resolve(self, topic: int) -> int:
        """The live id that an id now stands for."""
        return int(self.hdp_.resolve(topic))

    hdp_ = property(lambda self: self._fitted().hdp)
    words_ = property(lambda self: self._fitted().text.vocabulary.words)
    language_ = property(lambda self: ",".join(self._fitted().text.rules.languages) or None)
    filler_ = property(lambda self: sorted(self._fitted().text.rules.filler))
    topic_ids_ = property(lambda self: self.hdp_.topic_ids_)
    n_components_ = property(lambda self: self.hdp_.n_components_)
    components_ = property(lambda self: self.hdp_.components_)
    events_ = property(lambda self: self.hdp_.events_)
    history_ = property(lambda self: self.hdp_.history_)

    @property
    def labels_(self) -> dict[int, str]:
        inherited = {self.resolve(topic): label for topic, label in self._labels.items()}
        return {topic: self._labels.get(topic, label) for topic, label in inherited.items()}

    def save(self, path: FilePath) -> None:
        """Write topics, labels and text preparation, and nothing about single documents."""
        self._write(path, recent=False)

    def checkpoint(self, path: FilePath) -> None:
        """`save`, with the recent documents' counts and rare words too, so that learning resumes exactly."""
        self._write(path, recent=True)

    def _write(self, path: FilePath, recent: bool) -> None:
        saved = saving.Saved(self.get_params(), *self._fitted(), self._labels, self.notes_)
        storage.write(path, "TopicModel", *saving.export(saved, recent))

    @classmethod
    def _restore(
        cls, arrays: saving.Arrays, meta: saving.Meta, version: int, tokenizer: Tokenizer | None
    ) -> Self:
        saved = saving.restore(arrays, meta, version, tokenizer)
        model = cls(**saved.parameters)
        model._state = _State(saved.text, saved.hdp)
        model._labels, model.notes_, model.evicted_ = saved.labels, saved.notes, np.zeros(0, int)
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_last": None}

    def __sklearn_is_fitted__(self) -> bool:
        return self._state.hdp is not None

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        return self.hdp_.get_feature_names_out()

    def _fitted(self) -> _State:
        state = self._state
        if state.hdp is None:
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
