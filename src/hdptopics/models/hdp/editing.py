"""Changes that a user asks for: merging, splitting and forgetting words."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from hdptopics.blocks.corpus import ShardedCorpus, Shards
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference import meanfield, predictive
from hdptopics.inference.predictive import curation, fit
from hdptopics.inference.state import Move, Options
from hdptopics.models.hdp import checks
from hdptopics.models.hdp.model import Model


def merged(model: Model, a: int, b: int, options: Options, threads: Threads) -> Model:
    first, second = model.column(a), model.column(b)
    if first == second:
        raise InputError(f"Topics {a} and {b} are already one topic.")
    return _edited(model, lambda state: curation.merge(state, first, second, options, threads))


def split(model: Model, topic: int, shards: Shards | None, options: Options, threads: Threads) -> Model:
    column, docs = model.column(topic), None
    if model.posterior.n_topics >= checks.MAX_TOPICS:
        raise InputError(f"A model can hold at most {checks.MAX_TOPICS} topics.")
    if shards:
        docs = ShardedCorpus(shards, options.seed).sample(fit.SAMPLE_CELLS).docs
        checks.check_width(docs.shape[1], model.posterior)
    return _edited(model, lambda state: curation.split(state, column, docs, options, threads))


def without_words(model: Model, columns: ArrayLike) -> Model:
    words, n_words = np.ravel(columns), len(model.posterior.counts)
    if not words.size:
        return model
    if words.dtype.kind not in "iu" or words.min() < 0 or words.max() >= n_words:
        raise InputError(f"The columns to forget must be whole numbers from 0 to {n_words - 1}.")
    return _edited(model, lambda state: (curation.forget(state, words), []))


def _edited(model: Model, change: Callable[[predictive.State], tuple[predictive.State, list[Move]]]) -> Model:
    """The predictive method makes every change, also to the other method's topics."""
    if isinstance(model.state, predictive.State):
        return model.moved(*change(model.state))
    state, moves = change(predictive.adopt(model.posterior))
    return model.moved(meanfield.edit(model.state, state.posterior), moves)
