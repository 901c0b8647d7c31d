from dataclasses import replace

import numpy as np
import pytest
from planted import bars, planted, recovered
from scipy import sparse
from threadpoolctl import ThreadpoolController

from hdptopics.core.threads import Threads
from hdptopics.inference import meanfield
from hdptopics.inference.meanfield import hyper, local
from hdptopics.inference.state import Options

SMALL_BARS, SMALL_TRUTH = bars(n_docs=300, length=100, side=4)


@pytest.mark.parametrize("initial_topics", [1, 20, 100])
def test_the_twenty_bars_are_found(fit, initial_topics):
    counts, truth = bars()
    posterior = fit(counts, initial_topics=initial_topics).posterior
    assert posterior.n_topics == recovered(truth, posterior.counts.T) == 20
    assert posterior.counts.sum() == pytest.approx(counts.sum(), rel=1e-3)
    assert posterior.weights.sum() == pytest.approx(1)


def test_noise_is_one_topic(fit):
    assert fit(planted(1, 1000, 60)[0], initial_topics=5).posterior.n_topics == 1


@pytest.mark.parametrize("batch_size", [100, 300])
def test_without_moves_the_truncation_stays(fit, batch_size):
    state = fit(SMALL_BARS, initial_topics=12, moves=False, batch_size=batch_size)
    assert state.done
    assert state.posterior.tags.tolist() == list(range(12))
    assert recovered(SMALL_TRUTH, state.posterior.counts.T + state.posterior.eta) >= 6


def test_max_topics_binds(fit):
    assert fit(SMALL_BARS, rounds=6, max_topics=3).posterior.n_topics == 3


def test_threads_change_nothing(fit, monkeypatch):
    monkeypatch.setattr(local, "TASK", 500)
    monkeypatch.setattr(local, "BLOCK", 20)
    one, three = (fit(SMALL_BARS, threads, rounds=8, batch_size=100).posterior for threads in (1, 3))
    assert one.n_topics > 1
    np.testing.assert_equal(vars(one), vars(three))


@pytest.mark.parametrize(
    "counts",
    [[[3]], [[1, 0, 2]], [[2], [0], [5]], [[0.2, 0.01], [0, 0], [1e-6, 0.7]], [[1e9, 1, 0], [0, 1, 1e9]]],
)
@pytest.mark.parametrize("initial_topics", [1, 3])
def test_tiny_corpora(fit, counts, initial_topics):
    posterior = fit(np.array(counts), initial_topics=initial_topics).posterior
    counts = sparse.csr_array(np.array(counts, np.float32))
    np.testing.assert_allclose(posterior.counts.sum(1), counts.sum(0), rtol=1e-4)
    np.testing.assert_allclose(meanfield.shares(posterior, counts, Threads(1)).sum(1), 1)
    assert np.isfinite(meanfield.bound(posterior, counts, Threads(1)).terms).all()


def test_shares_depend_on_the_row_alone(fit):
    posterior = fit(SMALL_BARS, rounds=5, initial_topics=21, moves=False).posterior
    counts = sparse.csr_array(np.vstack([SMALL_BARS[:20].toarray(), np.zeros(16)]), dtype=np.float32)
    together = meanfield.shares(posterior, counts, Threads(1))
    alone = [meanfield.shares(posterior, counts[[row]], Threads(1))[0] for row in range(21)]
    np.testing.assert_array_equal(together, alone)
    np.testing.assert_allclose(together[-1], posterior.weights[:-1] / posterior.weights[:-1].sum())


def _go_on(posterior, settings):
    counts = sparse.csr_array(SMALL_BARS, dtype=np.float32)
    return meanfield.update(meanfield.adopt(posterior), counts, settings, Threads(1))[1]


def test_a_users_merge_is_not_undone(fit):
    posterior = fit(SMALL_BARS, moves=False).posterior
    assert any(move.kind == "split" and move.other == 0 for move in _go_on(posterior, Options()))
    assert not any(
        move.other == 0 for move in _go_on(replace(posterior, kept_whole=np.array([0])), Options())
    )


def test_a_users_split_is_not_undone(fit):
    one = fit(SMALL_BARS, moves=False).posterior
    twins = replace(
        one,
        counts=np.tile(one.counts / 2, 2),
        weights=np.array([0.49, 0.49, 0.02]),
        tags=np.arange(2),
        next_tag=2,
    )
    assert [move.kind for move in _go_on(twins, Options(max_topics=1))] == ["merged"]
    assert not _go_on(replace(twins, kept_apart=np.array([[1, 0]])), Options(max_topics=1))


@pytest.mark.parametrize("fits_at_once", [1, 2])
def test_blas_has_one_thread_in_every_step_and_its_own_number_afterwards(fit, monkeypatch, fits_at_once):
    def counts():
        return {library["num_threads"] for library in libraries.info()}

    libraries = ThreadpoolController().select(user_api="blas")
    before, seen, objective = counts(), set(), hyper.weight_objective
    if before <= {1}:
        pytest.skip("BLAS has no threads to lose here")
    monkeypatch.setattr(hyper, "weight_objective", lambda *a: seen.update(counts()) or objective(*a))
    with Threads(fits_at_once) as threads:
        threads.map(lambda _: fit(SMALL_BARS, moves=False, initial_topics=8), range(fits_at_once))
    assert seen == {1} and counts() == before
