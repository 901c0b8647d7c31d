"""Five themes of 150 documents each, among a million planted ones: python -m benchmarks.rare"""

import argparse
import time

import numpy as np
import scipy.sparse as sp

from benchmarks import records
from hdptopics import HDP
from tests import planted

COMMON, RARE, RARE_DOCUMENTS, LENGTH = 20, 5, 150, 50
HEADER = ("Documents", "Topics", "Common themes", "Rare themes", "Farthest rare", "Seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    n_docs, rng = parser.parse_args().documents, np.random.default_rng(0)
    truth = planted.themes(COMMON + RARE, rng)
    common, rare = truth[:COMMON], truth[COMMON:]
    blocks = [planted.documents(common, n_docs // 10, LENGTH, rng) for _ in range(10)]
    blocks += [planted.documents(common, RARE_DOCUMENTS, LENGTH, rng, lead=theme) for theme in rare]
    counts = sp.vstack(blocks, format="csr")

    HDP().fit(counts[:500])  # loads the kernels
    start, topics = time.perf_counter(), HDP().fit(counts).components_
    seconds, farthest = time.perf_counter() - start, planted.distances(rare, topics).min(1).max()
    found = [f"{planted.recovered(themes, topics)} of {len(themes)}" for themes in (common, rare)]
    row = [f"{counts.shape[0]:,}", len(topics), *found, f"{farthest:.2f}", f"{seconds:.1f}"]
    print(records.markdown(HEADER, [row]), records.caption(records.environment()), sep="\n\n")


if __name__ == "__main__":
    main()
