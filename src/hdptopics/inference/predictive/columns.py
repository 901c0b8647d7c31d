"""Kernels that find and rewrite a topic's slots (see `slots`), for moves."""

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.lanes import (
    LANES,
    first_lane,
    if_equal,
    load,
    spread,
    which_less,
)
from hdptopics.inference.predictive.slots import (
    STEPS,
    first_draw,
    group_of,
    load_groups,
    load_shares,
    pack,
    store_slots,
    unpack,
)
from hdptopics.inference.state import Floats, Ints


@kernel
def relabel(
    words: Ints, slots: Ints, affected: Floats, target: Ints, child: Ints, part: Ints,
    parts: Floats, uniform: Floats, first: int, last: int, before: Ints,
) -> None:  # fmt: skip
    """Rewrite some cells' slots for new columns. `before` is scratch for one cell.

    An `affected` topic k goes to column `target[k]`, but for a share `parts[part[k], w]` to `child[k]`.
    """
    zero = spread(0)
    for u in range(first, last):
        groups, shares = load_groups(slots, u * LANES), load_shares(slots, u * LANES)
        moving = zero
        for k in range(0, len(affected), LANES):
            moving += if_equal(groups, group_of(k), load(affected, k), zero)
        store_slots(before, 0, groups, shares * STEPS)
        store_slots(slots, u * LANES, groups * (1 - moving), shares * (1 - moving) * STEPS)
        bits = which_less(0, shares * moving)
        while bits:
            lane = first_lane(bits)
            bits &= bits - 1
            k, steps = unpack(np.int64(before[lane]), lane)
            draw = first_draw(u * LANES + lane)
            moved = min(np.int64(parts[part[k], words[u]] * steps + uniform[draw]), steps)
            for column, amount in ((target[k], steps - moved), (child[k], moved)):
                other, kept = unpack(np.int64(slots[u, column % LANES]), column % LANES)
                both = kept + amount  # two topics that share a lane draw for it
                slots[u, column % LANES] = pack(column if uniform[draw + 1] * both < amount else other, both)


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
            bits |= which_less(least, load_shares(slots, (start + i) * LANES)) << i * LANES
        while bits:
            u, lane = start + first_lane(bits) // LANES, first_lane(bits) % LANES
            bits &= bits - 1
            k, steps = unpack(np.int64(slots[np.uint64(u), lane]), lane)
            if len(entries):
                while u >= indptr[d + 1]:
                    d += 1
                entries[places[k], 0], entries[places[k], 1] = d, u * 256 + np.minimum(steps, 255)
            places[k] += 1
