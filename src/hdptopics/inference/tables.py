"""Whole passes over a words x topics table. NumPy's sums in float64 take five times as long."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdptopics.core.jit import kernel

Table = NDArray[np.floating[Any]]


@kernel
def _add_up(table: Table, by_row: Table, by_column: Table) -> None:
    for w in range(len(table)):
        total = 0.0
        for k in range(len(by_column)):
            total += table[w, k]
            by_column[k] += table[w, k]
        by_row[w] = total


def sums(table: Table) -> tuple[Table, Table]:
    """The sum of each row, and of each column."""
    by_row, by_column = np.empty(len(table)), np.zeros(table.shape[1])
    _add_up(np.ascontiguousarray(table, np.float32), by_row, by_column)
    return by_row, by_column


def sizes(table: Table) -> Table:
    """The tokens in each topic."""
    return sums(table)[1]


@kernel
def _conserve(table: Table, totals: Table, out: Table) -> None:
    for w in range(len(table)):
        total = np.float32(0)
        for k in range(out.shape[1]):
            total += max(table[w, k], np.float32(0))
        scale = np.float32(totals[w] / max(total, 1e-30))
        for k in range(out.shape[1]):
            out[w, k] = max(table[w, k], np.float32(0)) * scale


def conserved(table: Table, n_topics: int, totals: Table) -> Table:
    """The first columns, free of the slots' rounding: no count is negative, and each word has its total."""
    out = np.empty((len(table), n_topics), np.float32)
    _conserve(np.ascontiguousarray(table, np.float32), np.ascontiguousarray(totals, np.float64), out)
    return out
