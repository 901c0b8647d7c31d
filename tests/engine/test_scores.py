"""`transform` and `score` on a fitted model."""

import copy
from dataclasses import replace

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import SMALL, SMALL_TOPICS, assert_same, id_nearest

from hdptopics import HDP

HELD_OUT = planted.documents(SMALL_TOPICS, 20, 40, np.random.default_rng(1))


def test_a_document_gets_the_same_shares_in_any_company(model):
    before, order = copy.copy(model), np.random.default_rng(0).permutation(20)
    together = model.transform(HELD_OUT)
    np.testing.assert_array_equal(model.transform(HELD_OUT[order]), together[order])
    for row in (3, 3, 19):
        np.testing.assert_array_equal(model.transform(HELD_OUT[[row]])[0], together[row])
    assert_same(model, before)


def test_half_one_theme_and_half_another(model):
    shares = model.transform([np.round(200 * SMALL_TOPICS[0] + 200 * SMALL_TOPICS[1])])[0]
    halves = [id_nearest(model, topic)[0] for topic in SMALL_TOPICS[:2]]
    np.testing.assert_allclose(shares[halves], 0.5, atol=0.07)


def test_one_word_gives_shares_and_no_word_gives_the_prior(model):
    shares = model.transform(sp.vstack([sp.eye(300), sp.csr_matrix((1, 300))]))
    np.testing.assert_allclose(shares.sum(1), 1, atol=1e-6)
    np.testing.assert_allclose(shares[-1], model.topic_weights_ / model.topic_weights_.sum(), rtol=1e-5)
    assert model.transform(SMALL[:0]).shape == (0, 3)


def test_a_document_that_mixes_thirty_themes():
    truth = np.kron(np.eye(30), np.full(10, 0.1))
    X = planted.sample(truth, np.eye(30).repeat(20, 0), np.full(600, 30), np.random.default_rng(0))
    model = HDP(n_jobs=1).fit(X)
    np.testing.assert_allclose(model.transform(np.ones((1, 300))), np.full((1, 30), 1 / 30), rtol=0.2)


def test_repeating_the_documents_keeps_the_score(model):
    assert model.score(sp.vstack([HELD_OUT] * 50)) == pytest.approx(model.score(HELD_OUT), rel=1e-9)


def test_a_uniform_model_has_the_perplexity_of_its_vocabulary(model):
    state = model._model.state
    uniform = replace(state.posterior, counts=np.ones_like(state.posterior.counts))
    model._model = replace(model._model, state=replace(state, posterior=uniform))
    assert model.perplexity(HELD_OUT) == pytest.approx(300, rel=1e-5)


def test_the_score_is_near_that_of_the_truth_and_no_better(model):
    rng = np.random.default_rng(2)
    shares = rng.dirichlet([0.8, 0.6, 0.5], 300)
    X = planted.sample(SMALL_TOPICS, shares, np.full(300, 60), rng)
    best = X.multiply(np.log(shares @ SMALL_TOPICS + 1e-300)).sum() / X.sum()
    assert best - 0.15 < model.score(X) < best


def test_the_bound_has_eight_terms(model):
    bound = model.bound(HELD_OUT)
    assert len(bound.terms) == 8 and -np.inf < bound.total < 0
