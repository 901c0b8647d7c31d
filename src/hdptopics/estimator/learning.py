"""The driver that both methods share: rounds of `fit`, updates, and users' edits."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from scipy.sparse import csr_array

from hdptopics.estimator import checks
from hdptopics.estimator.lineage import NO_TOPICS
from hdptopics.estimator.model import Model, engine
from hdptopics.inference import predictive
from hdptopics.inference.state import Move, Settings
from hdptopics.inference.threads import Threads
from hdptopics.shards.corpus import ShardedCorpus


def rounds(
    corpus: ShardedCorpus, method: str, settings: Settings, threads: Threads, earlier: Iterable[Model | None]
) -> Iterator[Model]:
    """The model after each round. It goes on from an `earlier` one that is an unfinished fit of the same job."""
    checks.check_memory(corpus.n_words, settings)
    job, clock = json.dumps([method, settings, corpus.census]), time.perf_counter()
    model = next((model for model in earlier if model and model.unfinished == job), None)
    model = model or Model(method, engine(method).start(corpus, settings, threads), unfinished=job)
    while model.unfinished:
        state = engine(method).advance(model.state, corpus, settings, threads)
        model = replace(model, lineage=NO_TOPICS, unfinished=None if state.done else job).moved(state, [])
        model = replace(model, notes=checks.notes(state.posterior, settings)).timed(
            time.perf_counter() - clock
        )
        yield model
        clock = time.perf_counter()


def updated(
    model: Model | None, blocks: Iterable[csr_array], method: str, settings: Settings, threads: Threads
) -> Model | None:
    """The model after one update; the same one if the blocks hold no words."""
    clock, moves = time.perf_counter(), []
    before = state = None
    if model:
        before = state = model.state if model.method == method else engine(method).adopt(model.posterior)
    for block in blocks:
        if state:
            checks.check_width(block.shape[1], state.posterior, may_grow=True)
        if block.nnz:
            checks.check_memory(block.shape[1], settings)
            state, made = engine(method).update(state, block, settings, threads)
            moves += made
    if state is None or state is before:
        return model
    model = replace(model, method=method, n_updates=model.n_updates + 1) if model else Model(method, state)
    model = replace(model.moved(state, moves), notes=checks.notes(state.posterior, settings))
    return model.timed(time.perf_counter() - clock)


def curated(model: Model, change: Callable[[Any], tuple[Any, list[Move]]]) -> Model:
    """The model after a user's edit. The predictive method makes it, also on the other method's topics."""
    if model.method == "predictive":
        return model.moved(*change(model.state))
    state, moves = change(predictive.adopt(model.posterior))
    return model.moved(engine(model.method).edit(model.state, state.posterior), moves)
