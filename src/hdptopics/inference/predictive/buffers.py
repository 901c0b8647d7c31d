"""Slots with spare cells before them, so that a batch can join the window without a copy of it."""

from weakref import WeakValueDictionary

import numpy as np

from hdptopics.core.threads import Threads
from hdptopics.inference.state import Ints

COPIED = 1 << 17  #: cells whose slots are copied in one task
#: Buffers with spare cells, by the address at which their used part starts. Only the first to ask gets them,
#: so two models that go on from one state cannot write over each other.
_UNCLAIMED: WeakValueDictionary[int, Ints] = WeakValueDictionary()


def _tail(buffer: Ints, first: int, n_cells: int) -> Ints:
    slots = buffer[first : first + n_cells]
    _UNCLAIMED[slots.ctypes.data] = buffer
    return slots


def copied(slots: Ints, threads: Threads, n_new: int = 0) -> Ints:
    """A copy behind `n_new` empty cells. Its spare cells, half as many, take no memory until used."""
    n_cells = n_new + len(slots)
    copy = _tail(np.empty((n_cells // 2 + n_cells, slots.shape[1]), slots.dtype), n_cells // 2, n_cells)
    copy[:n_new] = 0
    pieces = (slice(first, first + COPIED) for first in range(0, len(slots), COPIED))
    threads.map(lambda piece: np.copyto(copy[n_new:][piece], slots[piece]), pieces)
    return copy


def behind(n_new: int, slots: Ints, threads: Threads) -> Ints:
    """`n_new` empty cells and then `slots`, whose memory the result may share."""
    if not n_new:
        return slots
    buffer = _UNCLAIMED.pop(slots.ctypes.data, None)
    if buffer is slots.base and buffer is not None:
        first = (slots.ctypes.data - buffer.ctypes.data) // buffer.strides[0] - n_new
        if first >= 0:
            buffer[first : first + n_new] = 0
            return _tail(buffer, first, n_new + len(slots))
    return copied(slots, threads, n_new)
