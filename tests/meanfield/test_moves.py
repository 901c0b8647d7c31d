from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from planted import bars
from scipy import sparse

from hdptopics.core.threads import Threads
from hdptopics.inference.edits import Merge
from hdptopics.inference.meanfield import births, merges, splits, step
from hdptopics.inference.meanfield.local import local_step
from hdptopics.inference.state import Posterior

ONE = Threads(1)
COUNTS = sparse.csr_array(bars(n_docs=80, length=50, side=4)[0], dtype=np.float32)


@pytest.fixture(params=[1.0, 3.0])
def scale(request):
    return request.param


@pytest.fixture
def before(fit, scale):
    """A local step, and the step that has λ fitted to its counts."""
    posterior = fit(COUNTS, rounds=8, initial_topics=4, moves=False).posterior
    local = local_step(posterior, COUNTS, ONE)
    counts = np.float32(scale) * local.counts
    return local, step.Step(replace(posterior, counts=counts), local.words, counts, local.usage)


@pytest.mark.parametrize(("a", "b"), list(combinations(range(4), 2)))
def test_a_merge_reports_the_change_in_the_bound(oracle, before, scale, a, b):
    local, old = before
    gain = merges.merge_gain(old.posterior, local, [a, b], merges.Evidence(scale, 1.0))
    new = step.merge(old, [Merge(a, b, gain)])
    tokens = oracle.tokens(local, 16)
    joined = tokens.copy()
    joined[..., a] += joined[..., b]
    after = oracle.objective(new.posterior, joined[..., new.posterior.tags], scale)
    assert gain == pytest.approx(after - oracle.objective(old.posterior, tokens, scale), abs=0.01)


@pytest.mark.parametrize("topic", range(4))
def test_a_split_reports_the_change_in_the_bound(oracle, before, scale, topic):
    local, old = before
    found = splits.propose(old.posterior, topic, local, topic, np.zeros(16), scale, np.random.default_rng(0))
    new = step.split(old, topic, found, scale)
    tokens, children = oracle.tokens(local, 16), oracle.tokens(found.children, 16, found.documents, 80)
    heir = children.sum((0, 1)).argmax()
    divided = np.dstack([tokens, children[..., 1 - heir]])
    divided[..., topic] = children[..., heir]
    np.testing.assert_allclose(divided.sum(2), COUNTS.toarray(), atol=1e-4)
    change = oracle.objective(new.posterior, divided, scale) - oracle.objective(old.posterior, tokens, scale)
    assert new.moves[0].gain == pytest.approx(change, abs=0.01)


def test_a_birth_reports_the_change_in_the_bound(oracle, fit, monkeypatch):
    fits, real = [], births._fit
    monkeypatch.setattr(births, "_fit", lambda *a: fits.append(real(*a)) or fits[-1])
    old = fit(COUNTS, rounds=8, initial_topics=4, moves=False).posterior
    batch = np.pad(COUNTS[:40].toarray(), ((0, 0), (0, 6)))
    batch[:10] = [0] * 16 + [8] * 6
    batch, base = sparse.csr_array(batch), np.pad(20 * old.counts, ((0, 6), (0, 0)))
    old = replace(old, counts=base + local_step(replace(old, counts=base), batch, ONE).counts)
    _, move = births.try_birth(old, batch, ONE)

    def bound(posterior, local):
        """Earlier documents enter through their counts; their own z and π are held still."""
        tokens = oracle.tokens(local, 22)
        log_topics = oracle.expected_log(posterior.counts.T.astype(float) + posterior.eta)
        terms = oracle.terms(posterior, tokens)
        earlier = ((posterior.counts - tokens.sum(0)).T * log_topics).sum()
        return sum(terms) - terms[4] + posterior.n_topics * np.log(posterior.gamma) + earlier

    assert move.gain == pytest.approx(bound(*fits[0]) - bound(*fits[1]), abs=0.05)


def test_a_split_gives_the_past_to_the_child_that_resembles_it(before):
    local, old = before
    children = splits.propose(old.posterior, 0, local, 0, np.zeros(16), 1, np.random.default_rng(0)).children
    past = 50 * children.counts[:, 1]
    divided = splits.divide(past, children)
    np.testing.assert_allclose(divided.sum(1), past, rtol=1e-5)
    assert divided[:, 1].sum() > 0.95 * past.sum()


@pytest.mark.parametrize(("extra", "needless"), [([0, 1], True), ([7], False)])
def test_a_blend_of_two_topics_is_needless_and_a_real_one_is_not(extra, needless):
    truth = bars(n_docs=1, side=4)[1]
    kept = truth if needless else np.delete(truth, extra, 0)
    counts = np.column_stack([500 * kept.T, 100 * truth[extra].mean(0)]).astype(np.float32)
    n = counts.shape[1]
    posterior = Posterior(counts, np.full(n + 1, 1 / (n + 1)), 1.0, 1.0, 0.1, np.arange(n), n, 80)
    assert (merges.removal_gain(posterior, local_step(posterior, COUNTS, ONE), n - 1, ONE) > 0) == needless
