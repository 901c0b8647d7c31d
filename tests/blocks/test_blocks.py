"""Maps and sums give the same on any number of threads, and on Dask."""

import multiprocessing
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from hdptopics.blocks import Blocks, Executor, executor
from hdptopics.blocks.spill import BLOCKS_IN_MEMORY
from hdptopics.errors import InputError
from hdptopics.text.corpus import text_blocks

N = 3 * BLOCKS_IN_MEMORY


@pytest.fixture(scope="module")
def address():
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp", "processes": False}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(params=[1, 3, "dask"])
def workers(request):
    remote = request.param == "dask"
    with executor(request.getfixturevalue("address")) if remote else executor(n_jobs=request.param) as chosen:
        assert chosen.remote == remote
        yield chosen


def test_every_executor_keeps_the_order(workers):
    blocks = workers.blocks(lambda n: [[n], [-n]], range(5))
    expected = [each for n in range(5) for each in (n, -n)]
    assert [n for (n,) in blocks] == blocks.sum(list) == expected
    assert blocks.map(lambda block: 2 * block).sum(list) == np.repeat(expected, 2).tolist()
    assert np.asarray(blocks.rows(lambda block: np.array([block]), 1)).ravel().tolist() == expected
    matrix = blocks.map(lambda block: csr_matrix([block])).matrix()
    assert (matrix.compute() if workers.remote else matrix).toarray().ravel().tolist() == expected


def test_items_arrive_as_they_are(workers):
    items = [(len, "looks like a task"), {"a": [1]}, None]
    assert list(workers.map(repr, items)) == list(map(repr, items))
    assert list(workers.map(repr, [])) == []


def test_a_failure_reaches_the_caller(workers):
    with pytest.raises(ZeroDivisionError):
        list(workers.map(lambda n: 1 / n, range(-5, 5)))


def test_a_map_runs_only_a_little_ahead(workers, tmp_path):
    with closing(workers.map(lambda n: (tmp_path / str(n)).touch(), range(100))) as results:
        next(results)
    assert 1 <= len(list(tmp_path.iterdir())) <= 2 * workers.threads + 1


def test_sums_that_round_do_not_depend_on_the_threads():
    numbers = 10.0 ** np.random.default_rng(0).uniform(-9, 9, (N, 50))
    assert len({Blocks(iter(numbers), threads).sum(np.sum) for threads in (1, 2, 7)}) == 1


def test_texts_are_prepared_on_all_the_threads(monkeypatch):
    monkeypatch.setattr("hdptopics.text.corpus.BLOCK_DOCUMENTS", 1)
    meeting = threading.Barrier(16, timeout=30)
    assert text_blocks(["text"] * 16, 16).sum(lambda _: meeting.wait()) == sum(range(16))


def test_nothing_to_sum_is_an_error():
    with pytest.raises(InputError, match="no documents"):
        Executor().blocks(list, []).sum(len)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_children_each_read_their_own_spilled_blocks():
    expected = [bytes([n]) * 3000 * (n + 1) for n in range(N)]
    blocks, fork = Blocks(iter(expected)), multiprocessing.get_context("fork")
    start = fork.Barrier(3, timeout=30)

    def read():
        start.wait()
        assert all(list(blocks) == expected for _ in range(200))

    children = [fork.Process(target=read) for _ in range(2)]
    for child in children:
        child.start()
    read()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0]


def test_importing_loads_nothing_heavy():
    code = "import sys, hdptopics.blocks.documents; print(*{'numba', 'sklearn', 'dask'} & {*sys.modules})"
    assert not subprocess.check_output([sys.executable, "-c", code]).strip()
