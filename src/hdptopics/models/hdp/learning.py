"""The driver that both methods share: rounds of `fit`, and updates."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from hdptopics.blocks.corpus import Shards, open_corpus
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.method import METHODS
from hdptopics.inference.state import Options
from hdptopics.models.hdp import checks
from hdptopics.models.hdp.lineage import NO_TOPICS
from hdptopics.models.hdp.model import Model


def rounds(
    counts: Any, method: str, options: Options, threads: Threads,
    earlier: list[Model | None], any_seed: bool,
) -> Iterator[Model]:  # fmt: skip
    """The model after each round. It goes on from an `earlier` one that left the same job unfinished."""
    if isinstance(counts, Iterator):
        raise InputError(
            "fit reads the counts several times, and a generator is used up by one. "
            "Pass a list of blocks, or an object whose __iter__ starts afresh."
        )
    jobs = {model.unfinished: model for model in reversed(earlier) if model and model.unfinished}
    if any_seed and jobs:
        options = options._replace(seed=json.loads(next(iter(jobs)))[1]["seed"])
    corpus = open_corpus(counts, threads, options.seed)
    checks.check_memory(corpus.n_words, options)
    job, clock = json.dumps([method, options._asdict(), corpus.census]), time.perf_counter()
    model = jobs.get(job) or Model(method, METHODS[method].start(corpus, options, threads), unfinished=job)
    jobs.clear()  # their tables are not worth keeping for the length of a fit
    earlier.clear()
    while model.unfinished:
        state = METHODS[method].advance(model.state, corpus, options, threads)
        model = replace(model, lineage=NO_TOPICS, unfinished=None if state.done else job).moved(state, [])
        model = replace(
            model, notes=checks.notes(state.posterior.n_topics, state.posterior.n_docs, options)
        ).timed(time.perf_counter() - clock)
        yield model
        clock = time.perf_counter()


def updated(model: Model | None, shards: Shards, method: str, options: Options, threads: Threads) -> Model:
    """The model after one update; the same one if the blocks hold no words."""
    clock, moves = time.perf_counter(), []
    before = state = None
    if model:
        before = state = model.state if model.method == method else METHODS[method].adopt(model.posterior)
    for block in shards.blocks():
        if state:
            checks.check_width(block.shape[1], state.posterior, may_grow=True)
        if block.nnz:
            checks.check_memory(block.shape[1], options)
            state, made = METHODS[method].update(state, block, options, threads)
            moves += made
    if state is None:
        raise InputError("There are no documents to learn from: there are 0 samples (rows) with a word.")
    if model and state is before:
        return model
    model = replace(model, method=method, n_updates=model.n_updates + 1) if model else Model(method, state)
    model = replace(
        model.moved(state, moves),
        notes=checks.notes(state.posterior.n_topics, state.posterior.n_docs, options),
    )
    return model.timed(time.perf_counter() - clock)
