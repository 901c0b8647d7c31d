"""Kernels over the window's cells. A cell is one word of one document.

A cell's responsibilities r_k are kept in 16 slots. Slot l stands for the topics k ≡ l (mod 16): it
holds their total share, and one of them, drawn in proportion to its share. That is exact up to 16
topics and unbiased beyond, takes 32 bytes whatever K is, and needs no branch to read or write.
"""

import numpy as np

from hdptopics.inference.jit import kernel
from hdptopics.inference.lanes import (
    LANES,
    MAX_TOPICS,
    STEPS,
    add_to,
    first_lane,
    if_equal,
    if_less,
    larger,
    load,
    load_groups,
    load_shares,
    log,
    prefetch,
    spread,
    store,
    store_slots,
    total,
    which_less,
)  # fmt: skip
from hdptopics.inference.state import Floats, Ints

NOISE = 4096  #: offsets into the table of uniform numbers
NOISE_ROOM = NOISE + MAX_TOPICS + LANES
BEFORE, AFTER, TABLES, USAGE, SCALE = range(5)  #: the rows of a chunk's sums; the last two are scratch

#: Neighbours have learned from a token's last share, and hand some of it back. So this many tokens more
#: than its own are left out of each count. Without it, short texts stay spread over many topics.
DOCUMENT_ECHO, WORD_ECHO = 1.0, 0.5
#: Each update overshoots by this much, which about halves the number of sweeps.
OVERSHOOT = 0.5


