"""Kernels that fit a candidate topic to three quarters of some documents and score it on the fourth.

Sixteen trials run at once, one in each lane: four starts, times four held-out quarters. A held-out
document is predicted left to right, each entry from those before it. (Scored with all its other
entries, it would find topics in pure noise.)
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from hdptopics.core.jit import kernel
from hdptopics.inference.lanes import (
    LANES,
    add_to,
    aligned,
    at_least,
    if_equal,
    load,
    log,
    prefetch,
    spread,
    store,
)
from hdptopics.inference.predictive.cells import AHEAD
from hdptopics.inference.state import Floats, Ints

#: 1 where a document (row, repeating) trains a lane, and 0 where it is held out
TRAINS = np.tile(
    np.random.default_rng(0).permuted(np.tile(np.arange(4), (16, 1)), axis=1).reshape(-1, 1) != np.arange(4),
    4,
).astype(np.float32)
PERIOD = len(TRAINS)
TOGETHER = 4  #: entries of a document that are updated at once
#: For each start: the tokens that pull each word's division toward the children's sizes while it is fitted,
#: and the children's concentration within a document. Subtle divisions need more of both.
STARTS = np.repeat(np.array([[0.2, 0.5, 0.5, 1.5], [1, 1, 3, 6]], np.float32), 4, axis=1)
#: The pulls with which a division is scored. The better counts: a few documents need the stronger.
SCORING_PULLS = (1.0, 5.0)


class Entries(NamedTuple):
    """Weighted words in documents. `words` index `vocabulary`, which holds the model's columns."""

    starts: Ints
    words: Ints
    weights: Floats
    vocabulary: Ints


class Outcome(NamedTuple):
    gain: float  #: held-out log-likelihood over that of the model without the candidate, in nats
    error: float  #: its standard error
    shares: Floats  #: the candidate's share of each entry, in the best trial


@kernel
def gather(
    a: Ints, b: Ints, words: Ints, counts: Floats, places: Ints,
    starts: Ints, local: Ints, weights: Floats, in_b: Floats, vocabulary: Ints,
) -> tuple[int, int, int, int]:  # fmt: skip
    """Join two topics' entries until the last five arrays are full. `places` is -1 for each word.

    Returns how many documents, entries and words were written, and how many entries were read.
    """
    i = j = n = n_docs = n_words = 0
    d = previous = -1
    while n < len(local) and i + j < len(a) + len(b):
        left = a[i, 1] >> 8 if i < len(a) else 1 << 30
        right = b[j, 1] >> 8 if j < len(b) else 1 << 30
        u, first, second = min(left, right), 0, 0
        if left == u:
            d, first, i = a[i, 0], a[i, 1] & 255, i + 1
        if right == u:
            d, second, j = b[j, 0], b[j, 1] & 255, j + 1
        starts[n_docs] = n
        n_docs += d != previous
        previous = d
        if places[words[u]] < 0:
            places[words[u]], vocabulary[n_words] = n_words, words[u]
            n_words += 1
        # Neighbouring columns often belong together, so each entry takes a random place in its document.
        place = starts[n_docs - 1] + ((u * 2654435761 & 0xFFFFFFFF) * (n + 1 - starts[n_docs - 1]) >> 32)
        local[n], weights[n], in_b[n] = local[place], weights[place], in_b[place]
        local[place], weights[place], in_b[place] = (
            places[words[u]],
            counts[u] * (first + second) / 255,
            second / (first + second),
        )
        n += 1
    starts[n_docs] = n
    return n_docs, n, n_words, i + j


@kernel
def _tally(results: Floats, train: Any, gain: Any) -> None:
    """Add a document's gain to the training documents' sum, or to the held-out ones' sum and squares."""
    add_to(results, 0, train * gain)
    add_to(results, LANES, (1 - train) * gain)
    add_to(results, 2 * LANES, (1 - train) * gain * gain)


@register_jitable
def _left_out(counts: Floats, word: int, own: Any, share: Any) -> tuple[Any, Any]:
    """Each child's evidence for a word, without an entry's `own`, of which the second has this share."""
    second = at_least(load(counts, (word * 2 + 1) * LANES) - own * share, 0)
    return at_least(load(counts, word * 2 * LANES) - own - second, 0), second


