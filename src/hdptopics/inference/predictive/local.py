"""Documents analysed under fixed topics. Each result depends on its own document alone."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.core.jit import kernel
from hdptopics.core.threads import Threads
from hdptopics.inference.lanes import (
    LANES,
    add_to,
    aligned,
    at_least,
    if_less,
    load,
    padded,
    spread,
    store,
    total,
)  # fmt: skip
from hdptopics.inference.predictive.slots import STEPS, UNIFORM, first_draw, group_of, store_slots
from hdptopics.inference.predictive.window import cut
from hdptopics.inference.state import Floats, Ints, Posterior

MAX_UPDATES = 20
SETTLED = 0.01  #: the share of a document's tokens that may still move in an update
ROUGHLY = 0.04  #: enough, where sweeps follow
NOW, KNOWN, EARLIER = range(3)  #: rows of scratch: N_j, N_j + αβ before some cells, N_j before an update
CALL_CELLS = 20_000  #: short calls share well among threads, and let Ctrl-C through


class Analysis(NamedTuple):
    usage: Floats  #: N_jk, documents x topics
    slots: Ints  #: each cell's responsibilities, packed
    likelihood: Floats  #: the probability of each cell's word, given the document's other tokens


@kernel
def _analyse(
    indptr: Ints, words: Ints, counts: Floats, table: Floats, scale: Floats, prior: Floats, eta: float,
    margin: float, settled: float, uniform: Floats, usage: Floats, slots: Ints, likelihood: Floats,
    first: int, last: int, topics: Floats, terms: Floats, inverses: Floats, scratch: Floats,
) -> None:  # fmt: skip
    """r_k ∝ φ_kw (N⁻_jk + αβ_k), until it settles. Skips `slots` and `likelihood` if `slots` is empty.

    A cell's r is its `terms` times its entry of `inverses`.
    """
    n_topics, width, zero, alpha = len(scale), len(prior), spread(0), prior.sum()
    now, known, earlier = NOW * width, KNOWN * width, EARLIER * width
    for d in range(first, last):
        cells, length, key = slice(indptr[d], indptr[d + 1]), np.float32(0), 0
        own_words, tokens = words[cells], counts[cells]
        n_cells = len(tokens)
        for k in range(0, width, LANES):
            store(scratch, now + k, zero)
            store(scratch, earlier + k, zero)
        for i in range(n_cells):
            row, topic = table[own_words[i]], topics[i]
            for k in range(n_topics):
                topic[k] = (row[k] + eta) * scale[k]
            inverses[i] = 0
            length += tokens[i]
            key = key * 31 + own_words[i] & 0xFFFFFF

        # The first update sees only the prior, so that the order of the words decides nothing.
        stride = max(n_cells, 1)
        for _ in range(MAX_UPDATES):
            for start in range(0, n_cells, stride):
                group = range(np.uint64(start), np.uint64(min(start + stride, n_cells)))
                for k in range(0, width, LANES):
                    store(scratch, known + k, load(scratch, now + k) + load(prior, k))
                for i in group:
                    at, seen, weight = np.int64(i) * width, zero, inverses[i] * tokens[i]
                    left_out = inverses[i] * (min(tokens[i], np.float32(1)) + margin)
                    for k in range(0, width, LANES):
                        old = load(terms, at + k)
                        others = at_least(load(scratch, known + k) - old * left_out, load(prior, k))
                        term = load(topics, at + k) * others
                        store(scratch, now + k, load(scratch, now + k) - old * weight)
                        store(terms, at + k, term)
                        seen += term
                    inverses[i] = np.float32(1) / total(seen)
                for i in group:
                    at, weight = np.int64(i) * width, inverses[i] * tokens[i]
                    for k in range(0, width, LANES):
                        add_to(scratch, now + k, load(terms, at + k) * weight)
            moved = zero
            for k in range(0, width, LANES):
                moved += at_least(load(scratch, now + k) - load(scratch, earlier + k), 0)
                store(scratch, earlier + k, load(scratch, now + k))
            if total(moved) <= settled * length:
                break
            stride = min(max(n_cells // 8, 1), 16)

        for k in range(n_topics):
            usage[d, k] = max(scratch[NOW, k], 0)
        for i in range(n_cells if len(slots) else 0):
            draw, seen, picked, u = first_draw(key + i), zero, zero, indptr[d] + i
            for k in range(0, width, LANES):
                term = load(terms, i * width + k)
                seen += term
                picked = if_less(seen * load(uniform, draw + k), term, group_of(k), picked)
            store_slots(slots, u * LANES, picked, seen * (inverses[i] * STEPS) + load(uniform, draw + width))
            likelihood[u] = 1 / (inverses[i] * (length - min(tokens[i], np.float32(1)) + alpha))


def analyse(
    posterior: Posterior, counts: csr_array, threads: Threads,
    by_cell: bool = True, margin: float = 0, settled: float = SETTLED,
) -> Analysis:  # fmt: skip
    """The local step for documents that the topics do not hold."""
    n_topics, width, n_cells = posterior.n_topics, padded(posterior.n_topics), counts.nnz * by_cell
    prior = aligned((width,))
    prior[:n_topics] = np.maximum(posterior.alpha * posterior.weights[:-1], 1e-12)
    scale = (1 / (posterior.sizes + posterior.eta * len(posterior.counts))).astype(np.float32)
    model = (posterior.counts, scale, prior, np.float32(posterior.eta), np.float32(margin), settled, UNIFORM)
    usage = np.empty((counts.shape[0], n_topics), np.float32)
    result = Analysis(usage, np.empty((n_cells, LANES), np.uint16), np.empty(n_cells, np.float32))

    def run(docs: tuple[int, int]) -> None:
        longest = np.diff(counts.indptr[docs[0] : docs[1] + 1]).max(initial=0)
        buffers = (*aligned((2, longest + 1, width)), aligned((longest,)), aligned((3, width)))
        _analyse(counts.indptr, counts.indices, counts.data, *model, *result, *docs, *buffers)

    n_calls = max(counts.nnz // CALL_CELLS // 2 * 2, min(1 + counts.nnz // 1000, threads.count))
    threads.map(run, pairwise(cut(counts.indptr, counts.shape[0], n_calls).tolist()))
    np.maximum(result.likelihood, 1e-20, out=result.likelihood)
    return result


def shares(posterior: Posterior, counts: csr_array, threads: Threads) -> Floats:
    """E π_jk = (N_jk + αβ_k) / Σ_k (N_jk + αβ_k)."""
    result = (
        analyse(posterior, counts, threads, by_cell=False).usage + posterior.alpha * posterior.weights[:-1]
    )
    result /= result.sum(1, keepdims=True)
    return result
