"""Changes that a user asks for. They need no window, but keep one in step."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.edits import Merge, Split, edited
from hdptopics.inference.predictive import local
from hdptopics.inference.predictive.learner import Learner
from hdptopics.inference.predictive.moves import make, try_split
from hdptopics.inference.predictive.state import State, adopt
from hdptopics.inference.predictive.window import Window
from hdptopics.inference.state import Ints, Move, Options

LEAST_DOCUMENTS = 4


def merge(state: State, a: int, b: int, options: Options, threads: Threads) -> tuple[State, list[Move]]:
    """Join two columns, under the tag of the larger, and see that no split undoes it."""
    posterior = state.posterior
    kept, gone = (a, b) if posterior.sizes[a] >= posterior.sizes[b] else (b, a)
    apart = posterior.kept_apart[~np.isin(posterior.kept_apart, posterior.tags[[a, b]]).all(1)]
    whole = np.union1d(posterior.kept_whole, posterior.tags[[kept]])
    state = replace(state, posterior=replace(posterior, kept_whole=whole, kept_apart=apart))
    merges = [Merge(kept, gone, 0.0)]
    after, moves = _made(state, merges, [], options, threads)
    # A fit's counts are a mean of many sweeps, which a recount of the window would lose.
    counts = edited(posterior, merges, []).posterior.counts
    return replace(after, posterior=replace(after.posterior, counts=counts)), moves


def split(
    state: State, topic: int, docs: csr_array | None, options: Options, threads: Threads
) -> tuple[State, list[Move]]:
    """Divide a column as these documents, or the window's, suggest, and see that no merge undoes it."""
    posterior, docs = state.posterior, state.docs if docs is None else docs
    if not docs.nnz:
        raise InputError("This model holds no documents to split a topic by. Pass some to split().")
    window = Window(
        docs, np.ones(docs.shape[0]), local.analyse(posterior, docs, threads).slots, posterior.counts, threads
    )
    entries = window.entries()[topic]
    if len(np.unique(entries[:, 0])) < LEAST_DOCUMENTS:
        raise InputError(f"Fewer than {LEAST_DOCUMENTS} documents use this topic. Pass more to split().")
    tries = threads.map(
        lambda i: try_split(window, topic, entries, 100_000, 24, np.random.default_rng([options.seed, i]))[0],
        range(8),
    )
    # The user wants two topics, so a division that leaves almost all in one is the last choice.
    sizes = [np.average(found.part, weights=posterior.counts[:, topic] + 1e-9) for found in tries]
    size, best = max(zip(sizes, tries, strict=True), key=lambda pair: (0.1 < pair[0] < 0.9, pair[1].gain))
    best = best._replace(part=1 - best.part) if size > 0.5 else best
    apart = np.vstack([posterior.kept_apart, [posterior.tags[topic], posterior.next_tag]])
    whole = np.setdiff1d(posterior.kept_whole, posterior.tags[[topic]])
    state = replace(state, posterior=replace(posterior, kept_whole=whole, kept_apart=apart))
    return _made(state, [], [best], options, threads)


def _made(
    state: State, merges: list[Merge], splits: list[Split], options: Options, threads: Threads
) -> tuple[State, list[Move]]:
    if not state.docs.nnz:
        edit = edited(state.posterior, merges, splits)
        return replace(
            adopt(edit.posterior), score=state.score, documents=state.documents, steps=state.steps
        ), edit.moves
    learner = Learner(state, options, threads)
    make(learner, merges, splits, learner.window.entries() if splits else [])
    return learner.state(), learner.moves


def forget(state: State, words: Ints) -> State:
    """The state as if these words had never been used."""
    counts = state.posterior.counts.copy()
    counts[words] = 0
    state = replace(state, posterior=replace(state.posterior, counts=counts))
    docs, kept = state.docs.copy(), ~np.isin(state.docs.indices, words)
    docs.data *= kept
    docs.eliminate_zeros()
    filled = np.diff(docs.indptr) > 0
    return replace(state, docs=docs[filled], copies=state.copies[filled], slots=state.slots[kept])
