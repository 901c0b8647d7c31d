"""What every part of `TopicModel` stands on: its state, its fitted attributes and its file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import RLock
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from hdptopics.blocks import Blocks
from hdptopics.core import storage
from hdptopics.core.machine import n_threads
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import saving
from hdptopics.models.topic_model.batch import LastBatch
from hdptopics.models.topic_model.fitted import Fitted, on_threads
from hdptopics.models.topic_model.job import Job
from hdptopics.models.topic_model.reading import Reader
from hdptopics.text.corpus import text_blocks
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Document, Tokenizer

Texts = Iterable[Any]
_LOCKS: WeakKeyDictionary[Base, RLock] = WeakKeyDictionary()  # outside, so that models pickle


class Base(BaseEstimator):
    tokenizer: Tokenizer | None
    n_jobs: int | None
    notes_: list[str]
    _state: Fitted | None = None
    _early = Preparation()  # of a stream that has no topics yet
    _last: LastBatch | None = None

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

    def resolve(self, topic: int) -> int:
        """The live id that an id now stands for."""
        return self.tree_.resolve(topic)

    def save(self, path: FilePath) -> None:
        """Write topics, labels and text preparation, and nothing about single documents."""
        self._write(path, recent=False)

    def checkpoint(self, path: FilePath) -> None:
        """`save`, with a sample's counts and vectors and the rare words, so that learning resumes exactly."""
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

    def _fitted(self) -> Fitted:
        if (state := self._state) is None:
            raise NotFittedError(
                "This TopicModel has no topics yet. Call fit, or partial_fit until words recur."
            )
        return state

    def _batch(self) -> LastBatch:
        if self._last is None:
            raise InputError("This model does not hold the texts that it learned from. Pass them as `texts`.")
        return self._last

    def _reader(self, state: Fitted | None = None) -> Reader:
        return (state or self._fitted()).reader(self.tokenizer, n_threads(self.n_jobs))

    def _matrix(self, texts: Texts) -> Any:
        return self._read(texts).map(partial(self._fitted().text.matrix, tokenizer=self.tokenizer)).matrix()

    def _read(self, texts: Any) -> Blocks[list[Document]]:
        return text_blocks(texts, n_threads(self.n_jobs))

    @contextmanager
    def _changing(self, state: Fitted | None) -> Iterator[Job]:
        """Changes take turns, so that none is lost. Parameters are checked before any text is read."""
        with _LOCKS.setdefault(self, RLock()), Threads(n_threads(self.n_jobs)) as threads:
            yield Job.of(vars(self), state, threads)
