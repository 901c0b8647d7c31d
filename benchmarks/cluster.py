"""Fits on Dask workers against fits on threads: python -m benchmarks.cluster CORPORA"""

import argparse
import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import dask
import dask.array
import numpy as np
import scipy.sparse as sp
from distributed import Client, LocalCluster

from benchmarks import corpora, records, scoring, shards
from benchmarks.records import Record
from hdptopics import HDP
from hdptopics.blocks.corpus import Shards
from hdptopics.inference.predictive import fit as predictive

THREADS = 2  #: of the local fit, and of the driver's search
MANY = 64
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
COLUMNS = {
    "corpus": "Corpus", "workers": "Workers", "topics": "Topics", "score": "Score", "digest": "Topics' hash",
    "seconds": "Seconds", "peak_mb": "Driver's peak MB",
}  # fmt: skip


def as_dask(blocks: shards.Blocks) -> dask.array.Array:
    shape, meta = (np.nan, next(iter(blocks)).shape[1]), sp.csr_matrix((0, 0))
    parts = [
        dask.array.from_delayed(dask.delayed(sp.load_npz)(path), shape, meta=meta) for path in blocks.paths
    ]
    return dask.array.concatenate(parts)


def _bytes_sent(dask_worker: Any) -> int:
    """What a worker has sent to other workers and the driver since it was last asked."""
    log = dask_worker.transfer_outgoing_log
    return sum(log.pop()["compressed"] for _ in range(len(log)))


@contextmanager
def traced(client: Client) -> Iterator[list[Record]]:
    """A record of each pass over the corpus."""
    passes, reduce = [], Shards.reduce

    def timed(self: Shards, task: Any, *rest: Any) -> Any:
        start, result = time.perf_counter(), reduce(self, task, *rest)
        seconds, sent = time.perf_counter() - start, sum(client.run(_bytes_sent).values())
        passes.append({"task": task.__name__.strip("_"), "seconds": seconds, "sent_mb": sent / 1e6})
        return result

    client.run(_bytes_sent)
    with patch.object(Shards, "reduce", timed):
        yield passes


def fit(counts: Any, test: scoring.HeldOut | None) -> Record:
    start, hdp = time.perf_counter(), HDP(n_jobs=THREADS).fit(counts)
    return {
        "seconds": round(time.perf_counter() - start, 1),
        "topics": hdp.n_components_,
        "score": round(scoring.heldout(hdp.components_, hdp.topic_sizes_, test), 4) if test else "",
        "digest": hashlib.sha256(hdp.components_.tobytes()).hexdigest()[:8],
        "model_mb": 4 * hdp.components_.size / 1e6,
    }


def drive(blocks: shards.Blocks, address: str | None, test: scoring.HeldOut | None, quick: bool) -> Record:
    """One fit, after a small one that loads the kernels on every side."""
    small = next(iter(blocks))[:300]
    with patch.object(predictive, "SAMPLE_CELLS", small.nnz // 2):
        HDP(n_jobs=THREADS).fit(small)
        if address:
            with Client(address) as client:
                client.run(HDP(n_jobs=1).fit(small).score, small)
    with patch.object(predictive, "SAMPLE_CELLS", predictive.SAMPLE_CELLS // (100 if quick else 1)):
        if not address:
            return fit(blocks, test)
        with Client(address) as client, traced(client) as passes:
            return fit(as_dask(blocks), test) | {"passes": passes}


def measure(blocks: shards.Blocks, n_workers: int, test: scoring.HeldOut | None, quick: bool) -> Record:
    """The driver has a process to itself. Without workers, it is the local fit."""
    if not n_workers:
        return shards.isolated(drive, blocks, None, test, quick)
    with LocalCluster(n_workers=n_workers, threads_per_worker=1, **LOOPBACK) as cluster:
        return shards.isolated(drive, blocks, cluster.scheduler_address, test, quick)


def conclusions(local: Record, tenth: Record, whole: Record) -> Iterator[str]:
    parallel = sum(step["seconds"] for step in whole["passes"])
    serial = whole["seconds"] - parallel
    ratio = whole["seconds"] / local["seconds"]
    yield f"Two workers take {ratio:.2f} times as long as two threads (target: at most 1.5)."
    yield f"The driver's memory grows {whole['peak_mb'] / tenth['peak_mb']:.2f} times with a tenfold corpus."
    yield f"The driver works alone for {serial:.1f} s, or {serial / whole['seconds']:.0%} of the fit."
    yield f"Estimate for {MANY} workers, if passes scale perfectly: {serial + parallel * 2 / MANY:.1f} s."
    yield f"The model is {whole['model_mb']:.1f} MB. The passes over the whole corpus:\n"
    rows = ([step["task"], f"{step['seconds']:.1f}", f"{step['sent_mb']:.1f}"] for step in whole["passes"])
    yield records.markdown(["Pass", "Seconds", "MB sent by workers"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of corpora")
    parser.add_argument("-c", "--corpus", default="arxiv", help="the one on which fits are scored")
    parser.add_argument("--cache", type=Path, default=shards.CACHE, help="where corpora are kept (0.6 GB)")
    parser.add_argument("--out", type=Path, default=records.RESULTS)
    parser.add_argument("--quick", action="store_true", help="tiny corpora, to see that it runs")
    options, results = parser.parse_args(), []

    def run(name: str, blocks: shards.Blocks, n_workers: int, test: scoring.HeldOut | None = None) -> Record:
        record = {"corpus": name, "workers": n_workers} | measure(blocks, n_workers, test, options.quick)
        records.append(options.out / "cluster.jsonl", record | {"quick": options.quick})
        results.append([record[name] for name in COLUMNS])
        return record

    counts, _ = corpora.load(options.corpora / options.corpus)
    train, test = scoring.split(counts[:2000] if options.quick else counts)
    with TemporaryDirectory() as folder:
        parts = (train[rows] for rows in np.array_split(np.arange(train.shape[0]), 12))
        real = shards.write(Path(folder, "blocks"), parts)
        for n_workers in (0, 1, 2):
            run(options.corpus, real, n_workers, test)
    large = shards.large(options.cache, options.quick)
    local, tenth, whole = run("planted", large, 0), run("a tenth", large.tenth(), 2), run("planted", large, 2)
    print(records.markdown(list(COLUMNS.values()), results), "", *conclusions(local, tenth, whole), sep="\n")
    print("", records.caption(records.environment()), sep="\n")


if __name__ == "__main__":
    main()
