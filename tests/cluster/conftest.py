from types import SimpleNamespace

import numpy as np
import pytest
from planted import planted
from scipy import sparse

from hdptopics import HDP
from hdptopics.inference.predictive import counting, fit

distributed = pytest.importorskip("distributed")
SAMPLE_CELLS, GATHERED_CELLS = 40_000, 1_000


@pytest.fixture(scope="module")
def workers():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        yield cluster


@pytest.fixture
def client(workers, monkeypatch):
    """Two worker processes, and a search so small that the corpus must be counted on them."""
    monkeypatch.setattr(fit, "SAMPLE_CELLS", SAMPLE_CELLS)
    monkeypatch.setattr(counting, "GATHERED_CELLS", GATHERED_CELLS)
    with distributed.Client(workers) as client:
        client.wait_for_workers(2, timeout=60)
        yield client


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Planted counts, as a Dask array of unknown chunk sizes over uneven files, and their local fit."""
    from benchmarks.cluster import as_dask
    from benchmarks.shards import write

    counts, truth = planted(6, 4000, 60, n_words=1000)
    counts = sparse.vstack([counts, sparse.csr_matrix((5, 1000), dtype=counts.dtype)], format="csr")
    blocks = [counts[rows] for rows in np.split(np.arange(4005), [1, 700, 700, 1500, 2000, 2600, 3300, 4000])]
    files = write(tmp_path_factory.mktemp("corpus") / "blocks", blocks)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fit, "SAMPLE_CELLS", SAMPLE_CELLS)
        patch.setattr(counting, "GATHERED_CELLS", GATHERED_CELLS)
        local = HDP(n_jobs=1).fit(counts)
    return SimpleNamespace(counts=counts, truth=truth, files=files, array=as_dask(files), local=local)
