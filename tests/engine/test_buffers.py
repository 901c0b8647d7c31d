"""Slots that states share: whatever one of them goes on to do, the others keep theirs."""

import copy

import numpy as np
import planted

from hdptopics import HDP, load
from hdptopics.core.threads import Threads
from hdptopics.inference.predictive import buffers


def test_only_the_first_to_ask_gets_the_spare_cells():
    old = buffers.copied(np.arange(1600, dtype=np.uint16).reshape(100, 16), Threads())
    first, second = (buffers.behind(10, old, Threads()) for _ in range(2))
    assert np.shares_memory(first, old) and not np.shares_memory(second, first)
    too_many = buffers.behind(41, first, Threads())
    assert not np.shares_memory(too_many, first)
    for slots in (first, second, too_many):
        np.testing.assert_array_equal(slots[-100:], old)
        assert not slots[:-100].any()


def test_forks_of_a_stream_go_their_own_ways(tmp_path):
    """Small batches share slots. The new theme's birth, and the whole sweeps, then change old ones."""
    batches, _ = planted.stream(5, [(1500, 0)] + [(10, 0)] * 3 + [(10, 4)] * 16)
    model, earlier = HDP(n_jobs=2).fit(batches[0]), []
    for batch in batches[1:]:
        earlier.append((copy.copy(model), model._model.state.slots.copy()))
        earlier[-1][0].checkpoint(tmp_path / "before")
        model.partial_fit(batch)
        copy.copy(earlier[-1][0]).partial_fit(batches[1][:7])
        alone = load(tmp_path / "before").partial_fit(batch)
        np.testing.assert_array_equal(model._model.state.slots, alone._model.state.slots)
    assert model.events_
    for fork, slots in earlier:
        np.testing.assert_array_equal(fork._model.state.slots, slots)
