"""Large corpora as one file a row block, and a way to measure the memory of whatever reads them."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import psutil
import scipy.sparse as sp

from benchmarks.records import RESULTS, Record
from tests import planted

CACHE = RESULTS / "shards"
LENGTH = 60


@dataclass(frozen=True)
class Blocks:
    """Row blocks that are read from disk afresh on each pass."""

    paths: list[Path]

    def __iter__(self) -> Iterator[sp.csr_matrix]:
        return map(sp.load_npz, self.paths)

    def tenth(self) -> Blocks:
        return Blocks(self.paths[: len(self.paths) // 10])


def write(folder: Path, blocks: Iterable[sp.csr_matrix]) -> Blocks:
    """The blocks in a folder, which is filled only if it is not there yet."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(dir=folder.parent))
        for number, block in enumerate(blocks):
            sp.save_npz(draft / f"{number:04}.npz", block, compressed=False)
        draft.rename(folder)
    return Blocks(sorted(folder.resolve().glob("*.npz")))


def generated(cache: Path, n_blocks: int, n_docs: int, n_topics: int, n_words: int) -> Blocks:
    """Blocks of `n_docs` distinct documents, each a mixture of a few of the planted, text-like topics."""

    def blocks() -> Iterator[sp.csr_matrix]:
        rng = np.random.default_rng(0)
        topics = planted.themes(n_topics, rng, n_words)
        for _ in range(n_blocks):
            shares = rng.dirichlet(np.full(n_topics, 2 / n_topics), n_docs)
            yield planted.sample(topics, shares, rng.poisson(LENGTH, n_docs), rng)

    return write(cache / f"{n_blocks}x{n_docs}-documents-{n_topics}-topics-{n_words}-words", blocks())


def large(cache: Path, quick: bool) -> Blocks:
    """1.2 million documents."""
    return generated(cache, 10, 300, 5, 2000) if quick else generated(cache, 80, 15_000, 50, 20_000)


def isolated(function: Callable[..., Record], *arguments: Any) -> Record:
    """A function's record, made in a fresh process, with that process's peak resident memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        process, peak = psutil.Process(pool.submit(os.getpid).result()), 0
        job = pool.submit(function, *arguments)
        while wait([job], 0.01).not_done:
            peak = max(peak, process.memory_info().rss)
        return job.result() | {"peak_mb": round(peak / 1e6)}
