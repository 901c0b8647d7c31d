"""Kernels that sweep the window's cells, whose responsibilities are kept in `slots`."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from hdptopics.core.jit import kernel
from hdptopics.inference import atomics
from hdptopics.inference.lanes import (
    LANES,
    add_to,
    at_least,
    if_equal,
    if_less,
    load,
    log,
    prefetch,
    spread,
    store,
    total,
)  # fmt: skip
from hdptopics.inference.predictive.slots import (
    STEPS,
    first_draw,
    group_of,
    load_groups,
    load_steps,
    store_slots,
)
from hdptopics.inference.state import Floats, Ints

PATIENCE = 20_000  #: looks at the next task, some microseconds' worth, before a thread gives way
AHEAD = 8  #: cells by which a row of the table is asked for before its use
BEFORE, AFTER, TABLES = range(3)  #: the rows of a chunk's sums
STRIDE = 16  #: the most cells that are updated together
#: The rows of a thread's scratch: N_j + αβ, 1 / (S⁻ + Wη), η times that, and each cell's running sums.
USAGE, SCALE, FLOOR, RUNNING = range(4)
SCRATCH_ROWS = RUNNING + STRIDE

#: With fewer other cells than this, a document's margin shrinks, or nothing of the document would be left.
NEIGHBOURS = 4
#: Each update overshoots by this much, which about halves the number of sweeps.
OVERSHOOT = 0.5


@register_jitable
def _change(k: int, new: Any, gained: Any, old: Any, lost: Any) -> Any:
    """What the topics from k on gain from a cell's new slots, less what they had from its old ones."""
    return if_equal(new, group_of(k), gained, 0) - if_equal(old, group_of(k), lost, 0)


