"""The predictive method's kernels, against slow and obvious float64 NumPy."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import planted
import pytest
from engine.support import column_sums
from scipy.optimize import brentq
from scipy.special import logsumexp

from hdptopics.blocks.counts import canonical
from hdptopics.core.threads import Threads
from hdptopics.inference import completion
from hdptopics.inference.distinct import thinned
from hdptopics.inference.predictive import local, mixture, moves, priors, trials
from hdptopics.inference.predictive.schedule import Rule
from hdptopics.inference.predictive.window import Usage, Window
from hdptopics.inference.state import Posterior


def known(n_topics, n_docs, length=40):
    """Documents, a posterior near their true topics, and its mean."""
    X, truth = planted.planted(n_topics, n_docs, length, n_words=400)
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


def unpacked(slots, n_topics):
    """Each cell's responsibilities."""
    r = np.zeros((len(slots), 16 * 128))
    np.add.at(r, (np.arange(len(slots))[:, None], (slots >> 9) * 16 + np.arange(16)), (slots & 511) / 256)
    return r[:, :n_topics]


def reassigned(window, d, prior, rule, smoothing):
    """A document's next responsibilities. Topics that share a slot overshoot together."""
    cells = slice(*window.docs.indptr[d : d + 2])
    words, x, old = (
        window.docs.indices[cells],
        window.docs.data[cells],
        unpacked(window.slots[cells], len(prior)),
    )
    own, table = window.copies[d] * x[:, None] * old, window.counts.astype(float)
    margin = np.clip(table.sum(0).mean() / 2000, 0.5, 1)
    topics = (np.maximum(table[words] - own - margin * old, 0) + rule.eta) / (
        table.sum(0) - own.sum(0) + smoothing
    )
    left_out, r = 1 + rule.margin * min((len(x) - 1) / 4, 1), old.copy()
    stride = np.clip(len(x) // 4, 1, 16)
    for group in np.split(np.arange(len(x)), range(stride, len(x), stride)):
        new = topics[group] * (np.maximum(x @ r - left_out * old[group], 0) + prior)
        new /= new.sum(1, keepdims=True)
        lane = np.arange(len(prior)) % 16
        same = lane[:, None] == lane
        pushed = np.maximum(1.5 * new @ same - 0.5 * old[group] @ same, 0) * new / (new @ same)
        r[group] = pushed / pushed.sum(1, keepdims=True)
    return r


@pytest.mark.parametrize("n_topics", [3, 16, 40])
@pytest.mark.parametrize("length", [4, 100])
def test_a_cell_is_reassigned_by_its_formula(n_topics, length):
    """Over many draws, so that the slots' rounding and their choice of a topic average out."""
    X, posterior, _ = known(n_topics, 60)
    X = thinned(X, length)
    slots, copies = local.analyse(posterior, X, Threads()).slots, np.linspace(0.5, 3, 60)
    prior, rule, rng = 2.5 * posterior.weights[:-1], Rule(0.2, 1.5), np.random.default_rng(0)

    def window():
        counted = Window(X, copies, slots.copy(), posterior.counts, Threads())
        counted.count_in()
        return counted

    # Later blocks of a sweep see what the earlier ones changed, so only the first documents are compared.
    expected = np.vstack([reassigned(window(), d, prior, rule, 0.2 * 400 / 2) for d in range(8)])
    found = np.zeros_like(expected)
    for _ in range(200):
        swept = window()
        swept.sweep(60, prior, rule, 400, rng, False)
        found += unpacked(swept.slots[: len(found)], n_topics) / 200
    errors = abs(found - expected).sum(1) / 2
    assert errors.max() < (0.01 if n_topics <= 16 else 0.15) and errors.mean() < 0.03


def birth_trial(entries, likelihood, base, anchor, train, iterations):
    """One start and one quarter: the held-out documents' gains, and the others' sum."""
    starts, words, x, _ = entries
    docs, evidence = [np.arange(*pair) for pair in pairwise(starts)], np.minimum(x, np.sqrt(x)).astype(float)
    share = np.concatenate([np.full(len(cells), 0.5 * (anchor in words[cells])) for cells in docs])
    counted, gains = evidence * train.repeat(np.diff(starts)), np.zeros(len(docs))
    for iteration in range(iterations + 1):
        for j, cells in enumerate(docs):
            others = np.bincount(words, counted * share) - np.bincount(
                words[cells], (counted * share)[cells], len(base)
            )
            topic = (np.maximum(others, 0) + base) / (others.sum() + base.sum())
            size = (others.sum() + 0.5) / (max(others.sum(), 0.75 * evidence.sum()) + 1)
            prior, both = np.array([1 - size, size]), np.c_[likelihood, topic[words]]
            if iteration < iterations:
                seen = [x[cells] @ share[cells]] * 2  # a cell sees changes up to the last but one
                for u in cells:
                    taken = max(seen[-2] - share[u] * x[u], 0)
                    p = both[u] * (prior + np.array([max(x[cells].sum() - x[u] - taken, 0), taken]))
                    seen.append(seen[-1] + (p[1] / p.sum() - share[u]) * x[u])
                    share[u] = p[1] / p.sum()
                continue
            for read, predicted in [(cells[::2], cells[1::2]), (cells[1::2], cells[::2])]:
                before = prior.copy()
                for u in [*read, *predicted]:
                    p = before * both[u]
                    gains[j] += (u in predicted) * x[u] * np.log(p.sum() / before.sum() / likelihood[u])
                    before += x[u] * p / p.sum()
    return gains[~train], gains[train].sum()


@pytest.mark.parametrize("n_new", [0, 15])
def test_the_birth_trial(n_new):
    (X,), truth = planted.stream(1, [(48, n_new)], 12, n_words=60)
    X, anchors = canonical(X), np.argsort(-truth[1] * (column_sums(X) > 0))[:4]
    entries = trials.Entries(X.indptr, X.indices, X.data, np.arange(60))
    likelihood, base = (
        (truth[0][X.indices] + 1e-4).astype(np.float32),
        np.full(X.indices.max() + 1, 0.3, np.float32),
    )
    held_out = []
    for train in trials.TRAINS[:48, :4].T.astype(bool):
        runs = [birth_trial(entries, likelihood, base, anchor, train, 3) for anchor in anchors]
        held_out += list(max(runs, key=lambda run: run[1])[0])
    gain, error, _ = trials.propose(entries, likelihood, base, anchors, 3)
    np.testing.assert_allclose(
        [gain, error], [np.sum(held_out), np.linalg.norm(held_out)], rtol=1e-3, atol=0.01
    )
    assert (gain > 3 * error) == bool(n_new)


def test_a_cluster_gains_what_each_document_does_after_those_before_it():
    rng = np.random.default_rng(0)
    words, q, cluster_of = (
        rng.integers(12, size=(30, 5)),
        rng.uniform(0.01, 0.3, (30, 5)),
        rng.integers(4, size=30),
    )
    tokens = mixture.Tokens(np.arange(0, 151, 5), words.ravel(), 1 / (7 * q.ravel()), 7.0)
    expected = np.zeros(30)
    for d, cluster in enumerate(cluster_of):
        earlier = np.bincount(words[:d][cluster_of[:d] == cluster].ravel(), minlength=12)
        expected[cluster] += np.log((earlier[words[d]] + 7 * q[d]) / (earlier.sum() + 7) / q[d]).sum()
    np.testing.assert_allclose(
        mixture.gains(tokens, cluster_of, np.argsort(cluster_of, kind="stable")), expected
    )


@pytest.mark.parametrize("alpha", [0.5, 4.0])
def test_the_priors_of_a_chinese_restaurant_franchise_come_back(alpha):
    """Tables are drawn, and not expected. α and γ must then solve their equations."""
    rng, beta, lengths = np.random.default_rng(0), np.arange(1, 9) / 36, np.array([20.0, 60.0])
    opened = sum((rng.random((2000, int(n))) < alpha / (alpha + np.arange(n))).sum() for n in lengths)
    tables, posterior = rng.multinomial(opened, beta).astype(float), known(8, 1)[1]
    for _ in range(50):
        posterior = priors.learn_weights(
            posterior, Usage(16e4 * beta, tables), 16e4 * beta, (lengths, np.full(2, 2000))
        )
    gamma = brentq(lambda g: (g / (g + np.arange(opened + 1))).sum() - 8, 1e-3, 100)
    assert posterior.alpha == pytest.approx(alpha, rel=0.03) and posterior.gamma == pytest.approx(
        gamma, rel=1e-4
    )
    np.testing.assert_allclose(posterior.weights, np.r_[tables, gamma] / (opened + gamma), rtol=1e-4)


def test_eta_goes_to_the_top_of_the_held_out_likelihood():
    X, truth = planted.planted(1, 1500, 40, n_words=2000)
    X, counts = canonical(X), column_sums(X[:100])[:, None].astype(np.float32)
    posterior = Posterior(counts, np.array([0.99, 0.01]), 1.0, 1.0, 0.01, np.arange(1), 1, 100)
    counts += 1e-4 * (truth.T > 0)  # so that no word is passed over as unknown
    for _ in range(12):
        posterior = replace(posterior, eta=priors.better_eta(posterior, X[100:], Threads())[0])
    unseen = column_sums(completion.withhold(X[100:], 0)[1])
    etas = np.geomspace(3e-3, 1, 500)
    scores = np.log((counts + etas) / (counts + etas).sum(0)).T @ unseen
    assert posterior.eta == pytest.approx(etas[scores.argmax()], rel=0.1)
