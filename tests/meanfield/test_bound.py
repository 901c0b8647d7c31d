from dataclasses import replace

import numpy as np
import pytest
from planted import bars, planted
from scipy import optimize, sparse, special

from hdptopics.blocks.corpus import open_corpus
from hdptopics.core.threads import Threads
from hdptopics.inference import meanfield
from hdptopics.inference.meanfield import fit as loop
from hdptopics.inference.meanfield import hyper
from hdptopics.inference.meanfield.local import (
    CONVERGED,
    digamma,
    in_use,
    local_step,
    no_worse_than,
    word_table,
)
from hdptopics.inference.meanfield.objective import document_bound, document_terms
from hdptopics.inference.state import Options, Posterior

ONE = Threads(1)


def small(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(1.5, (7, 12)) * rng.choice([0.5, 1], (7, 12))
    counts[3] = counts[:, 5] = 0
    topics = rng.gamma(0.5, 20, (12, 3)).astype(np.float32)
    posterior = Posterior(topics, rng.dirichlet(np.full(4, 5)), 2.5, 1.7, 0.3, np.arange(3), 3, 7)
    return posterior, sparse.csr_array(counts, dtype=np.float32)


def test_digamma_matches_scipy():
    x = np.geomspace(1e-8, 1e12, 500, dtype=np.float32).reshape(20, -1)
    np.testing.assert_allclose(digamma(x), special.digamma(x.astype(float)), rtol=2e-6, atol=2e-6)


@pytest.mark.parametrize("n_topics", [1, 15, 16, 17, 100])
@pytest.mark.parametrize("eta", [0.01, 10])
def test_the_word_table_matches_scipy(n_topics, eta):
    rng = np.random.default_rng(n_topics)
    counts = (10 ** rng.uniform(-3, 7, (60, n_topics)) * (rng.random((60, n_topics)) < 0.5)).astype(
        np.float32
    )
    posterior, words = (
        replace(small(0)[0], counts=counts, eta=eta, tags=np.arange(n_topics)),
        np.arange(1, 60, 2),
    )
    topics = counts.astype(float) + eta
    logs = (special.digamma(topics) - special.digamma(topics.sum(0)))[words]
    expected = np.exp(np.maximum(logs - logs.max(1, keepdims=True), -40))
    np.testing.assert_allclose(word_table(posterior, words, ONE), expected, rtol=5e-5)


@pytest.mark.parametrize("seed", range(4))
def test_each_term_matches_the_oracle(oracle, seed):
    posterior, counts = small(seed)
    expected = oracle.terms(posterior, oracle.local_step(posterior, counts.toarray()))
    found = meanfield.bound(posterior, counts, ONE)
    np.testing.assert_allclose(found.terms, expected, rtol=1e-3, atol=5e-3)
    assert found.total == pytest.approx(sum(expected), rel=1e-6)


def test_the_progress_figure_is_the_documents_part_of_the_bound():
    posterior, counts = small(0)
    local = local_step(posterior, counts, ONE)
    assert document_bound(posterior, local) == pytest.approx(document_terms(posterior, local).sum(), rel=1e-6)


def test_the_weight_gradient_matches_finite_differences_of_the_whole_bound(oracle):
    posterior, counts = small(1)
    local = local_step(posterior, counts, ONE, CONVERGED)
    tokens, logits = oracle.tokens(local, 12), np.log(posterior.weights)
    _, gradient = hyper.weight_objective(logits, posterior, *in_use(local.usage)[1:], 3.0, ONE)
    expected = optimize.approx_fprime(
        logits, lambda x: oracle.objective(replace(posterior, weights=hyper.to_weights(x)), tokens, 3.0), 1e-6
    )
    np.testing.assert_allclose(gradient, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("counts", "n_topics"), [(bars(n_docs=60, length=40, side=4)[0], 10), (planted(4, 50, 30, 1, 200)[0], 6)]
)
def test_batch_updates_never_lower_their_objective(oracle, monkeypatch, counts, n_topics):
    analysed = []
    monkeypatch.setattr(loop, "no_worse_than", lambda *a: analysed.append(no_worse_than(*a)) or analysed[-1])
    corpus = open_corpus(sparse.csr_array(counts, dtype=np.float32))
    settings = Options(initial_topics=n_topics, moves=False, batch_size=corpus.n_docs)
    state, values = meanfield.advance(meanfield.start(corpus, settings, ONE), corpus, settings, ONE), []
    for _ in range(40):
        state = meanfield.advance(state, corpus, settings, ONE)
        p = state.posterior
        priors = sum((hyper.SHAPE - 1) * np.log(x) - hyper.RATE * x for x in (p.alpha, p.gamma))
        values.append(oracle.objective(p, oracle.tokens(analysed[-1], corpus.n_words)) + priors)
    assert np.diff(values).min() > -1e-3  # float32 rounding, on values in the thousands
    assert values[-1] > values[0] + 10
