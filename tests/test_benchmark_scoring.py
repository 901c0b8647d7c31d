import numpy as np
import pytest
import scipy.sparse as sp
from planted import bars, recovered

from benchmarks import corpora, scoring


@pytest.fixture(scope="module")
def grid():
    counts, topics = bars(n_docs=500, length=100)
    return counts, topics, *scoring.split(counts)


def test_the_split_loses_no_token(grid):
    counts, _, train, (seen, unseen) = grid
    np.testing.assert_array_equal(train.sum(0) + seen.sum(0) + unseen.sum(0), counts.sum(0))
    assert unseen.sum() / (seen + unseen).sum() == pytest.approx(0.2, abs=0.02)


def test_one_topic_scores_the_log_probability_of_the_unseen_words(grid):
    test, topic = grid[3], np.arange(1.0, 101)
    expected = (test.unseen @ np.log(topic / topic.sum())).sum() / test.unseen.sum()
    assert scoring.heldout(topic[None], [1], test) == pytest.approx(expected)


def test_true_topics_score_above_blurred_or_missing_ones(grid):
    _, topics, _, test = grid
    true, blurred, half = (
        scoring.heldout(t, np.ones(len(t)), test) for t in (topics, topics + 0.01, topics[:10])
    )
    assert true > blurred > half > np.log(0.01)


@pytest.mark.parametrize(
    ("rows", "npmi"), [([[1, 2], [0, 0]], 1), ([[1, 0], [0, 1]], -1), ([[1, 1], [1, 0], [0, 1], [0, 0]], 0)]
)
def test_coherence_of_words_always_never_and_by_chance_together(rows, npmi):
    counts = sp.csr_matrix(np.pad(rows, ((0, 0), (0, 1))))
    assert scoring.coherence(np.array([[0.5, 0.5, 0]]), counts, top=2) == pytest.approx(npmi)


def test_topics_are_matched_one_to_one_in_any_order(grid):
    topics = grid[1]
    copies = topics[[0] * 20]
    assert scoring.matched_distance(topics, 3 * topics[::-1]) == pytest.approx(0)
    assert scoring.matched_distance(topics, copies) == pytest.approx((9 * 1 + 10 * 0.9) / 20)
    assert (recovered(topics, topics[::-1]), recovered(topics, copies), recovered(copies, topics)) == (
        20,
        1,
        1,
    )


def test_a_uci_corpus_is_read(tmp_path):
    (tmp_path / "docword.tiny.txt").write_text("2\n3\n3\n1 1 4\n1 3 1\n2 2 7\n")
    (tmp_path / "vocab.tiny.txt").write_text("a\nb\nc\n")
    counts, words = corpora.load(tmp_path)
    assert (counts.toarray().tolist(), words) == ([[4, 0, 1], [0, 7, 0]], ["a", "b", "c"])
