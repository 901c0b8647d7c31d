"""Kernels that find and rewrite a topic's slots (see `slots`), for moves."""

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.lanes import LANES, first_lane, if_equal, load, spread, which_less
from hdptopics.inference.predictive.slots import (
    STEPS,
    first_draw,
    group_of,
    load_groups,
    load_steps,
    pack,
    store_slots,
    unpack,
)
from hdptopics.inference.state import Floats, Ints


@kernel
def relabel(
    words: Ints, slots: Ints, parts: Floats, target: Ints, uniform: Floats,
    first: int, last: int, leaving: Ints,
) -> None:  # fmt: skip
    """In some cells, topic k gives a share `parts[w, k]` to `target[k]`. `leaving` is scratch for one cell.

    If `parts` has one row, it is for all words.
    """
    width, zero = parts.shape[1], spread(0)
    for u in range(first, last):
        groups, held = load_groups(slots, u * LANES), load_steps(slots, u * LANES)
        row, draw, part = words[np.uint64(u)] * width * (len(parts) > 1), first_draw(u), zero
        for k in range(0, width, LANES):
            part = if_equal(groups, group_of(k), load(parts, row + k), part)
        store_slots(leaving, 0, groups, held * part + load(uniform, draw))
        left = held - load_steps(leaving, 0)
        store_slots(slots, u * LANES, if_equal(left, 0, zero, groups), left)
        bits, cell = which_less(left, held), np.uint64(u)
        while bits:
            lane = first_lane(bits)
            bits &= bits - 1
            k, steps = unpack(np.int64(leaving[np.uint64(lane)]), lane)
            column = target[np.uint64(k)]
            place = np.uint64(column % LANES)
            other, kept = unpack(np.int64(slots[cell, place]), column % LANES)
            drawn = uniform[np.uint64(draw + LANES + lane)] * (
                kept + steps
            )  # two topics in a lane draw for it
            slots[cell, place] = pack(column if drawn < steps else other, kept + steps)


@kernel
def list_entries(
    indptr: Ints, slots: Ints, least: float, entries: Ints, first: int, last: int, places: Ints
) -> None:  # fmt: skip
    """Write (document, 256 × cell + steps) for each share above `least` at its topic's advancing place.

    If `entries` is empty, it only advances: that counts them. Four cells share one loop over their
    bits, since the end of each such loop is a missed branch.
    """
    d, stop = first, indptr[last]
    for start in range(indptr[first], stop, 4):
        bits = 0
        for i in range(min(4, stop - start)):
            bits |= which_less(least * STEPS, load_steps(slots, (start + i) * LANES)) << i * LANES
        while bits:
            u, lane = start + first_lane(bits) // LANES, first_lane(bits) % LANES
            bits &= bits - 1
            k, steps = unpack(np.int64(slots[np.uint64(u), lane]), lane)
            if len(entries):
                while u >= indptr[d + 1]:
                    d += 1
                entries[places[k], 0], entries[places[k], 1] = d, u * 256 + np.minimum(steps, 255)
            places[k] += 1
