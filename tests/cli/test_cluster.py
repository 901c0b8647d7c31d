import socket
import sys
from pathlib import Path

import pytest
from planted import planted
from scipy import sparse

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        yield cluster.scheduler_address


def test_workers_fit_and_apply(user, fitted, address):
    user.write("more.csv", text=user.texts([1, 7], 40, 1))
    result = user.json("fit", "first.csv", "more.csv", "--out", "far", "--scheduler", address)
    user.run("apply", "run", "first.csv", "--out", "again.csv", "--scheduler", address)
    assert sorted(user.ids(result)) == [0, 1, 2, 3, 4, 7]
    assert Path("again.csv").read_bytes() == Path("run/documents.csv").read_bytes()
    user.check_agreement("far")


def test_count_files(user, address):
    counts, _ = planted(4, 400, 60, n_words=400)
    sparse.save_npz("a.npz", counts[:200])
    sparse.save_npz("b.npz", counts[200:])
    assert len(user.json("fit", "a.npz", "b.npz", "--out", "run", "--scheduler", address)["topics"]) == 4


def test_a_silent_scheduler_and_a_missing_extra_are_named(user, fitted, monkeypatch):
    from hdptopics.blocks import cluster

    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        command = "fit", "first.csv", "--out", "far", "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}"
        assert "No Dask scheduler" in user.refused(*command)
        monkeypatch.delitem(sys.modules, cluster.__name__)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "hdptopics[dask]" in user.refused(*command)
