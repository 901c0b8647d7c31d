"""Kernels that fit a candidate topic to three quarters of some documents and score it on the fourth.

Sixteen trials run at once, one in each lane: four starts, times four held-out quarters. A held-out
document is predicted left to right, each entry from those before it. (Scored with all its other
entries, it would find topics in pure noise.)
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.lanes import LANES, add_to, aligned, if_equal, larger, load, log, spread, store
from hdptopics.inference.state import Floats, Ints

#: 1 where a document (row, repeating) trains a lane, and 0 where it is held out
TRAINS = np.tile(
    np.random.default_rng(0).permuted(np.tile(np.arange(4), (16, 1)), axis=1).reshape(-1, 1) != np.arange(4),
    4,
).astype(np.float32)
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
        local[n], weights[n], in_b[n] = (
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


@kernel
def _divide(
    starts: Ints, words: Ints, weights: Floats, evidence: Floats, given: Floats, sides: Floats,
    starting: Floats, anchors: Floats, trains: Floats, iterations: int,
    shares: Floats, counts: Floats, results: Floats,
) -> None:  # fmt: skip
    """Divide one topic in two. Child i makes word w likelier than the parent by (s_wi / a_i + c) / (s_w + c).

    s counts `evidence`, a_i is the child's share of the tokens and c is the pull. The children's mixture is
    the parent exactly, so on noise the expected gain is at most zero, whatever η is. A document starts
    in the second child if it holds the lane's anchor word, and else by its `sides` plus each entry's `given`.

    The second child's tokens, in the document and in all, follow their changes one step `late`, so that the
    processor can work on two entries at once.
    """
    zero, anchor = spread(0), load(anchors, 0)
    pull, concentration, size, size1 = load(starting, 0), load(starting, LANES), zero, zero
    for j in range(len(starts) - 1):
        train, side = load(trains, j % len(trains) * LANES), load(sides, j % len(sides) * LANES)
        for u in range(starts[j], starts[j + 1]):
            side = if_equal(anchor, words[u], 1, side)
        for u in range(starts[j], starts[j + 1]):
            share, at = side + given[u], words[u] * 2 * LANES
            store(shares, u * LANES, share)
            add_to(counts, at, train * evidence[u])
            add_to(counts, at + LANES, train * evidence[u] * share)
            size, size1 = size + train * weights[u], size1 + train * weights[u] * share

    late_size = zero
    for iteration in range(iterations + len(results)):
        scoring = max(iteration - iterations, 0)
        scoring_pull = np.float32(SCORING_PULLS[scoring])
        for j in range(len(starts) - 1):
            train, n, n1 = load(trains, j % len(trains) * LANES), np.float32(0), zero
            for u in range(starts[j], starts[j + 1]):
                n, n1 = n + weights[u], n1 + load(shares, u * LANES) * weights[u]
            rest1, n1_before, late = larger(size1 - train * n1, 0), n1, zero
            a1 = (rest1 + 0.5) / (larger(size - train * n, 0) + 1)
            a0 = larger(1 - a1, 1e-6)
            inverse0, inverse1, before0, before1, gain = (
                1 / a0,
                1 / a1,
                a0 * concentration,
                a1 * concentration,
                zero,
            )
            # Neighbouring columns often belong together, so a stride takes the entries out of order.
            n_entries, u = starts[j + 1] - starts[j], starts[j]
            stride = 1_000_003 % n_entries or 1
            for _ in range(n_entries):
                u += stride - n_entries * (u + stride >= starts[j + 1])
                old, own, at, x = (
                    load(shares, u * LANES),
                    train * evidence[u],
                    words[u] * 2 * LANES,
                    weights[u],
                )
                s, s1 = larger(load(counts, at) - own, 0), larger(load(counts, at + LANES) - own * old, 0)
                like0, like1 = larger(s - s1, 0) * inverse0, s1 * inverse1
                if iteration < iterations:
                    others1 = larger(n1 - old * x, 0)
                    p0 = (like0 + pull) * (larger(n - x - others1, 0) + before0)
                    p1 = (like1 + pull) * (others1 + before1)
                    share = p1 / (p0 + p1)
                    store(shares, u * LANES, share)
                    store(counts, at + LANES, s1 + own * share)
                    n1, late = n1 + late, (share - old) * x
                else:
                    p0, p1 = (like0 + scoring_pull) * before0, (like1 + scoring_pull) * before1
                    gain += log((p0 + p1) / ((before0 + before1) * (s + scoring_pull))) * x
                    before0, before1 = before0 + p0 / (p0 + p1) * x, before1 + p1 / (p0 + p1) * x
            size1, late_size = size1 + late_size, train * (n1 + late - n1_before)
            if iteration >= iterations:
                _tally(results[scoring], train, gain)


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
        train, share = load(trains, j % len(trains) * LANES), zero
        for u in range(starts[j], starts[j + 1]):
            share = if_equal(anchor, words[u], 0.5, share)
        for u in range(starts[j], starts[j + 1]):
            store(shares, u * LANES, share)
            add_to(counts, words[u] * LANES, train * evidence[u] * share)
            size += train * evidence[u] * share

    everything = evidence.sum() * 0.75
    for iteration in range(iterations + 1):
        for j in range(len(starts) - 1):
            train, n, n1, own = load(trains, j % len(trains) * LANES), np.float32(0), zero, zero
            for u in range(starts[j], starts[j + 1]):
                share = load(shares, u * LANES)
                n, n1, own = n + weights[u], n1 + share * weights[u], own + share * evidence[u]
            rest = larger(size - train * own, 0)
            a1 = (rest + 0.5) / (larger(rest, everything) + 1)
            a0, inverse = 1 - a1 + 1e-6, 1 / (rest + smoothing)
            if iteration < iterations:
                own, late = zero, zero
                for u in range(starts[j], starts[j + 1]):
                    old, at, x = load(shares, u * LANES), words[u] * LANES, weights[u]
                    s, others1 = (
                        larger(load(counts, at) - train * evidence[u] * old, 0),
                        larger(n1 - old * x, 0),
                    )
                    p0 = likelihood[u] * (larger(n - x - others1, 0) + a0)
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
                    s = larger(
                        load(counts, words[u] * LANES) - train * evidence[u] * load(shares, u * LANES), 0
                    )
                    p0, p1, x = before0 * likelihood[u], before1 * (s + base[words[u]]) * inverse, weights[u]
                    gain += log((p0 + p1) / ((before0 + before1) * likelihood[u])) * x * (leg % 2)
                    before0, before1 = before0 + p0 / (p0 + p1) * x, before1 + p1 / (p0 + p1) * x
            _tally(results[0], train, gain)


def divide(entries: Entries, given: Floats, sides: Floats, anchors: Ints, iterations: int) -> Outcome:
    """Try two topics in the place of one. `anchors` has a word, or -1, for each of the four starts."""
    return _run(
        _divide, entries, (given, sides, STARTS), anchors, iterations, rows=2, scorings=len(SCORING_PULLS)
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
        np.empty((len(evidence), LANES), np.float32),
        aligned((len(entries.vocabulary), rows, LANES)),
    )
    results, lanes = np.zeros((scorings, 3, 4, 4), np.float32), np.repeat(anchors, 4).astype(np.float32)
    trial(*entries[:3], evidence, *inputs, lanes, TRAINS, iterations, shares, counts, results)
    return max((_outcome(scores, shares) for scores in results), key=lambda outcome: outcome.gain)


def _outcome(scores: Floats, shares: Floats) -> Outcome:
    trained, tested, squares = scores  # starts x quarters
    chosen = (trained.argmax(0), np.arange(4))  # by the training documents, to keep the held-out ones honest
    best = shares[:, (trained + tested).argmax()].copy()
    return Outcome(float(tested[chosen].sum()), float(np.sqrt(squares[chosen].sum())), best)
