"""How a cell's responsibilities are packed. A cell is one word of one document.

Its r_k are kept in 16 slots. Slot l stands for the topics k ≡ l (mod 16): it holds their total share, and
one of them, drawn in proportion to its share. That is exact up to 16 topics and unbiased beyond, takes
32 bytes whatever K is, and needs no branch to read or write.

A slot has 16 bits: the topic's group, k // 16, in the top 7, and its share, in 256ths, in the other 9.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import register_jitable

from hdptopics.inference.lanes import FLOATS, INTS, LANES, SHORTS, VECTOR, access, every, intrinsic, spread
from hdptopics.inference.state import Ints

STEPS = 256  #: a share is a whole number of these
_SHARE_BITS = 9
_MOST_STEPS = (1 << _SHARE_BITS) - 1
MAX_TOPICS = LANES << 16 - _SHARE_BITS
NO_SLOTS: Ints = np.empty((0, LANES), np.uint16)

_GROUPS = (np.arange(MAX_TOPICS, dtype=np.int32) // LANES << _SHARE_BITS).view(np.float32)
_STARTS = 4096
#: Uniform numbers for the draws, kept short of 1 so that adding one never rounds a whole number up.
UNIFORM = np.random.default_rng(0).random(_STARTS + MAX_TOPICS + LANES, np.float32) * np.float32(1 - 2**-12)


@register_jitable
def first_draw(key: int) -> int:
    """Where in `UNIFORM` the draws for this key start."""
    return key * 2654435761 >> 12 & _STARTS - 1


@register_jitable
def group_of(first: int) -> Any:
    """What `load_groups` gives for the topics from `first` on. A table spares the arithmetic units."""
    return spread(_GROUPS[np.uint64(first)])


@register_jitable
def pack(topic: Any, steps: Any) -> Any:
    """The slot, in lane `topic % LANES`, that gives a topic so many steps."""
    return topic // LANES << _SHARE_BITS | np.minimum(steps, _MOST_STEPS)


@register_jitable
def unpack(slot: Any, lane: Any) -> tuple[Any, Any]:
    """A slot's topic and its steps."""
    return (slot >> _SHARE_BITS) * LANES + lane, slot & _MOST_STEPS


def whole(topics: Ints) -> Ints:
    """Slots that give each cell wholly to one topic."""
    slots = np.zeros((len(topics), LANES), np.uint16)
    slots[np.arange(len(topics)), topics % LANES] = pack(topics, STEPS)
    return slots


@intrinsic
def load_groups(_: Any, slots: Any, offset: Any) -> Any:
    """Each slot's group, as bits that can be compared and stored, but are not a number."""

    def build(builder: Any, at: Any) -> Any:
        groups = builder.and_(builder.zext(builder.load(at, align=2), INTS), every(INTS, ~_MOST_STEPS))
        return builder.bitcast(groups, FLOATS)

    return access(build, types.uint16, VECTOR)(slots, offset)


@intrinsic
def load_steps(_: Any, slots: Any, offset: Any) -> Any:
    """Each slot's share of its cell, in steps."""

    def build(builder: Any, at: Any) -> Any:
        steps = builder.and_(builder.zext(builder.load(at, align=2), INTS), every(INTS, _MOST_STEPS))
        return builder.sitofp(steps, FLOATS)

    return access(build, types.uint16, VECTOR)(slots, offset)


@intrinsic
def store_slots(_: Any, slots: Any, offset: Any, groups: Any, steps: Any) -> Any:
    """Pack groups and shares (in steps, rounded down)."""

    def build(builder: Any, at: Any, groups: Any, steps: Any) -> None:
        high = builder.bitcast(groups, INTS)
        builder.store(builder.trunc(builder.or_(high, builder.fptosi(steps, INTS)), SHORTS), at, align=2)

    return access(build, types.uint16, types.none)(slots, offset, groups, steps)
