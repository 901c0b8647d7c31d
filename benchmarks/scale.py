"""Peak memory as a corpus on disk grows tenfold, and with a very large model: python -m benchmarks.scale"""

import argparse
import time
from pathlib import Path

from benchmarks import records, shards
from benchmarks.records import Record
from hdptopics import HDP

MOST_MB, MOST_GROWTH = 1500, 1.25
CASES = ("fit", "stream", "wide")
HEADER = ("Case", "Documents", "Words", "Topics", "Seconds", "Peak MB", "Against a tenth", "Target")


def learn(case: str, blocks: shards.Blocks, n_topics: int | None = None) -> Record:
    """With default settings, unless the number of topics is fixed. A stream takes a block an update."""
    hdp = HDP(initial_topics=n_topics, moves=False) if n_topics else HDP()
    start = time.perf_counter()
    if case == "stream":
        for block in blocks:
            hdp.partial_fit(block)
    else:
        hdp.fit(blocks)
    return {
        "case": case,
        "seconds": round(time.perf_counter() - start, 1),
        "documents": sum(block.shape[0] for block in blocks),
        "words": hdp.n_features_in_,
        "topics": hdp.n_components_,
    }


def measure(case: str, cache: Path, quick: bool) -> list[Record]:
    if case == "wide":  # more cells than the search takes, so that the corpus is counted too
        size = (2, 1000, 10, 100_000) if quick else (6, 15_000, 600, 100_000)
        return [shards.isolated(learn, case, shards.generated(cache, *size), 10 if quick else 500)]
    blocks = shards.large(cache, quick)
    tenth, whole = (shards.isolated(learn, case, part) for part in (blocks.tenth(), blocks))
    alike = abs(whole["topics"] - tenth["topics"]) <= 0.1 * whole["topics"]
    return [tenth, whole | {"growth": round(whole["peak_mb"] / tenth["peak_mb"], 2), "alike": alike}]


def row(record: Record) -> list[object]:
    met = record["peak_mb"] < MOST_MB and record.get("growth", 1) <= MOST_GROWTH
    numbers = [f"{record[name]:,}" for name in ("documents", "words", "topics", "seconds", "peak_mb")]
    verdict = ("met" if met else "MISSED") + ("" if record.get("alike", True) else ", at unequal K")
    return [record["case"], *numbers, record.get("growth", ""), verdict]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-c", "--case", action="append", choices=CASES, help="default: all")
    parser.add_argument("--cache", type=Path, default=shards.CACHE, help="where corpora are kept (0.6 GB)")
    parser.add_argument("--out", type=Path, default=records.RESULTS)
    parser.add_argument("--quick", action="store_true", help="tiny corpora, to see that it runs")
    options = parser.parse_args()

    for case in ("fit", "stream"):  # compiling the kernels takes memory too, but only once
        learn(case, shards.large(options.cache, quick=True))
    results = []
    for case in options.case or CASES:
        for record in measure(case, options.cache, options.quick):
            records.append(options.out / "scale.jsonl", record | {"quick": options.quick})
            results.append(record)
    print(records.markdown(HEADER, map(row, results)), records.caption(records.environment()), sep="\n\n")


if __name__ == "__main__":
    main()
