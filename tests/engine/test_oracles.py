"""The predictive method's kernels, against slow and obvious float64 NumPy."""

import numpy as np
import planted
import pytest
from scipy.special import logsumexp

from hdptopics.blocks.counts import canonical
from hdptopics.core.threads import Threads
from hdptopics.inference import completion
from hdptopics.inference.predictive import local, moves
from hdptopics.inference.predictive.window import Window
from hdptopics.inference.state import Posterior


def known(n_topics, n_docs):
    """Documents, a posterior near their true topics, and its mean."""
    X, truth = planted.planted(n_topics, n_docs, 40, n_words=400)
    weights = np.random.default_rng(0).dirichlet(np.full(n_topics + 1, 5))
    counts = np.ascontiguousarray(truth.T * 1e4 * weights[:-1] * n_topics, np.float32)
    posterior = Posterior(counts, weights, 2.5, 1.0, 0.05, np.arange(n_topics), n_topics, 100)
    topics = counts.astype(float) + posterior.eta
    return canonical(X), posterior, topics / topics.sum(0)


def responsibilities(doc, posterior, topics):
    """r_wk ∝ φ_kw (N_k − one token's r_wk + αβ_k), by damped updates until nothing moves."""
    prior, r = posterior.alpha * posterior.weights[:-1], np.zeros((doc.nnz, posterior.n_topics))
    for step in range(300):
        fresh = topics[doc.indices] * (doc.data @ r - np.minimum(doc.data, 1)[:, None] * r + prior)
        r += (fresh / fresh.sum(1, keepdims=True) - r) * (0.5 if step else 1)
    return r


@pytest.mark.parametrize("n_topics", [1, 5, 16, 37])
@pytest.mark.parametrize("scale", [1, 0.4])
def test_the_local_step_reaches_the_fixed_point(n_topics, scale):
    X, posterior, topics = known(n_topics, 20)
    X = X * np.float32(scale)
    usage = np.array([X[[d]].data @ responsibilities(X[[d]], posterior, topics) for d in range(20)])
    expected = usage + posterior.alpha * posterior.weights[:-1]
    errors = abs(local.shares(posterior, X, Threads()) - expected / expected.sum(1, keepdims=True)).sum(1) / 2
    assert np.median(errors) < 0.025 and errors.max() < 0.1  # the kernel stops early


@pytest.mark.parametrize("n_topics", [5, 70])
def test_slots_are_unbiased(n_topics):
    """Topics that share a slot draw for it, and shares are rounded. Neither may favour any topic."""
    X, posterior, _ = known(n_topics, 3000)
    usage, slots, _ = local.analyse(posterior, X, Threads())
    topics, shares = (slots >> 9) * 16 + np.arange(16), (slots & 511) / 256
    np.testing.assert_allclose(shares.sum(1), 1, atol=16 / 256)
    exact = usage.sum(0, dtype=float)
    packed = np.bincount(topics.ravel(), (shares * X.data[:, None]).ravel())
    assert not packed[n_topics:].any()
    errors = (packed[:n_topics] - exact) / np.sqrt(exact)
    assert abs(errors).max() < (0.2 if n_topics <= 16 else 3) and abs(errors.mean()) < 0.3


@pytest.mark.parametrize("scale", [1, 0.37])
def test_the_completion_score(scale):
    X, posterior, topics = known(20, 30)
    X, expected, withheld = X * np.float32(scale), 0.0, 0
    for fold in range(completion.FOLDS):
        seen, unseen = completion.withhold(X, fold)
        np.testing.assert_allclose((seen + unseen).toarray(), X.toarray(), rtol=1e-6)
        assert unseen.sum() == pytest.approx(X.sum() / completion.FOLDS, rel=0.2)
        expected += (unseen.toarray() * np.log(local.shares(posterior, seen, Threads()) @ topics.T)).sum()
        withheld += unseen.toarray()
    np.testing.assert_allclose(withheld, X.toarray(), rtol=1e-6)
    found = completion.completion(X, (posterior, local.shares), Threads())
    np.testing.assert_allclose(found, [expected, X.sum()], rtol=1e-5)


def trial(X, limit=10**6):
    """The split of a topic that holds all of X, and the standard error of its gain."""
    X = canonical(X)
    slots = np.zeros((X.nnz, 16), np.uint16)
    slots[:, 0] = 256
    window = Window(X, np.ones(X.shape[0]), slots, X.sum(0)[:, None], Threads())
    return moves.try_split(window, 0, window.entries()[0], limit, 20, np.random.default_rng(0))


@pytest.mark.parametrize(("n_docs", "length"), [(50, 400), (500, 40), (3000, 6)])
@pytest.mark.parametrize("seed", range(3))
def test_splitting_noise_gains_nothing(n_docs, length, seed):
    split, error = trial(planted.planted(1, n_docs, length, seed, n_words=1000)[0])
    assert split.gain < 2 * error


@pytest.mark.parametrize("limit", [10**6, 12_000], ids=["all entries", "a sample"])
def test_a_true_split_gains_about_its_likelihood_ratio(limit):
    rng = np.random.default_rng(0)
    truth = planted.themes(2, rng, 300)
    second = rng.beta(0.5, 0.5, 1500)
    X = planted.sample(truth, np.c_[1 - second, second], np.full(1500, 30), rng)
    grid = np.sin(np.linspace(0, np.pi / 2, 402)[1:-1, None]) ** 2  # even quantiles of Beta(½, ½)
    two = logsumexp(X @ np.log((1 - grid) * truth[0] + grid * truth[1] + 1e-300).T, 1) - np.log(len(grid))
    ratio = two.sum() - (X @ np.log(truth.mean(0) + 1e-300)).sum()

    split, error = trial(X, limit)
    assert 0.6 * ratio < split.gain < ratio + 2 * error  # it must learn the topics, and errs toward less
    totals = X.toarray().sum(0)
    assert planted.recovered(truth, np.array([split.part, 1 - split.part]) * totals, within=0.1) == 2