@kernel
def reassign(
    indptr: Ints, words: Ints, counts: Floats, copies: Floats, slots: Ints, chunks: Ints,
    table: Floats, sizes: Floats, prior: Floats, live: Floats, eta: float, smoothing: float, noise: Floats,
    with_tables: bool, seed: int, base: int, fresh: Ints, sums: Floats,
) -> None:  # fmt: skip
    """The local step. Writes cell u's slots to `fresh[u - base]`, and each chunk's totals to `sums`.

    r_k ∝ (S⁻_wk + η) / (S⁻_k + Wη) × (N⁻_jk + αβ_k), where S⁻ leaves out the document, with all its
    copies, and N⁻ leaves out one token. `smoothing` is Wη, and `chunks` divide the documents.
    """
    width, zero = table.shape[1], spread(0)
    for chunk in range(len(chunks) - 1):
        out = chunk * sums.shape[1] * width
        usage, scale = out + USAGE * width, out + SCALE * width
        for d in range(chunks[chunk], chunks[chunk + 1]):
            for k in range(0, width, LANES):
                store(sums, usage + k, zero)
            for u in range(indptr[d], indptr[d + 1]):
                groups, mass = load_groups(slots, u * LANES), load_shares(slots, u * LANES) * counts[u]
                row, here = words[u] * width, zero
                for k in range(0, width, LANES):
                    prefetch(table, row + k, False)
                    add_to(sums, usage + k, if_equal(groups, here, mass, zero))
                    here += LANES
            for k in range(0, width, LANES):
                own = load(sums, usage + k) * copies[d]
                store(sums, scale + k, load(live, k) / (larger(load(sizes, k) - own, 0) + smoothing))
                add_to(sums, out + BEFORE * width + k, own)

            # N_j is corrected after each quarter of the document, so that cells need not wait for each other.
            stride = min(max((indptr[d + 1] - indptr[d]) // 4, 1), 16)
            for start in range(indptr[d], indptr[d + 1], stride):
                stop = min(start + stride, indptr[d + 1])
                for u in range(start, stop):
                    groups, shares = load_groups(slots, u * LANES), load_shares(slots, u * LANES)
                    own_tokens, own_words = (
                        shares * (1 + DOCUMENT_ECHO),
                        shares * (counts[u] * copies[d] + WORD_ECHO),
                    )
                    row, luck = words[u] * width, (u + seed) * 2654435761 >> 12 & NOISE - 1
                    seen, picked, here = zero, zero, zero
                    for k in range(0, width, LANES):
                        n, s = load(sums, usage + k), load(table, row + k)
                        n, s = (
                            if_equal(groups, here, n - own_tokens, n),
                            if_equal(groups, here, s - own_words, s),
                        )
                        term = (larger(s, 0) + eta) * load(sums, scale + k) * (larger(n, 0) + load(prior, k))
                        seen += term
                        picked = if_less(seen * load(noise, luck + k), term, here, picked)
                        here += LANES
                    pushed = larger(seen * (1 + OVERSHOOT) - shares * OVERSHOOT * total(seen), 0)
                    steps = pushed * (np.float32(STEPS) / total(pushed)) + load(noise, luck + width)
                    store_slots(fresh, (u - base) * LANES, picked, steps)
                for u in range(start, stop):
                    old, lost = load_groups(slots, u * LANES), load_shares(slots, u * LANES) * counts[u]
                    at, here = (u - base) * LANES, zero
                    new, gained = load_groups(fresh, at), load_shares(fresh, at) * counts[u]
                    for k in range(0, width, LANES):
                        add_to(
                            sums,
                            usage + k,
                            if_equal(new, here, gained, zero) - if_equal(old, here, lost, zero),
                        )
                        here += LANES

            for k in range(0, width, LANES):
                add_to(sums, out + AFTER * width + k, load(sums, usage + k) * copies[d])
            for k in range(0, width * with_tables, LANES):
                # Expected tables: P(N > 0) ≈ 1 − exp(−N), times the tables of N / P tokens.
                n, a = larger(load(sums, usage + k), 1e-9), load(prior, k)
                odds = n * (1 + n * (0.5 + n * (1 / 6 + n / 20)))
                present = odds / (1 + odds)
                add_to(
                    sums,
                    out + TABLES * width + k,
                    present * (1 + a * log((a + n / present - 0.5) / (a + 0.5))),
                )


@kernel
def recount(
    indptr: Ints, words: Ints, counts: Floats, copies: Floats, first: int, last: int, low: int, high: int,
    fresh: Ints, slots: Ints, table: Floats,
) -> None:  # fmt: skip
    """Put `fresh` in the place of `slots` and correct `table`, for some documents and a range of words.

    Threads take different words, so each sum is made in one order whatever their number.
    """
    width, zero, base = table.shape[1], spread(0), indptr[first]
    for d in range(first, last):
        for u in range(indptr[d], indptr[d + 1]):
            if low <= words[u] < high:
                row, weight, at = words[u] * width, counts[u] * copies[d], (u - base) * LANES
                old, lost = load_groups(slots, u * LANES), load_shares(slots, u * LANES) * weight
                new, shares = load_groups(fresh, at), load_shares(fresh, at)
                store_slots(slots, u * LANES, new, shares * STEPS)
                gained, here, soon = shares * weight, zero, words[min(u + 4, len(words) - 1)]
                ahead = soon * width if low <= soon < high else row  # another core may hold that row
                for k in range(0, width, LANES):
                    prefetch(table, ahead + k, True)
                    add_to(
                        table, row + k, if_equal(new, here, gained, zero) - if_equal(old, here, lost, zero)
                    )
                    here += LANES


@kernel
def relabel(
    indptr: Ints, words: Ints, slots: Ints, affected: Floats, target: Ints, child: Ints, part: Ints,
    parts: Floats, noise: Floats, fresh: Ints, first: int, last: int,
) -> None:  # fmt: skip
    """Write slots for new columns to `fresh`.

    An `affected` topic k goes to column `target[k]`, but for a share `parts[part[k], w]` to `child[k]`.
    """
    zero = spread(0)
    for u in range(indptr[first], indptr[last]):
        groups, shares = load_groups(slots, u * LANES), load_shares(slots, u * LANES)
        moving, here = zero, zero
        for k in range(0, len(affected), LANES):
            moving += if_equal(groups, here, load(affected, k), zero)
            here += LANES
        store_slots(fresh, u * LANES, groups * (1 - moving), shares * (1 - moving) * STEPS)
        bits = which_less(0, shares * moving)
        while bits:
            lane = first_lane(bits)
            bits &= bits - 1
            slot = np.int64(slots[u, lane])
            k, steps = (slot >> 9) * LANES + lane, slot & 511
            luck = (u * LANES + lane) * 2654435761 >> 12 & NOISE - 1
            moved = min(np.int64(parts[part[k], words[u]] * steps + noise[luck]), steps)
            for column, amount in ((target[k], steps - moved), (child[k], moved)):
                held = np.int64(fresh[u, column % LANES])
                both = (held & 511) + amount  # two topics that share a lane draw for it
                group = column // LANES if noise[luck + 1] * both < amount else held >> 9
                fresh[u, column % LANES] = group << 9 | np.minimum(both, 511)


@kernel
def list_entries(
    indptr: Ints, slots: Ints, least: float, entries: Ints, first: int, last: int, places: Ints
) -> None:  # fmt: skip
    """Write (document, 256 × cell + steps) for each share above `least` at its topic's advancing place.

    With no room in `entries`, it only advances: that counts them.
    """
    for d in range(first, last):
        for u in range(indptr[d], indptr[d + 1]):
            bits = which_less(least, load_shares(slots, u * LANES))
            while bits:
                lane = first_lane(bits)
                bits &= bits - 1
                slot = np.int64(slots[u, lane])
                k = (slot >> 9) * LANES + lane
                if len(entries):
                    entries[places[k], 0], entries[places[k], 1] = d, u * 256 + np.minimum(slot & 511, 255)
                places[k] += 1
