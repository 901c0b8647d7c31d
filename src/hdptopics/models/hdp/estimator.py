"""The scikit-learn estimator."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from threading import RLock
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from hdptopics.blocks.corpus import Shards, open_shards
from hdptopics.core import storage
from hdptopics.core.machine import n_threads
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.state import Options
from hdptopics.models.hdp import checkpoints, checks, editing, learning, saving, using
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.hdp.display import progress_line
from hdptopics.models.hdp.fields import Arrays
from hdptopics.models.hdp.model import Model, Progress

_LOCKS: WeakKeyDictionary[HDP, RLock] = WeakKeyDictionary()  # kept outside, so that models can be pickled


def _fitted(read: Callable[[Model], Any], doc: str) -> Any:
    return property(lambda self: read(self._fitted_model()), doc=doc)


class HDP(TransformerMixin, BaseEstimator):
    """Topics from counts, by the hierarchical Dirichlet process. It learns how many there are.

    Counts are documents x words: a SciPy sparse matrix, a NumPy array or a DataFrame; an iterable of sparse
    row blocks that can be read again and again, for corpora larger than memory; or a Dask array of them.

    Parameters
    ----------
    method : "predictive" or "meanfield"
        The default judges every move on held-out documents. "meanfield" is Bryant and Sudderth's algorithm.
    resolution : float
        Higher gives more topics.
    initial_topics, max_topics : int
        How many topics the search starts from, and may reach.
    moves : bool
        Whether topics may be born, split and merged. If not, there are `initial_topics` of them.
    batch_size : int or None
        Documents in a minibatch of "meanfield". As many as the corpus holds gives the batch algorithm.
    half_life : float or None
        In `partial_fit`, the number of later documents after which a document counts half.
    n_jobs : int or None
        Threads; None for all cores. Results do not depend on it.
    random_state : int, RandomState or None
    verbose : bool
        Whether to show progress on standard error.
    """

    _model: Model | None = None

    def __init__(
        self,
        *,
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

    n_components_ = _fitted(lambda m: m.posterior.n_topics, "The number of topics, K.")
    n_features_in_ = _fitted(lambda m: len(m.posterior.counts), "The number of words, W.")
    feature_names_in_ = _fitted(lambda m: m.feature_names, "The words, if the counts were a DataFrame.")
    components_ = _fitted(lambda m: m.components, "λ, topics x words: counts plus η. Read-only.")
    topic_ids_ = _fitted(lambda m: m.column_ids[m.order], "Each topic's permanent id, in rising order.")
    topic_sizes_ = _fitted(lambda m: m.posterior.sizes[m.order], "The tokens in each topic.")
    topic_weights_ = _fitted(lambda m: m.posterior.weights[m.order], "β, without the remainder.")
    doc_concentration_ = _fitted(lambda m: m.posterior.alpha, "α.")
    corpus_concentration_ = _fitted(lambda m: m.posterior.gamma, "γ.")
    topic_word_prior_ = _fitted(lambda m: m.posterior.eta, "η.")
    events_ = _fitted(lambda m: list(m.lineage.events), "Each birth, split and merge since the first topics.")
    history_ = _fitted(lambda m: list(m.history), "A row for each round of `fit` and each update.")
    n_updates_ = _fitted(lambda m: m.n_updates, "Updates since the first topics were found.")
    notes_ = _fitted(lambda m: list(m.notes), "What a user should know about the last fit or update.")

    def fit(
        self, X: Any, y: None = None, *,
        checkpoint: FilePath | None = None, callback: Callable[[Progress], object] | None = None,
    ) -> Self:  # fmt: skip
        """Find the topics afresh.

        After Ctrl-C the model holds its last round, and the same call goes on from there. To go on in another
        process too, name a `checkpoint` file. It is written now and then, and removed when the fit ends.

        `callback` gets each round's row of `history_`, while the model holds that round. It may raise
        KeyboardInterrupt to stop the fit as Ctrl-C does.
        """
        with self._learning() as (options, threads), progress_line(self.verbose) as show:
            earlier = [self._model, checkpoints.unfinished_fit(checkpoint)]
            rounds = learning.rounds(X, self.method, options, threads, earlier, self.random_state is None)
            with checkpoints.keeping(checkpoint, self._checkpoint_unfinished) as write_if_due:
                for model in rounds:
                    self._model = model.named(checks.word_names(X))
                    show(model.history[-1])
                    write_if_due()
                    if callback:
                        callback(model.history[-1])
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Learn from more documents, which may have more columns. Topics keep their ids; see `events_`."""
        with self._learning() as (options, threads), progress_line(self.verbose) as show:
            before = self._model and self._finished_model()
            model = learning.updated(before, _shards(X, before, threads), self.method, options, threads)
            if model is not before:
                self._model = model.named(checks.word_names(X))
                show(model.history[-1])
        return self

    def transform(self, X: Any) -> Any:
        """Each document's shares of the topics, in the order of `topic_ids_`. Lazy for a Dask array."""
        with self._using() as (model, threads):
            return using.shares(model, _shards(X, model, threads))

    def score(self, X: Any, y: None = None) -> float:
        """Log-likelihood per word, each fifth of a document being predicted from the rest."""
        with self._using() as (model, threads):
            return using.score(model, _shards(X, model, threads))

    def perplexity(self, X: Any) -> float:
        """exp(−score). Lower is better, and guessing uniformly gives the number of words."""
        return float(np.exp(-self.score(X)))

    def bound(self, X: Any) -> Any:
        """The paper's variational bound on these documents: its eight signed `terms`, and their `total`."""
        with self._using() as (model, threads):
            return using.bound(model, _shards(X, model, threads), threads)

    def resolve(self, topic: int) -> int:
        """The id that holds a topic now: its own, or that of the topic it was merged into."""
        return self._fitted_model().lineage.resolve(topic)

    def merge(self, a: int, b: int) -> int:
        """Join two topics for good. Returns the id that is kept, the larger topic's."""
        with self._learning() as (options, threads):
            self._model = editing.merged(self._finished_model(), a, b, options, threads)
            return self.resolve(a)

    def split(self, topic: int, X: Any = None) -> int:
        """Divide a topic for good, by these documents or the window's. Returns the id of the smaller part."""
        with self._learning() as (options, threads):
            model = self._finished_model()
            shards = None if X is None else _shards(X, model, threads)
            self._model = editing.split(model, topic, shards, options, threads)
            return model.lineage.next_id

    def forget_words(self, columns: ArrayLike) -> Self:
        """Clear these columns, so that they can stand for other words."""
        with self._learning():
            self._model = editing.without_words(self._finished_model(), columns)
        return self

    def save(self, path: FilePath) -> None:
        """Write the topics and settings, with nothing about single documents. Learning can go on."""
        storage.write(path, "HDP", *self._export(window=False))

    def checkpoint(self, path: FilePath) -> None:
        """Write the recent documents' counts too, so that learning resumes exactly."""
        storage.write(path, "HDP", *self._export(window=True))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        return np.array([f"topic_{topic}" for topic in self.topic_ids_], dtype=object)

    def _export(self, window: bool) -> tuple[Arrays, dict[str, Any]]:
        arrays, meta = saving.export(self._fitted_model(), window)
        # A file holds a number in the place of a generator. Drawing it must not advance the user's.
        seeded = self.get_params() | {"random_state": deepcopy(self.random_state) or 0}
        chosen = checks.options(seeded)._asdict()
        seed = chosen.pop("seed")
        return arrays, meta | {
            "parameters": {"random_state": None if self.random_state is None else seed, **chosen}
        }

    @classmethod
    def _restore(cls, arrays: Arrays, meta: dict[str, Any], version: int) -> Self:
        estimator = cls(method=meta["method"], **meta["parameters"])
        checks.options(estimator.get_params())
        estimator._model = saving.restore(arrays, meta, version)
        return estimator

    def _checkpoint_unfinished(self, path: FilePath) -> None:
        if self._model and self._model.unfinished:
            self.checkpoint(path)

    def _fitted_model(self) -> Model:
        if self._model is None:
            raise NotFittedError("This HDP is not fitted yet. Call fit or partial_fit first.")
        return self._model

    def _finished_model(self) -> Model:
        if (model := self._fitted_model()).unfinished:
            raise InputError("This model's fit was interrupted. Call fit with the same counts to finish it.")
        return model

    @contextmanager
    def _learning(self) -> Iterator[tuple[Options, Threads]]:
        """Changes take turns, so that none is lost."""
        with _LOCKS.setdefault(self, RLock()), Threads(n_threads(self.n_jobs)) as threads:
            yield checks.options(self.get_params()), threads

    @contextmanager
    def _using(self) -> Iterator[tuple[Model, Threads]]:
        """Reading waits for nobody, since a `Model` never changes."""
        with Threads(n_threads(self.n_jobs)) as threads:
            yield self._fitted_model(), threads

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def _shards(X: Any, model: Model | None, threads: Threads) -> Shards:
    if model:
        checks.check_names(checks.word_names(X), model)
    return open_shards(X, threads)
