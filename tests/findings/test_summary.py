from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scored import days, findings_of, summarise

from hdptopics.core import storage
from hdptopics.findings import Summary


def corpus(size=1500):
    rng = np.random.default_rng(0)
    return {
        "shares": rng.dirichlet([0.3] * 3, size) * (rng.random((size, 1)) < 0.9),
        "dates": np.datetime64("2001-01-01") + rng.integers(0, 5000, size),
        "groups": rng.choice(["a", "b", "c", "C "], size),
        "weights": rng.gamma(2, size=size),
    }


def assert_same(*summaries):
    one, other = map(findings_of, summaries)
    for table in ("table", "trend_table", "group_table"):
        pd.testing.assert_frame_equal(getattr(one, table)(), getattr(other, table)())
    assert [one.examples(k) for k in range(3)] == [other.examples(k) for k in range(3)]
    assert one.summary.unassigned == other.summary.unassigned


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.integers(0, 1500), max_size=4))
def test_summaries_of_blocks_add_up_to_that_of_the_whole(cuts):
    columns, cuts = corpus(), [0, *sorted(cuts), 1500]
    parts = [
        summarise(**{name: column[start:end] for name, column in columns.items()}, first=start + 1)
        for start, end in pairwise(cuts)
    ]
    assert_same(sum(parts, Summary()), summarise(**columns))


@pytest.mark.parametrize("size", [50, 1500])
def test_a_summary_comes_back_from_a_file(tmp_path, size):
    summary = summarise(**corpus(size))
    storage.write(tmp_path / "summary", "Summary", *summary.export())
    assert_same(Summary.restore(*storage.read(tmp_path / "summary")[1:3]), summary)


def test_an_empty_summary_comes_back_and_has_no_findings():
    summary = Summary.restore(*summarise([[0]], dates=days("2020", "2020"), groups="a").export())
    found = findings_of(summary)
    assert (summary.unassigned, found.trend(), found.groups(), found.examples(0)) == (1, None, None, [])


def test_a_summary_stops_growing():
    summary, sizes = Summary(), []
    for update in range(220):
        rows = 20 * update + np.arange(20)
        dates = np.datetime64("2000-01-01") + rows
        summary += summarise(np.ones((20, 1)), first=rows[0], dates=dates, groups=rows, update=update)
        sizes.append(sum(array.nbytes for array in summary.export()[0].values()))
    assert sizes[-1] < 1.1 * sizes[109]
    assert summary.documents == summary.groups.documents.sum() == summary.dates.documents.sum() == 4400


def test_topics_are_sorted_by_the_rows_that_they_lead():
    table = findings_of(summarise([[0.3, 0.4, 0.3]] * 3 + [[0, 0, 1]], [2, 5, 8])).table()
    columns = ["id", "documents", "document_share", "unsure"]
    assert table[columns].to_numpy().tolist() == [[5, 3, 0.75, 3], [8, 1, 0.25, 0], [2, 0, 0, 0]]
    assert "weighted_documents" not in table


def test_weights_decide_shares_and_order():
    table = findings_of(summarise(np.eye(2)[[0, 1] * 50], weights=[0.2, 1.8] * 50)).table()
    columns = ["id", "share", "document_share", "documents", "weighted_documents"]
    assert table[columns].to_numpy() == pytest.approx(
        np.array([[1, 0.9, 0.9, 50, 90], [0, 0.1, 0.1, 50, 10]])
    )


def test_examples_are_typical_whole_and_not_copies():
    texts = ["very good"] + ["the soup was cold and the bread stale"] * 500
    texts += [
        "The soup was cold and the bread stale too",
        "waiters forgot our order " * 200,
        "another matter",
    ]
    shares = [[1, 0]] * 503 + [[0.4, 0.6]]
    summary = summarise(shares, typicality=[0.1] + [0.9] * 500 + [0.8, 0.7, 1])
    examples = findings_of(summary, texts).examples(0)
    assert [(e.name, e.text) for e in examples] == [("R2", texts[1]), ("R503", texts[502]), ("R1", texts[0])]
