"""Vector arithmetic and packed slots, against plain NumPy."""

import numba
import numpy as np
import pytest

from hdptopics.inference import lanes
from hdptopics.inference.lanes import LANES
from hdptopics.inference.predictive.slots import (
    MAX_TOPICS,
    STEPS,
    group_of,
    load_groups,
    load_steps,
    store_slots,
)


@numba.njit
def calculate(a, b, out):
    for i in range(len(a)):
        x, y = lanes.load(a, i * LANES), lanes.load(b, i * LANES)
        lanes.store(out[0], i * LANES, lanes.log(x))
        lanes.store(out[1], i * LANES, lanes.spread(lanes.total(y)))
        lanes.store(out[2], i * LANES, (2 - y) * y / (y + 3))
        lanes.store(out[3], i * LANES, lanes.if_less(x, y, 1, lanes.larger(y, 0.5)))
        lanes.add_to(out[3], i * LANES, y)
        lanes.store(out[4], i * LANES, lanes.exp(y * -87))
        lanes.store(out[5], i * LANES, lanes.spread(lanes.largest(y - 2)))
        lanes.store(out[6], i * LANES, lanes.at_least(y - 0.5, 0.25) + lanes.at_least(y - 0.5, 0))


@numba.njit
def pack(firsts, steps, slots, out):
    for i, first in enumerate(firsts):
        at = i * LANES
        store_slots(slots, at, group_of(first), lanes.load(steps, at))
        lanes.store(
            out, at, lanes.if_equal(load_groups(slots, at), group_of(first), load_steps(slots, at), -1)
        )


def test_arithmetic():
    a = np.geomspace(1e-37, 1e38, 1000 * LANES).astype(np.float32).reshape(-1, LANES)
    b, out = np.random.default_rng(0).random(a.shape, np.float32), np.empty((7, *a.shape), np.float32)
    calculate(a, b, out)
    x, y = a.astype(float), b.astype(float)
    np.testing.assert_allclose(out[0], np.log(x), rtol=2e-7, atol=1e-5)
    np.testing.assert_allclose(out[1], y.sum(1, keepdims=True).repeat(LANES, 1), rtol=1e-6)
    np.testing.assert_allclose(out[2], (2 - y) * y / (y + 3), rtol=1e-6)
    np.testing.assert_allclose(out[3], np.where(x < y, 1, np.maximum(y, 0.5)) + y, rtol=1e-6)
    np.testing.assert_allclose(out[4], np.exp((b * -87).astype(float)), rtol=1e-5)
    np.testing.assert_array_equal(out[5], (b - 2).max(1, keepdims=True).repeat(LANES, 1))
    np.testing.assert_allclose(out[6], np.maximum(y - 0.5, 0.25) + np.maximum(y - 0.5, 0), rtol=1e-6)


def test_every_group_and_share_survives_packing():
    grid = np.meshgrid(np.arange(0, MAX_TOPICS, LANES), np.arange(STEPS + 1))
    firsts, steps = grid[0].ravel(), grid[1].repeat(LANES).astype(np.float32)
    slots, out = np.empty(len(steps), np.uint16), np.empty_like(steps)
    pack(firsts, steps + np.float32(0.99), slots, out)
    np.testing.assert_array_equal(out, steps)
    np.testing.assert_array_equal([slots >> 9, slots & 511], [firsts.repeat(LANES) // LANES, steps])


@pytest.mark.parametrize("shape", [(1,), (3, 16), (0, 32)])
def test_aligned_arrays_are_zeros_on_a_cache_line(shape):
    array = lanes.aligned(shape)
    assert array.shape == shape and not array.any() and (array.ctypes.data % 64 == 0 or not array.size)
