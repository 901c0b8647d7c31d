import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scored import Event, days, summarise

from hdptopics.core import storage
from hdptopics.findings import Summary, coherence, cooccurrence

TOP = {0: ["w0", "w1", "w2"], 1: ["w3", "w4", "w5"]}


def corpus(size=1500):
    rng = np.random.default_rng(0)
    return {
        "shares": rng.dirichlet([0.3] * 3, size),
        "counts": rng.poisson(0.1, (size, 40)),
        "texts": np.array([f"text{n}" for n in range(size)]),
        "dates": np.datetime64("2001-01-01") + rng.integers(0, 5000, size),
        "groups": rng.choice(["a", "b", "c"], size),
    }


def assert_same(one, other):
    for kind in (Summary.trend, Summary.by_group):
        assert kind(one).names == kind(other).names
        assert kind(one).high == pytest.approx(kind(other).high)
    assert [one.examples(k) for k in range(3)] == [other.examples(k) for k in range(3)]
    assert one.coherence(TOP) == other.coherence(TOP)
    assert (one.unassigned, one.led(range(3))) == (other.unassigned, other.led(range(3)))


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.integers(0, 1500), max_size=4))
def test_summaries_of_blocks_add_up_to_that_of_the_whole(cuts):
    columns = corpus()
    blocks = np.split(np.arange(1500), sorted(cuts))
    parts = [summarise(**{name: column[rows] for name, column in columns.items()}) for rows in blocks]
    assert_same(sum(parts, Summary()), summarise(**columns))


@pytest.mark.parametrize("size", [50, 1500])
def test_a_summary_comes_back_from_a_file(tmp_path, size):
    summary = summarise(**corpus(size))
    storage.write(tmp_path / "summary", "Summary", *summary.export())
    assert_same(Summary.restore(*storage.read(tmp_path / "summary")[1:3]), summary)


def test_an_empty_summary_comes_back_and_has_no_findings():
    summary = Summary.restore(*summarise([[np.nan]], counts=[[0]], dates=days("2020", "2020")).export())
    assert (summary.unassigned, summary.trend(), summary.by_group(), summary.examples(0)) == (
        1,
        None,
        None,
        [],
    )


def test_a_summary_stops_growing(monkeypatch):
    monkeypatch.setattr(cooccurrence, "MOST_ENTRIES", 2000)
    summary, sizes = Summary(), []
    for update in range(220):
        counts = np.random.default_rng(update).poisson(0.5, (20, 40))
        rows = 20 * update + np.arange(20)
        dates = np.datetime64("2000-01-01") + rows
        summary += summarise(np.ones((20, 1)), counts=counts, dates=dates, groups=rows, update=update)
        sizes.append(sum(array.nbytes for array in summary.export()[0].values()))
    assert sizes[-1] < 1.1 * sizes[109]
    assert summary.documents == summary.by_group().documents.sum() == summary.trend().documents.sum() == 4400


def test_coherence_matches_its_definition():
    counts = np.unique(np.random.default_rng(0).poisson(0.4, (300, 40)), axis=0)
    has = counts > 0
    pairs = [
        (has[:, a].mean(), has[:, b].mean(), (has[:, a] & has[:, b]).mean())
        for a, b in combinations(range(3), 2)
    ]
    expected = np.mean([math.log(both / (a * b)) / -math.log(both) for a, b, both in pairs])
    assert coherence(sparse.csr_array(counts), [[0, 1, 2]]) == pytest.approx([expected])
    assert summarise(np.ones((len(counts), 1)), counts=counts).coherence(TOP)[0] == pytest.approx(expected)


def test_coherence_is_finite_when_a_word_is_lacking_everywhere_or_alone():
    summary = summarise([[1.0], [1.0]], counts=[[1, 1, 0, 1], [1, 1, 0, 0]])
    scores = summary.coherence({0: ["w0", "w1", "w2"], 1: ["w0", "unknown"], 2: ["w0"]})
    assert scores == pytest.approx({0: -1 / 3, 1: -1, 2: 0})


def test_coherence_follows_words_when_their_columns_change():
    summary = summarise([[1.0], [1.0]], counts=[[1, 1, 0], [0, 0, 1]])
    summary.add([0], np.ones((1, 1)), sparse.csr_array([[1, 0, 1]]), ["fresh", "w1", "w2"])
    assert summary.coherence({0: ["w0", "w1"], 1: ["w0", "w2"]}) == pytest.approx({0: 1, 1: -1})


def test_examples_are_neither_copies_nor_two_words():
    texts = ["very good"] + ["the soup was cold and the bread stale"] * 500
    texts += [
        "The soup was cold and the bread stale too",
        "waiters forgot our order twice",
        "on another matter",
    ]
    share = np.array([1.0] + [0.95] * 500 + [0.8, 0.7, 0.05])
    counts = [np.arange(9) < len(set(text.split())) for text in texts]
    examples = summarise(np.c_[share, 1 - share], counts=counts, texts=texts).examples(0)
    assert [(example.name, example.text) for example in examples] == [(2, texts[1]), (503, texts[502])]


def test_two_words_will_do_when_there_is_nothing_longer():
    summary = summarise([[1.0]], counts=[[1, 1]], texts=["very good"], names=["R_17"])
    assert summary.examples(0)[0][:3] == ("R_17", 1.0, "very good")


def test_examples_go_to_the_right_side_of_a_split_and_come_together_in_a_merge():
    summary = summarise([[0.9], [0.8]], texts=["cats purr", "dogs bark"])
    summary.follow(
        [Event("split", 4, (0,))], [0, 4], lambda texts: np.eye(2)[[int("dog" in t) for t in texts]]
    )
    assert [[e.text for e in summary.examples(k)] for k in (0, 4)] == [["cats purr"], ["dogs bark"]]
    summary.follow([Event("merged", 0, (0, 4))], [0], lambda texts: np.ones((len(texts), 1)))
    assert [len(summary.examples(k)) for k in (0, 4)] == [2, 0]