@kernel
def _divide(
    starts: Ints, words: Ints, weights: Floats, evidence: Floats, given: Floats, sides: Floats,
    starting: Floats, held: Floats, anchors: Floats, trains: Floats, iterations: int,
    shares: Floats, counts: Floats, results: Floats,
) -> None:  # fmt: skip
    """Divide one topic in two. Child i makes word w likelier than the parent by (s_wi / a_i + c) / (s_w + c).

    s counts `evidence`, a_i is the child's share of the tokens and c is the pull. The children's mixture is
    the parent exactly, so on noise the expected gain is at most zero, whatever η is. A document starts
    in the second child if it holds the lane's anchor word, and else by its `sides` plus each entry's `given`.

    A row of `held` has a document's tokens, and the second child's. Those follow their changes `late`, after
    every `TOGETHER` entries, so that the processor can work on so many at once.
    """
    zero, anchor = spread(0), load(anchors, 0)
    concentration, size, size1 = load(starting, LANES), zero, zero
    for j in range(len(starts) - 1):
        train, side = load(trains, j % PERIOD * LANES), load(sides, j % len(sides) * LANES)
        cells, n, n1 = range(np.uint64(starts[j]), np.uint64(starts[j + 1])), zero, zero
        for u in cells:
            side = if_equal(anchor, words[u], 1, side)
        for u in cells:
            share, at = side + given[u], words[u] * 2 * LANES
            store(shares, np.int64(u) * LANES, share)
            add_to(counts, at, train * evidence[u])
            add_to(counts, at + LANES, train * evidence[u] * share)
            n, n1 = n + weights[u], n1 + share * weights[u]
        store(held, 2 * j * LANES, n)
        store(held, (2 * j + 1) * LANES, n1)
        size, size1 = size + train * n, size1 + train * n1

    late_size, final = zero, np.uint64(len(words) - 1)
    for iteration in range(iterations + len(results)):
        scoring = iteration - iterations
        pull = load(starting, 0) if scoring < 0 else spread(SCORING_PULLS[scoring])
        for j in range(len(starts) - 1):
            train = load(trains, j % PERIOD * LANES)
            n, n1 = load(held, 2 * j * LANES), load(held, (2 * j + 1) * LANES)
            a1 = (at_least(size1 - train * n1, 0) + 0.5) / (at_least(size - train * n, 0) + 1)
            a0 = at_least(1 - a1, 1e-6)
            # Both children's terms are multiplied by a0 a1, which spares two divisions.
            floor, before0, before1 = pull * a0 * a1, a0 * concentration, a1 * concentration
            cells = range(np.uint64(starts[j]), np.uint64(starts[j + 1]))
            if scoring >= 0:
                gain = zero
                for u in cells:
                    share = load(shares, np.int64(u) * LANES)
                    s0, s1 = _left_out(counts, words[u], train * evidence[u], share)
                    p0, p1 = (s0 * a1 + floor) * before0, (s1 * a0 + floor) * before1
                    parent = (before0 + before1) * ((s0 + s1) * a0 * a1 + floor)
                    gain += log((p0 + p1) / parent) * weights[u]
                    taken = p1 / (p0 + p1) * weights[u]
                    before0, before1 = before0 + at_least(weights[u] - taken, 0), before1 + taken
                _tally(results[scoring], train, gain)
                continue
            both, second, late = n + concentration, n1 + before1, zero
            for u in cells:
                ahead = words[min(u + np.uint64(AHEAD), final)] * 2 * LANES
                prefetch(counts, ahead, False)
                prefetch(counts, ahead + LANES, True)
                old, own, x = load(shares, np.int64(u) * LANES), train * evidence[u], weights[u]
                s0, s1 = _left_out(counts, words[u], own, old)
                others1 = at_least(second - old * x, before1)
                p0 = (s0 * a1 + floor) * at_least(both - x - others1, before0)
                p1 = (s1 * a0 + floor) * others1
                share = p1 / (p0 + p1)
                store(shares, np.int64(u) * LANES, share)
                store(counts, (words[u] * 2 + 1) * LANES, s1 + own * share)
                late += (share - old) * x
                if np.int64(u) % TOGETHER == 0:
                    second, late = second + late, zero
            second += late - before1
            store(held, (2 * j + 1) * LANES, second)
            size1, late_size = size1 + late_size, train * (second - n1)


