import numpy as np
import pytest
from scipy import sparse
from scipy.special import digamma, gammaln, xlogy

from hdptopics.blocks.corpus import open_corpus
from hdptopics.core.threads import Threads
from hdptopics.inference import meanfield
from hdptopics.inference.state import Options


class Oracle:
    """The supplement's formulas, dense and in float64, with nothing left out or reused."""

    @staticmethod
    def expected_log(dirichlets):
        return digamma(dirichlets) - digamma(dirichlets.sum(1, keepdims=True))

    @staticmethod
    def theta(posterior, tokens):
        return posterior.alpha * posterior.weights + np.pad(tokens.sum(1), ((0, 0), (0, 1)))

    @staticmethod
    def tokens(local, n_words, documents=slice(None), n_docs=None):
        """n_jw ϕ_jwk of a local step, documents x words x topics."""
        phi = local.factors[:, None, :].astype(float) * local.table
        tokens = np.zeros((n_docs or len(phi), n_words, phi.shape[2]))
        part = tokens[documents]
        part[:, local.words] = local.batch.toarray()[:, :, None] * phi / phi.sum(2, keepdims=True)
        tokens[documents] = part
        return tokens

    def local_step(self, posterior, counts):
        log_topics = self.expected_log(posterior.counts.T.astype(float) + posterior.eta).T
        log_shares = np.zeros((len(counts), posterior.n_topics + 1))
        for _ in range(1000):
            phi = np.exp(log_topics + log_shares[:, None, :-1])
            tokens = counts[:, :, None] * phi / phi.sum(2, keepdims=True)
            log_shares = self.expected_log(self.theta(posterior, tokens))
        return tokens

    def terms(self, posterior, tokens, scale=1.0):
        p, (n_words, n_topics) = posterior, posterior.counts.shape
        topics, theta, prior = p.counts.T.astype(float) + p.eta, self.theta(p, tokens), p.alpha * p.weights
        log_topics, log_shares = self.expected_log(topics), self.expected_log(theta)
        tails = [1 - p.weights[:k].sum() for k in range(n_topics + 1)]
        phi = tokens / np.maximum(tokens.sum(2, keepdims=True), 1e-300)

        def log_dirichlet(parameters, logs):
            return sum(
                gammaln(a.sum()) - gammaln(a).sum() + (a - 1) @ log
                for a, log in zip(np.broadcast_to(parameters, logs.shape), logs, strict=True)
            )

        return [
            scale * np.einsum("jwk,kw->", tokens, log_topics),
            scale * np.einsum("jwk,jk->", tokens, log_shares[:, :-1]),
            scale * log_dirichlet(prior, log_shares),
            log_dirichlet(np.full(n_words, p.eta), log_topics),
            n_topics * np.log(p.gamma) + (p.gamma - 1) * np.log(tails[-1]) - np.log(tails[:-1]).sum(),
            -scale * xlogy(tokens, phi).sum(),
            -scale * log_dirichlet(theta, log_shares),
            -log_dirichlet(topics, log_topics),
        ]

    def objective(self, posterior, tokens, scale=1.0):
        """The bound without −Σ log T_k."""
        tails = 1 - np.cumsum([0, *posterior.weights[:-2]])
        return sum(self.terms(posterior, tokens, scale)) + np.log(tails).sum()


@pytest.fixture
def oracle():
    return Oracle()


@pytest.fixture
def fit():
    def fit(counts, threads=1, rounds=10_000, **settings):
        corpus, settings = (
            open_corpus(sparse.csr_array(counts, dtype=np.float32)),
            Options(**settings),
        )
        with Threads(threads) as pool:
            state = meanfield.start(corpus, settings, pool)
            while rounds and not state.done:
                state, rounds = meanfield.advance(state, corpus, settings, pool), rounds - 1
        return state

    return fit
