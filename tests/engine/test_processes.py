"""Threads and processes change no result."""

import copy
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import planted
import scipy.sparse as sp
from engine.support import SMALL, assert_same, column_sums, word_counts

from hdptopics import load

FIT = """
import sys
from pathlib import Path
from scipy.sparse import load_npz
from hdptopics import HDP

n_jobs = int(sys.argv[1])
for method in ("predictive", "meanfield"):
    X = load_npz(f"{method}.npz")
    model = HDP(method=method, n_jobs=n_jobs, random_state=3).fit(X[100:]).partial_fit(X[:100])
    model.split(0, X)
    model.save(f"{method}{n_jobs}.hdp")
    Path(f"{method}{n_jobs}.out").write_bytes(model.transform(X).tobytes() + model.score(X).hex().encode())
"""

NO_CACHE = """
from numba.core import caching
caching.CacheImpl._locator_classes = []  # as when no folder is writable
from scipy.sparse import csr_array
from hdptopics.inference.distinct import row_hashes
print(len(set(row_hashes(csr_array([[1, 2], [2, 1], [1, 2]], dtype="float32")))))
"""


def test_one_two_and_four_threads_agree_bit_for_bit_in_fresh_processes(tmp_path):
    sp.save_npz(tmp_path / "predictive.npz", planted.planted(20, 2000, 60, n_words=1500)[0])
    sp.save_npz(tmp_path / "meanfield.npz", planted.planted(2, 400, 50, n_words=300)[0])
    runs = [
        subprocess.Popen([sys.executable, "-c", FIT, n], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": n})
        for n in "124"
    ]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert load(tmp_path / "predictive1.hdp").n_components_ > 16  # beyond this, slots are drawn at random
    for method in ("predictive", "meanfield"):
        for n in "24":
            assert_same(load(tmp_path / f"{method}{n}.hdp"), load(tmp_path / f"{method}1.hdp"))
            assert (tmp_path / f"{method}{n}.out").read_bytes() == (tmp_path / f"{method}1.out").read_bytes()


def test_kernels_run_where_nothing_can_be_cached():
    assert subprocess.check_output([sys.executable, "-c", NO_CACHE], text=True).strip() == "2"


def test_updates_at_once_lose_nothing(model):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(model.partial_fit, [SMALL[first::6] for first in range(6)]))
    assert model.n_updates_ == 6
    np.testing.assert_allclose(word_counts(model).sum(0), 2 * column_sums(SMALL), rtol=1e-4, atol=1e-4)


def test_a_reader_sees_only_whole_models(model):
    steps = [lambda m: m.partial_fit(SMALL[:50]), lambda m: m.merge(1, 2), lambda m: m.split(1, SMALL)]
    alone, whole = copy.copy(model), {model.transform(SMALL[:9]).tobytes()}
    for step in steps:
        step(alone)
        whole.add(alone.transform(SMALL[:9]).tobytes())
    with ThreadPoolExecutor(1) as pool:
        writer, seen = pool.submit(lambda: [step(model) for step in steps]), set()
        while not (seen and writer.done()):
            seen.add(model.transform(SMALL[:9]).tobytes())
    assert seen <= whole
    assert_same(model, alone)