@kernel
def _propose(
    starts: Ints, words: Ints, weights: Floats, evidence: Floats, likelihood: Floats, base: Floats,
    anchors: Floats, trains: Floats, iterations: int, shares: Floats, counts: Floats, results: Floats,
) -> None:  # fmt: skip
    """Add a topic beside the whole model, which gave each entry its `likelihood`.

    It is proportional to s_w + base_w, and starts from the documents that hold the lane's anchor word.
    """
    zero, anchor, smoothing = spread(0), load(anchors, 0), base.sum()
    size = zero
    for j in range(len(starts) - 1):
        train, share = load(trains, j % PERIOD * LANES), zero
        for u in range(starts[j], starts[j + 1]):
            share = if_equal(anchor, words[u], 0.5, share)
        for u in range(starts[j], starts[j + 1]):
            store(shares, u * LANES, share)
            add_to(counts, words[u] * LANES, train * evidence[u] * share)
            size += train * evidence[u] * share

    everything = evidence.sum() * 0.75
    for iteration in range(iterations + 1):
        for j in range(len(starts) - 1):
            train, n, n1, own = load(trains, j % PERIOD * LANES), np.float32(0), zero, zero
            for u in range(starts[j], starts[j + 1]):
                share = load(shares, u * LANES)
                n, n1, own = n + weights[u], n1 + share * weights[u], own + share * evidence[u]
            rest = at_least(size - train * own, 0)
            a1 = (rest + 0.5) / (at_least(rest, everything) + 1)
            a0, inverse = 1 - a1 + 1e-6, 1 / (rest + smoothing)
            if iteration < iterations:
                own, late = zero, zero
                for u in range(starts[j], starts[j + 1]):
                    old, at, x = load(shares, u * LANES), words[u] * LANES, weights[u]
                    s, others1 = (
                        at_least(load(counts, at) - train * evidence[u] * old, 0),
                        at_least(n1 - old * x, 0),
                    )
                    p0 = likelihood[u] * (at_least(n - x - others1, 0) + a0)
                    p1 = (s + base[words[u]]) * inverse * (others1 + a1)
                    share = p1 / (p0 + p1)
                    store(shares, u * LANES, share)
                    store(counts, at, s + train * evidence[u] * share)
                    n1, late, own = n1 + late, (share - old) * x, own + share * evidence[u]
                size = rest + train * own
                continue
            # The model knows the rest of the document. To be fair, the candidate reads the even entries
            # before it predicts the odd ones, and then, afresh, the odd ones before the even.
            before0, before1, gain = a0, a1, zero
            for leg in range(4):
                if leg == 2:
                    before0, before1 = a0, a1
                for u in range(starts[j] + (leg + 1) // 2 % 2, starts[j + 1], 2):
                    s = at_least(
                        load(counts, words[u] * LANES) - train * evidence[u] * load(shares, u * LANES), 0
                    )
                    p0, p1, x = before0 * likelihood[u], before1 * (s + base[words[u]]) * inverse, weights[u]
                    gain += log((p0 + p1) / ((before0 + before1) * likelihood[u])) * x * (leg % 2)
                    before0, before1 = before0 + p0 / (p0 + p1) * x, before1 + p1 / (p0 + p1) * x
            _tally(results[0], train, gain)


def divide(entries: Entries, given: Floats, sides: Floats, anchors: Ints, iterations: int) -> Outcome:
    """Try two topics in the place of one. `anchors` has a word, or -1, for each of the four starts."""
    return _run(
        _divide,
        entries,
        (given, sides, STARTS, aligned((len(entries.starts), 2, LANES), np.empty)),
        anchors,
        iterations,
        rows=2,
        scorings=len(SCORING_PULLS),
    )


def propose(entries: Entries, likelihood: Floats, base: Floats, anchors: Ints, iterations: int) -> Outcome:
    """Try one more topic beside all the others."""
    return _run(_propose, entries, (likelihood, base), anchors, iterations, rows=1, scorings=1)


def _run(
    trial: Callable[..., None], entries: Entries, inputs: tuple[Floats, ...], anchors: Ints,
    iterations: int, rows: int, scorings: int,
) -> Outcome:  # fmt: skip
    # Words come in bursts, so a document's repeats of one say less than as many documents would.
    evidence = np.minimum(entries.weights, np.sqrt(entries.weights))
    shares, counts = (
        aligned((len(evidence), LANES), np.empty),
        aligned((len(entries.vocabulary), rows, LANES)),
    )
    results, lanes = np.zeros((scorings, 3, 4, 4), np.float32), np.repeat(anchors, 4).astype(np.float32)
    trial(*entries[:3], evidence, *inputs, lanes, TRAINS, iterations, shares, counts, results)
    trained, tested, squares = max(results, key=lambda scores: _chosen(scores[1], scores[0]))
    best = shares[:, (trained + tested).argmax()].copy()
    return Outcome(_chosen(tested, trained), math.sqrt(_chosen(squares, trained)), best)


def _chosen(values: Floats, trained: Floats) -> float:
    """A sum over quarters, each at the start that its training documents chose, to keep the others honest."""
    return float(values[trained.argmax(0), range(4)].sum())
