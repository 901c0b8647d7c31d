"""One fit in a process of its own, so that its memory is its own and no tool's threads linger."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
import scipy.sparse as sp

from benchmarks.peers import PEERS, THREADS, Clock, Job, Snapshot, load_kernels

OURS = "hdptopics"


@contextmanager
def run(tool: str, job: Job) -> Iterator[tuple[Iterator[Snapshot], int]]:
    """Fit, then give the snapshots in order, and the process's peak resident memory in bytes."""
    with TemporaryDirectory() as folder:
        sp.save_npz(Path(folder, "train.npz"), job.train, compressed=False)
        process = psutil.Popen(
            [sys.executable, "-m", __name__, json.dumps([folder, tool, *job[1:]])],
            cwd=Path(__file__).parent.parent,
            env=os.environ | {"OMP_NUM_THREADS": str(THREADS), "OPENBLAS_NUM_THREADS": str(THREADS)},
        )
        peak = 0
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, tool)
        yield map(_load, sorted(Path(folder).glob("snapshot-*"))), peak


def _load(path: Path) -> Snapshot:
    with np.load(path) as saved:
        return Snapshot(int(saved["iteration"]), float(saved["seconds"]), saved["topic_word"], saved["sizes"])


def _fit_ours(job: Job, keep: Callable[[Snapshot], None]) -> None:
    from hdptopics import HDP

    paused, due = Clock(), 0.0
    hdp = HDP(n_jobs=THREADS, random_state=job.seed)

    def trace(_: object) -> None:
        """Topics are kept, off the clock, whenever the time has grown by 30%."""
        nonlocal due
        if (seconds := elapsed()) >= due:
            due = 1.3 * seconds
            with paused:
                keep(snapshot(seconds))

    def elapsed() -> float:
        return time.perf_counter() - start - paused.seconds

    def snapshot(seconds: float) -> Snapshot:
        return Snapshot(len(hdp.history_), seconds, hdp.components_, hdp.topic_sizes_)

    load_kernels(job.train)
    start = time.perf_counter()
    hdp.fit(job.train, callback=trace)
    keep(snapshot(elapsed()))


def _main(folder: str, tool: str, k: int, seed: int, iterations: int) -> None:
    def keep(snapshot: Snapshot) -> None:
        np.savez(Path(folder, f"snapshot-{snapshot.iteration:09}"), **snapshot._asdict())

    job = Job(sp.load_npz(Path(folder, "train.npz")), k, seed, iterations)
    if tool == OURS:
        _fit_ours(job, keep)
    else:
        for snapshot in PEERS[tool].fit(job):
            keep(snapshot)


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))