@kernel
def reassign(
    indptr: Ints, words: Ints, counts: Floats, copies: Floats, slots: Ints, first: int, last: int,
    table: Floats, sizes: Floats, prior: Floats, live: Floats, eta: float, smoothing: float,
    margin: float, word_margin: float, uniform: Floats, with_tables: bool, seed: int, base: int,
    fresh: Ints, sums: Floats, scratch: Floats,
) -> None:  # fmt: skip
    """The local step for some documents. Writes cell u's slots to `fresh[u - base]`, and totals to `sums`.

    r_k ∝ (S⁻_wk + η) / (S⁻_k + Wη) × (N⁻_jk + αβ_k), where S⁻ leaves out the document, with all its
    copies, and the `word_margin`. N⁻ leaves out one token and the `margin`. `smoothing` is Wη.
    Indices are cast to unsigned, or Numba would test each for being negative.
    """
    width, zero, step = table.shape[1], spread(0), np.float32(1 / STEPS)
    usage, scale, floor, running = USAGE * width, SCALE * width, FLOOR * width, RUNNING * width
    for k in range(0, 3 * width, LANES):
        store(sums, k, zero)
    for d in range(first, last):
        begin, end = int(indptr[d]), int(indptr[d + 1])
        for k in range(0, width, LANES):
            store(scratch, usage + k, zero)
        for u in range(begin, end):
            groups, weight = load_groups(slots, u * LANES), counts[np.uint64(u)] * step
            mass = load_steps(slots, u * LANES) * weight
            for k in range(0, width, LANES):
                add_to(scratch, usage + k, if_equal(groups, group_of(k), mass, zero))
        left_out = np.float32(1 + margin * min((end - begin - 1) / NEIGHBOURS, 1)) * step
        n_copies = copies[d]
        for k in range(0, width, LANES):
            own = load(scratch, usage + k) * n_copies
            inverse = load(live, k) / (at_least(load(sizes, k) - own, 0) + smoothing)
            store(scratch, scale + k, inverse)
            store(scratch, floor + k, inverse * eta)
            add_to(scratch, usage + k, load(prior, k))
            add_to(sums, BEFORE * width + k, own)

        # N_j is corrected after each quarter of the document, so that cells need not wait for each other.
        stride = min(max((end - begin) // 4, 1), STRIDE)
        start = begin
        while start < end:  # a stride takes three loops, since the processor overlaps only short ones
            stop = min(start + stride, end)
            for u in range(start, stop):
                groups, steps = load_groups(slots, u * LANES), load_steps(slots, u * LANES)
                own = (counts[np.uint64(u)] * n_copies + word_margin) * step
                row, at = words[np.uint64(u)] * width, running + (u - start) * width
                ahead = words[np.uint64(min(u + AHEAD, len(words) - 1))] * width
                seen = zero
                for k in range(0, width, LANES):
                    prefetch(table, ahead + k, False)
                    held = if_equal(groups, group_of(k), steps, zero)
                    n = at_least(load(scratch, usage + k) - held * left_out, load(prior, k))
                    s = at_least(load(table, row + k) - held * own, 0)
                    seen += (s * load(scratch, scale + k) + load(scratch, floor + k)) * n
                    store(scratch, at + k, seen)
            for u in range(start, stop):
                at, draw = running + (u - start) * width, first_draw(u + seed)
                seen = load(scratch, at + width - LANES)
                drawn, picked = seen * load(uniform, draw), zero
                for k in range(LANES, width, LANES):
                    picked = if_less(load(scratch, at + k - LANES), drawn, group_of(k), picked)
                behind = total(seen) * np.float32(OVERSHOOT / (1 + OVERSHOOT) / STEPS)
                pushed = at_least(seen - load_steps(slots, u * LANES) * behind, 0)
                steps = pushed * (np.float32(STEPS) / total(pushed)) + load(uniform, draw + LANES)
                store_slots(fresh, (u - base) * LANES, picked, steps)
            for u in range(start, stop):
                weight, at = counts[np.uint64(u)] * step, (u - base) * LANES
                old, lost = load_groups(slots, u * LANES), load_steps(slots, u * LANES)
                new, gained = load_groups(fresh, at), load_steps(fresh, at)
                for k in range(0, width, LANES):
                    add_to(scratch, usage + k, _change(k, new, gained, old, lost) * weight)
            start = stop

        for k in range(0, width, LANES):
            add_to(sums, AFTER * width + k, (load(scratch, usage + k) - load(prior, k)) * n_copies)
        for k in range(0, width * with_tables, LANES):
            # Expected tables: P(N > 0) ≈ 1 − exp(−N), times the tables of N / P tokens.
            n, a = at_least(load(scratch, usage + k) - load(prior, k), 1e-9), load(prior, k)
            odds = n * (1 + n * (0.5 + n * (1 / 6 + n / 20)))
            present = odds / (1 + odds)
            add_to(
                sums,
                TABLES * width + k,
                present * (1 + a * log((a + n / present - 0.5) / (a + 0.5))),
            )


@kernel
def sort_cells(words: Ints, owners: Ints, first: int, last: int, order: Ints, starts: Ints) -> None:
    """List some cells in `order`, by the owner of their word. Each owner's part begins at its `starts`."""
    places = np.zeros(len(starts), np.int64)
    for u in range(first, last):
        places[owners[words[u]] + 1] += 1
    places = first + np.cumsum(places)
    for owner in range(len(starts)):
        starts[owner] = places[owner]
    for u in range(first, last):
        order[places[owners[words[u]]]] = u
        places[owners[words[u]]] += 1


@kernel
def recount(
    words: Ints, weights: Floats, mine: Ints, base: int, fresh: Ints, slots: Ints, table: Floats
) -> None:
    """Count `fresh[u - base]` into `table`, for each cell u of `mine`. It replaces `slots`, if there are any.

    Threads own different words, so each sum is made in one order whatever their number.
    """
    width, zero = table.shape[1], spread(0)
    for i in range(len(mine)):
        u, soon = np.uint64(mine[i]), np.uint64(mine[np.uint64(min(i + AHEAD, len(mine) - 1))])
        row, ahead, at = words[u] * width, words[soon] * width, (mine[i] - base) * LANES
        new, gained, old, lost = load_groups(fresh, at), load_steps(fresh, at), zero, zero
        weight = weights[u] * np.float32(1 / STEPS)
        if len(slots):
            old, lost = load_groups(slots, mine[i] * LANES), load_steps(slots, mine[i] * LANES)
            store_slots(slots, mine[i] * LANES, new, gained)
        for k in range(0, width, LANES):
            prefetch(table, ahead + k, True)
            add_to(table, row + k, _change(k, new, gained, old, lost) * weight)


@kernel
def sweep(
    indptr: Ints, words: Ints, counts: Floats, copies: Floats, weights: Floats, slots: Ints,
    chunks: Ints, order: Ints, starts: Ints,
    seeds: Ints, table: Floats, sizes: Floats, vectors: Floats,
    eta: float, smoothing: float, margin: float, word_margin: float, uniform: Floats, with_tables: bool,
    fresh: Ints, sums: Floats, seen: Floats, begun: Ints, ended: Ints, scratch: Floats,
) -> bool:  # fmt: skip
    """Help with a sweep, and say whether its last task has begun. If not, the wait for another was long.

    Each block has a task for each of its `chunks`, which reassigns it, and then one for each owner of words,
    which recounts them. A task may begin once all those before its own kind have ended. Threads wait for that
    without sleeping, since waking one takes as long as a task. None holds a task between calls, so any
    one of them can finish the sweep alone.

    `vectors` has the `sizes` in float32, then αβ, then 1 for each real topic. `seen` gets each topic's
    tokens and tables.
    """
    n_blocks, n_chunks = len(seeds), len(sums)
    n_tasks, waited = n_chunks + starts.shape[1] - 1, 0
    while waited < PATIENCE:
        task = atomics.read(begun)
        block, i = task // n_tasks, task % n_tasks
        if block == n_blocks:
            return True
        if atomics.read(ended) < block * n_tasks + n_chunks * (i >= n_chunks) or not atomics.claim(
            begun, task
        ):
            waited += 1
            continue
        at, waited = block * n_chunks, 0
        base = np.int64(indptr[chunks[at]])
        if i < n_chunks:
            reassign(
                indptr, words, counts, copies, slots, chunks[at + i], chunks[at + i + 1],
                table, vectors[0], vectors[1], vectors[2], eta, smoothing, margin, word_margin, uniform,
                with_tables, seeds[block], base, fresh, sums[i], scratch,
            )  # fmt: skip
        else:
            mine = order[starts[block, i - n_chunks] : starts[block, i - n_chunks + 1]]
            recount(words, weights, mine, base, fresh, slots, table)
        for chunk in range(n_chunks * (i == n_chunks)):
            for k in range(len(sizes)):
                sizes[k] += np.float64(sums[chunk, AFTER, k]) - sums[chunk, BEFORE, k]
                vectors[0, k] = sizes[k]
                seen[0, k] += sums[chunk, AFTER, k]
                seen[1, k] += sums[chunk, TABLES, k]
        atomics.increment(ended)
    return False
