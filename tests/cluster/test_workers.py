import os
import pickle
import subprocess
import sys
import warnings

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import recovered
from scipy import sparse

from hdptopics import HDP
from hdptopics.blocks.corpus import add, open_shards
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.predictive import fit

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")


def stacked(parts, width):
    meta = sparse.csr_matrix((0, 0))
    return da.concatenate([da.from_delayed(part, (np.nan, width), meta=meta) for part in parts])


def transfers(client):
    """What each worker has sent since it was last asked."""

    def drain(dask_worker):
        log = dask_worker.transfer_outgoing_log
        return [log.pop() for _ in range(len(log))]

    return [transfer for log in client.run(drain).values() for transfer in log]


def test_planted_topics_are_found_as_on_one_machine(client, corpus):
    hdp = HDP().fit(corpus.array)
    assert recovered(corpus.truth, hdp.components_) == hdp.n_components_ == 6
    assert hdp.topic_sizes_.sum() == pytest.approx(corpus.counts.sum(), rel=1e-3)
    assert_array_equal(hdp.components_, corpus.local.components_)


def test_transform_is_lazy_and_agrees_with_one_machine(client, corpus):
    shares = corpus.local.transform(corpus.array)
    assert (shares.numblocks, shares.shape[1]) == ((9, 1), 6)
    assert_array_equal(shares.compute(), corpus.local.transform(corpus.counts))
    assert corpus.local.score(corpus.array) == pytest.approx(corpus.local.score(corpus.counts), rel=1e-9)


@pytest.mark.parametrize("layout", ["sliced", "tiled", "dense", "persisted", "unknown width"])
def test_arrays_as_users_make_them(client, corpus, layout):
    counts = corpus.counts[:200]
    array = {
        "sliced": lambda: da.from_array(counts, (70, -1), asarray=False),
        "tiled": lambda: da.from_array(counts.toarray(), (70, 400)).map_blocks(sparse.csr_matrix),
        "dense": lambda: da.from_array(counts.toarray(), (70, 400)),
        "persisted": lambda: da.from_array(sparse.csr_array(counts), (70, -1), asarray=False).persist(),
        "unknown width": lambda: stacked([dask.delayed(counts)], np.nan),
    }[layout]()
    assert_array_equal(corpus.local.transform(array).compute(), corpus.local.transform(counts))
    assert corpus.local.score(array) == pytest.approx(corpus.local.score(counts))


def test_sums_that_round_do_not_depend_on_the_workers(client, corpus):
    def total():
        shards = open_shards(corpus.array, Threads())
        return shards.reduce(lambda block, power, _: (block.data.astype(float) ** power).sum(), 0.37, add)

    with dask.annotate(workers=list(client.nthreads())[:1]):
        alone = total()
    with dask.config.set(scheduler="synchronous"):
        assert total() == alone
    assert total() == alone == pytest.approx((corpus.counts.data**0.37).sum())


def test_a_large_model_reaches_each_worker_once_without_a_warning(client, corpus):
    model, shards = np.ones(2_000_000), open_shards(corpus.array, Threads())
    transfers(client)
    with warnings.catch_warnings(action="error"):
        assert shards.reduce(lambda block, model, _: block.shape[0] * model[-1], model, add) == 4005
        assert shards.rows(lambda block, *_: np.ones((block.shape[0], 1)), model, 1).sum().compute() == 4005
    # The first worker gets it from the scheduler, and so only the second is sent it by a worker.
    assert sum(sent["compressed"] // model.nbytes for sent in transfers(client)) <= 2


def test_the_driver_receives_a_sample_and_sums_only(client, corpus):
    transfers(client)
    hdp = HDP().fit(corpus.array)
    received = [sent["compressed"] for sent in transfers(client) if sent["who"] is None]
    sample, *others = sorted(received, reverse=True)
    assert 8 * fit.SAMPLE_CELLS < sample < 10 * fit.SAMPLE_CELLS < 8 * corpus.counts.nnz / 3
    assert max(others) < 1.5 * hdp.components_.nbytes


def test_workers_hold_few_partial_sums_at_once(client, corpus):
    def held(*_):
        from distributed import get_worker

        return len(get_worker().data)

    array = stacked([dask.delayed(sparse.load_npz)(corpus.files.paths[0]) for _ in range(128)], 1000)
    assert open_shards(array, Threads()).reduce(held, None, max) < 24


def test_meanfield_learns_from_workers(client, corpus):
    settings = {"method": "meanfield", "moves": False, "initial_topics": 3, "batch_size": 50}
    counts = corpus.counts[:200]
    far = HDP(**settings).partial_fit(da.from_array(counts, (70, -1), asarray=False))
    assert_allclose(far.components_, HDP(**settings).partial_fit(counts).components_)


def test_bad_blocks_are_named(client, corpus):
    good = corpus.counts[:50]
    for bad, message in [(-good, "Negative"), (good[:, :900], "equally wide")]:
        with pytest.raises(InputError, match=message):
            HDP().fit(stacked([dask.delayed(good), dask.delayed(bad)], 1000))
    with pytest.raises(InputError, match="expecting 1000"):
        corpus.local.score(stacked([dask.delayed(good[:, :900])], 900))
    with pytest.raises(InputError, match="Dask array of counts"):
        HDP().fit(da.ones(5))


DRIVER = """
import pickle, sys, distributed, psutil
from types import SimpleNamespace
from hdptopics import HDP
from hdptopics.models.hdp import checkpoints
from hdptopics.inference.predictive import fit

def die(_):
    if hdp._model.state.stage == "counting":
        psutil.Process().kill()

hdp = HDP(n_jobs=1)
# A checkpoint is due after every round.
checkpoints.time = SimpleNamespace(monotonic=lambda: 1e12 * len(hdp.history_ if hdp._model else ()))

address, array, fit.SAMPLE_CELLS, path = pickle.load(sys.stdin.buffer)
with distributed.Client(address):
    hdp.fit(array, checkpoint=path, callback=die)
"""


def test_a_killed_driver_resumes_from_its_checkpoint(client, corpus, tmp_path, monkeypatch):
    path = tmp_path / "fit.hdp"
    job = pickle.dumps((client.scheduler.address, corpus.array, fit.SAMPLE_CELLS, path))
    assert subprocess.run([sys.executable, "-c", DRIVER], input=job, timeout=120).returncode
    monkeypatch.delattr(fit, "begin")  # a fresh start would fail
    assert_array_equal(HDP().fit(corpus.array, checkpoint=path).components_, corpus.local.components_)
    assert not path.exists()


def test_a_worker_killed_with_the_model_changes_nothing(client, corpus, tmp_path):
    fuse, before = tmp_path / "fuse", set(client.run(os.getpid).values())

    def load(path):
        from distributed import get_worker

        if any("loads" in str(key) for key in list(get_worker().data)):
            try:
                fuse.unlink()
                psutil.Process().kill()
            except FileNotFoundError:
                pass
        return sparse.load_npz(path)

    hdp, lit = HDP(), []

    def light(_):
        if hdp._model.state.stage == "counting" and not lit:
            lit.append(True)
            fuse.touch()

    hdp.fit(stacked(map(dask.delayed(load), corpus.files.paths), 1000), callback=light)
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert_array_equal(hdp.components_, corpus.local.components_)
