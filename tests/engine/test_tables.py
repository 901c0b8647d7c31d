"""Passes over a table, against float64 NumPy."""

import numpy as np
import pytest

from hdptopics.inference import tables


@pytest.mark.parametrize("shape", [(0, 3), (50, 1), (20_000, 37)])
def test_sums_are_as_exact_as_float64(shape):
    table = np.random.default_rng(0).lognormal(0, 4, shape).astype(np.float32)
    for layout in (table, np.asfortranarray(table)):
        by_row, by_column = tables.sums(layout)
        np.testing.assert_allclose(by_row, table.sum(1, dtype=float), rtol=1e-12)
        np.testing.assert_allclose(by_column, table.sum(0, dtype=float), rtol=1e-12)


def test_conserved_counts_have_each_word_s_total():
    table = np.array([[1, 3, -0.01, 99], [0, 0, 0, 99], [1e-3, 0, 0, 99]], np.float32)
    counts = tables.conserved(table, 3, np.array([8, 0, 0]))
    np.testing.assert_allclose(counts, [[2, 6, 0], [0, 0, 0], [0, 0, 0]], rtol=1e-6)
