"""Corpora that have themes, and on which a search could stop at one topic or a few."""

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import Blocks, assert_same, column_sums, word_counts
from sklearn.metrics import adjusted_mutual_info_score

from hdptopics import HDP
from hdptopics.blocks import counts
from hdptopics.inference.predictive import counting, fit, schedule


def fitted(X, **parameters):
    return HDP(n_jobs=1, **parameters).fit(X)


def streamed(X, size):
    model = HDP(n_jobs=1)
    for batch in Blocks(X, size):
        model.partial_fit(batch)
    return model


def agreement(model, X, themes):
    return adjusted_mutual_info_score(themes, model.transform(X).argmax(1))


@pytest.mark.parametrize("learn", [fitted, lambda X: streamed(X, 200)], ids=["fit", "stream"])
@pytest.mark.parametrize(("n_themes", "n_words", "length"), [(2, 5, 3), (2, 3, 2), (5, 4, 3), (3, 6, 2)])
def test_short_answers_that_recur_are_evidence(learn, n_themes, n_words, length):
    rng, themes = np.random.default_rng(0), np.arange(1000) % n_themes
    words = np.array([rng.choice(n_words, length, replace=False) + n_words * theme for theme in themes])
    X = planted.as_counts(words, n_themes * n_words)
    model = learn(X)
    assert model.n_components_ == n_themes and agreement(model, X, themes) > 0.99
    np.testing.assert_allclose(word_counts(model).sum(0), column_sums(X), rtol=1e-3)


@pytest.mark.parametrize(
    ("n_docs", "length", "n_words"), [(30, 10, 300), (400, 3, 1000), (1000, 3, 30), (3000, 2, 8)]
)
@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("seed", range(3))
def test_small_noise_is_one_topic(n_docs, length, n_words, copies, seed):
    rng = np.random.default_rng(seed)
    X = planted.sample(planted.themes(1, rng, n_words), np.ones((n_docs, 1)), np.full(n_docs, length), rng)
    assert fitted(sp.vstack([X] * copies), random_state=seed).n_components_ == 1


JUNK = {
    "one word": sp.csr_matrix(2e4 * np.eye(1, 600, 599)),
    "a common word": sp.csr_matrix(5e3 * np.eye(1, 600, 0)),
    "a book": sp.csr_matrix(np.full((1, 600), 200.0)),
    "one row many times": sp.csr_matrix(3 * np.eye(1, 600, 599) + np.eye(1, 600, 5))[[0] * 20_000],
}


@pytest.mark.parametrize("junk", JUNK)
@pytest.mark.parametrize("learn", [fitted, lambda X: streamed(X, 1000), None], ids=["fit", "stream", "alone"])
def test_one_document_cannot_outweigh_the_rest(junk, learn):
    X, truth = planted.planted(6, 2500, 12, n_words=600)
    if learn:
        model = learn(sp.vstack([X[:1000], JUNK[junk], X[1000:]], format="csr"))
    else:
        model = fitted(X).partial_fit(JUNK[junk]).partial_fit(X[:200])
    assert planted.recovered(truth, model.components_) == 6 and model.n_components_ <= 7


def test_nor_in_a_counting_pass(monkeypatch):
    X, truth = planted.planted(4, 3000, 20, n_words=600)
    monkeypatch.setattr(fit, "SAMPLE_CELLS", X.nnz // 3)
    books = planted.documents(truth, 30, 20_000, np.random.default_rng(1))  # thinned, they shrink the sample
    model = fitted(sp.vstack([X, JUNK["one word"], books], format="csr"))
    assert X.sum() < model.topic_sizes_.sum() < 1.5 * X.sum()
    assert planted.recovered(truth, model.components_, within=0.2) == model.n_components_ == 4


@pytest.mark.parametrize(("n_themes", "start"), [(200, 1), (200, 300), (80, 1), (300, 1)])
def test_many_equal_themes(n_themes, start):
    X, themes = planted.equal_themes(n_themes, n_words=10 * n_themes)
    model = fitted(X, initial_topics=start)
    assert model.n_components_ == pytest.approx(n_themes, rel=0.07) and agreement(model, X, themes) > 0.88


@pytest.fixture(scope="module")
def survey():
    """Short answers on themes of very unequal size, with words of all frequencies."""
    rng = np.random.default_rng(0)
    sizes = 1 / np.arange(2, 42)
    themes = rng.choice(40, 600, p=sizes / sizes.sum())
    return planted.sample(planted.themes(40, rng, 300), np.eye(40)[themes], 1 + rng.poisson(3, 600), rng)


def test_a_small_survey_has_about_as_many_topics_on_each_seed(survey):
    found = np.array([fitted(survey, random_state=seed).n_components_ for seed in range(5)])
    assert found.min() >= 5 and (abs(found - np.median(found)) <= np.median(found) / 3).all()


def test_resolution_works_on_a_small_survey(survey):
    low, usual, high = (fitted(survey, resolution=value).n_components_ for value in (0.2, 1, 5))
    assert low < usual < high


def test_themes_too_rare_for_the_sample_are_found_in_any_blocks(monkeypatch):
    rng = np.random.default_rng(0)
    truth = planted.themes(7, rng, 1500)
    rare = [planted.documents(truth[:4], 60, 30, rng, lead=theme) for theme in truth[4:]]
    X = sp.vstack([planted.documents(truth[:4], 20_000, 30, rng), *rare], format="csr")
    monkeypatch.setattr(fit, "SAMPLE_CELLS", 40_000)
    monkeypatch.setattr(schedule, "MAX_PASSES", 3)
    monkeypatch.setattr(counting, "GATHERED_CELLS", 20_000)
    model = fitted(X)
    assert planted.recovered(truth, model.components_, within=0.45) == model.n_components_ == 7
    np.testing.assert_allclose(word_counts(model).sum(0), column_sums(X), rtol=1e-4)
    monkeypatch.setattr(counts, "BLOCK_CELLS", 70_000)
    assert_same(fitted(X[::-1]), model)
    assert model.partial_fit(X[:500]).events_ == []


def test_the_worst_of_much_noise_is_no_theme(monkeypatch):
    monkeypatch.setattr(fit, "SAMPLE_CELLS", 20_000)
    monkeypatch.setattr(counting, "GATHERED_CELLS", 20_000)
    assert fitted(planted.planted(1, 20_000, 30, n_words=1500)[0]).n_components_ == 1
