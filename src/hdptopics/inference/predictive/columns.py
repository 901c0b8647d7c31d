"""Kernels that find and rewrite a topic's slots (see `cells`), for moves."""

import numpy as np

from hdptopics.core.jit import kernel
from hdptopics.inference.lanes import (
    LANES,
    STEPS,
    first_lane,
    if_equal,
    load,
    load_groups,
    load_shares,
    spread,
    store_slots,
    which_less,
)
from hdptopics.inference.predictive.cells import NOISE
from hdptopics.inference.state import Floats, Ints


@kernel
def relabel(
    words: Ints, slots: Ints, affected: Floats, target: Ints, child: Ints, part: Ints,
    parts: Floats, noise: Floats, first: int, last: int, before: Ints,
) -> None:  # fmt: skip
    """Rewrite some cells' slots for new columns. `before` is scratch for one cell.

    An `affected` topic k goes to column `target[k]`, but for a share `parts[part[k], w]` to `child[k]`.
    """
    zero = spread(0)
    for u in range(first, last):
        groups, shares = load_groups(slots, u * LANES), load_shares(slots, u * LANES)
        moving, here = zero, zero
        for k in range(0, len(affected), LANES):
            moving += if_equal(groups, here, load(affected, k), zero)
            here += LANES
        store_slots(before, 0, groups, shares * STEPS)
        store_slots(slots, u * LANES, groups * (1 - moving), shares * (1 - moving) * STEPS)
        bits = which_less(0, shares * moving)
        while bits:
            lane = first_lane(bits)
            bits &= bits - 1
            slot = np.int64(before[lane])
            k, steps = (slot >> 9) * LANES + lane, slot & 511
            luck = (u * LANES + lane) * 2654435761 >> 12 & NOISE - 1
            moved = min(np.int64(parts[part[k], words[u]] * steps + noise[luck]), steps)
            for column, amount in ((target[k], steps - moved), (child[k], moved)):
                held = np.int64(slots[u, column % LANES])
                both = (held & 511) + amount  # two topics that share a lane draw for it
                group = column // LANES if noise[luck + 1] * both < amount else held >> 9
                slots[u, column % LANES] = group << 9 | np.minimum(both, 511)


@kernel
def list_entries(
    indptr: Ints, slots: Ints, least: float, entries: Ints, first: int, last: int, places: Ints
) -> None:  # fmt: skip
    """Write (document, 256 × cell + steps) for each share above `least` at its topic's advancing place.

    With no room in `entries`, it only advances: that counts them. Four cells share one loop over their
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
            slot = np.int64(slots[np.uint64(u), lane])
            k = (slot >> 9) * LANES + lane
            if len(entries):
                while u >= indptr[d + 1]:
                    d += 1
                entries[places[k], 0], entries[places[k], 1] = d, u * 256 + np.minimum(slot & 511, 255)
            places[k] += 1
