"""Planted topics come back, and nothing else does."""

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import SMALL, SMALL_TOPICS, assert_same, column_sums, word_counts

from hdptopics import HDP


def test_three_themes(model):
    assert model.n_components_ == planted.recovered(SMALL_TOPICS, model.components_) == 3
    assert list(model.topic_ids_) == [0, 1, 2] and (np.diff(model.topic_sizes_) <= 0).all()
    assert (model.events_, model.n_updates_, model.notes_) == ([], 0, [])
    np.testing.assert_allclose(word_counts(model).sum(0), column_sums(SMALL), rtol=1e-4, atol=1e-4)


def test_thirty_themes_with_none_dead_or_doubled():
    X, truth = planted.planted(30, 3000, 80, n_words=2000)
    model = HDP(n_jobs=2).fit(X)
    assert planted.recovered(truth, model.components_) >= 28 and model.n_components_ <= 33
    assert model.topic_sizes_.min() > X.sum() / 1000
    apart = planted.distances(model.components_, model.components_)
    assert apart[np.triu_indices_from(apart, 1)].min() > 0.33


@pytest.mark.parametrize("start", [1, 10, 100])
def test_ten_themes_from_any_start(start):
    X, truth = planted.planted(10, 1500, 60, n_words=1500)
    model = HDP(initial_topics=start, n_jobs=1).fit(X)
    assert planted.recovered(truth, model.components_) == 10 and model.n_components_ <= 11


@pytest.mark.parametrize("start", [1, 20, 100])
def test_bars_from_any_start(start):
    X, truth = planted.bars(n_docs=1000)
    model = HDP(initial_topics=start, n_jobs=1).fit(X)
    assert planted.recovered(truth, model.components_) == 20 and model.n_components_ <= 21


@pytest.mark.parametrize("start", [1, 8])
def test_noise_is_one_topic(method, start):
    X, _ = planted.planted(1, 400, 50, n_words=600)
    assert HDP(method=method, initial_topics=start, n_jobs=1).fit(X).n_components_ == 1


@pytest.mark.parametrize(("n_docs", "length"), [(3000, 8), (3000, 80), (100, 2000)])
def test_noise_is_one_topic_at_any_length(n_docs, length):
    assert HDP(n_jobs=1).fit(planted.planted(1, n_docs, length)[0]).n_components_ == 1


def test_copies_of_noise_do_not_predict_each_other():
    X, _ = planted.planted(1, 200, 50, n_words=600)
    assert HDP(n_jobs=1).fit(sp.vstack([X] * 20)).n_components_ == 1


def test_max_topics_binds_with_a_note(method):
    model = HDP(method=method, max_topics=2, n_jobs=1).fit(SMALL)
    assert model.n_components_ == 2 and "max_topics" in model.notes_[0]


def test_row_order_and_empty_rows_change_nothing(model):
    rows = sp.vstack([SMALL, sp.csr_matrix((9, SMALL.shape[1]))], format="csr")
    shuffled = rows[np.random.default_rng(0).permutation(rows.shape[0])]
    assert_same(HDP(**model.get_params()).fit(shuffled), model)
