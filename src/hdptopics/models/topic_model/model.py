"""`TopicModel`, from texts to topics: its parameters, and how it learns. Its other parts are beside it."""

from collections.abc import Iterable
from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin

from hdptopics.blocks.documents import Documents
from hdptopics.errors import InputError
from hdptopics.findings import columns
from hdptopics.models.hdp.checkpoints import FilePath
from hdptopics.models.topic_model import learning
from hdptopics.models.topic_model.base import Texts
from hdptopics.models.topic_model.batch import Batch, LastBatch, ready
from hdptopics.models.topic_model.curation import TopicCuration
from hdptopics.models.topic_model.findings import TopicFindings
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.models.topic_model.job import Job
from hdptopics.models.topic_model.progress import shown
from hdptopics.models.topic_model.reading import Callback
from hdptopics.text import matrices
from hdptopics.text.preparation import Preparation, why_empty
from hdptopics.text.tokens import Tokenizer


class TopicModel(TransformerMixin, TopicCuration, TopicFindings):
    """Find the topics in texts without being told how many, and keep learning.

    >>> model = TopicModel().fit(texts)  # doctest: +SKIP
    >>> model.topics()  # doctest: +SKIP

    Texts are any iterable of strings or of token lists, which is read once, or a Dask bag or series.

    Parameters
    ----------
    encoder : what gives texts their meaning: "auto", "best", "fast", "none", a model's name or folder, a
        function from texts to vectors, an object with a method `encode`, or the vectors of `fit`'s texts.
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
            given = ready(blocks, job.vectors if vectors is None else vectors)
            return self._learn(None, Batch(learned, blocks, given, progress), job, sample_weight, checkpoint)

    def partial_fit(
        self, texts: Texts, y: None = None, *, sample_weight: Any = None, vectors: Any = None,
        callback: Callback | None = None,
    ) -> Self:  # fmt: skip
        """Learn from more texts. Topics keep their ids, and new words get a column once they recur."""
        with self._changing(self._state) as job, shown(self.verbose, callback) as progress:
            blocks = self._read(texts)
            given = ready(blocks, job.vectors if vectors is None and not self._state else vectors)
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
        self._last = LastBatch(batch, self._reader(), weights) if state else None
        self.evicted_, self.notes_ = learned.evicted, learned.notes + notes
        return self

    # scikit-learn wraps these two for `set_output`, and names their texts X.
    def transform(self, X: Texts, vectors: Any = None) -> Any:
        """Texts x topics: shares that sum to 1, in the order of `topic_ids_`."""
        return self._shares(X, vectors)

    def fit_transform(self, X: Texts, y: None = None, **keywords: Any) -> Any:
        """`fit`, then the shares of the same texts, which are read only once."""
        blocks = self._read(X)
        return self.fit(blocks, **keywords)._shares(blocks, None)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names for the columns of `transform`."""
        return np.array([f"topic_{topic}" for topic in self.topic_ids_], object)
