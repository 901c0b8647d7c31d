"""The pool, the counters that kernels share, and sweeps on more threads than there are cores."""

import threading

import numba
import numpy as np
import planted
import pytest

from hdptopics.blocks.counts import canonical
from hdptopics.core.threads import Threads
from hdptopics.inference import atomics
from hdptopics.inference.lanes import LANES
from hdptopics.inference.predictive.schedule import Rule
from hdptopics.inference.predictive.window import Window


@numba.njit(nogil=True)
def take_tasks(begun, ended, taken):
    while True:
        task = atomics.read(begun)
        if task == len(taken):
            return
        if atomics.claim(begun, task):
            taken[task] += 1
            atomics.increment(ended)


def test_each_task_is_claimed_once():
    begun, ended = np.zeros((2, 16), np.int64)
    taken = np.zeros((4, 500_000), np.int64)
    with Threads(4) as threads:
        threads.map(lambda mine: take_tasks(begun, ended, mine), taken)
    assert (taken.sum(0) == 1).all() and ended[0] == taken.shape[1]


@pytest.mark.parametrize("count", [2, 5])
def test_jobs_may_use_the_pool_themselves(count):
    everyone = threading.Barrier(count, timeout=30)

    def job(n):
        everyone.wait()  # so that no thread is free to help
        return sum(threads.map(abs, range(-n, 0)))

    with Threads(count) as threads:
        assert threads.map(job, range(10, 10 + count)) == [n * (n + 1) // 2 for n in range(10, 10 + count)]


def swept(n_threads, n_topics=37):
    """A window of unequally weighted documents after three sweeps, and the last one's usage."""
    X, rng = canonical(planted.planted(8, 6000, 40, n_words=800)[0]), np.random.default_rng(0)
    topics, slots = rng.integers(n_topics, size=X.nnz), np.zeros((X.nnz, LANES), np.uint16)
    slots[np.arange(X.nnz), topics % LANES] = topics // LANES << 9 | 256
    with Threads(n_threads) as threads:
        window = Window(X, rng.uniform(0.3, 3, X.shape[0]), slots, np.zeros((0, n_topics)), threads)
        window.count_in()
        for _ in range(3):
            usage = window.sweep(window.n_docs, np.full(n_topics, 0.1), Rule(), 800, rng, True)
    return window, usage


def test_a_sweep_leaves_the_counts_that_its_slots_stand_for():
    window, usage = swept(2)
    cells, expected = window.docs.tocoo(), np.zeros(window.table.shape)
    tokens = (window.slots & 511) / 256 * (cells.data * window.copies[cells.row])[:, None]
    np.add.at(expected, (cells.col[:, None], (window.slots >> 9) * LANES + np.arange(LANES)), tokens)
    np.testing.assert_allclose(window.table, expected, rtol=1e-3, atol=0.02)
    for sizes in (window.sizes, usage.tokens):
        np.testing.assert_allclose(sizes, expected.sum(0)[: window.n_topics], rtol=1e-4)


@pytest.mark.parametrize("n_threads", [2, 3, 16])
def test_a_sweep_is_the_same_on_any_threads(n_threads):
    (alone, usage), (shared, shared_usage) = swept(1), swept(n_threads)
    np.testing.assert_array_equal(shared.slots, alone.slots)
    np.testing.assert_array_equal(shared.table, alone.table)
    np.testing.assert_array_equal(shared_usage, usage)
