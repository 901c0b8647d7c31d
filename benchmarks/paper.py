"""Reproduce the paper's experiments: `python -m benchmarks.paper CORPORA`.

Bars from eight starts; NIPS against Gibbs and Chinese-restaurant-franchise HDPs; and arXiv, standing in for
the New York Times. Each gives a table and a plot of held-out score and topics against documents seen.
"""

import argparse
import csv
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from matplotlib.figure import Figure

from benchmarks import corpora, peers, scoring
from hdptopics import shards
from hdptopics.core.threads import Threads
from hdptopics.inference import meanfield
from hdptopics.inference.state import Options
from tests import planted

STARTS = (2, 5, 10, 20, 40, 50, 80, 100)
TOPICS = 100  # the start, or the truncation, on real text
SPACING = 2  # a run is scored each time its documents have grown by this factor

Run = Iterator[peers.Snapshot]  # whose `iteration` is in passes over the corpus


class Point(NamedTuple):
    run: str
    documents: int
    seconds: float
    topics: int
    score: float
    recovered: int | None


def ours(train: sp.csr_matrix, passes: float, **options: int) -> Run:
    """Mean field, until it stops by itself or has made `passes`."""
    corpus, settings = shards.open_corpus(sp.csr_array(train, dtype=np.float32)), Options(**options)
    clock = peers.Clock()
    with Threads(peers.THREADS) as threads:
        state = meanfield.start(corpus, settings, threads)
        while not state.done and state.documents < passes * corpus.n_docs:
            with clock:
                state = meanfield.advance(state, corpus, settings, threads)
            counts, eta = state.posterior.counts, state.posterior.eta
            yield peers.Snapshot(
                state.documents / corpus.n_docs, clock.seconds, counts.T + eta, counts.sum(0)
            )


def thinned(run: Run) -> Run:
    """Snapshots spaced evenly on a log scale, and the last, since scoring takes longer than a round."""
    due, skipped = 0.0, None
    for snapshot in run:
        skipped = snapshot
        if snapshot.iteration >= due:
            due, skipped = SPACING * snapshot.iteration, None
            yield snapshot
    if skipped:
        yield skipped


def measure(
    runs: dict[str, Run], n_docs: int, test: scoring.HeldOut, truth: np.ndarray | None
) -> list[Point]:
    points = []
    print(
        f"{'run':<28}{'documents':>10}{'seconds':>9}{'topics':>8}{'score':>9}",
        "" if truth is None else " bars",
    )
    for name, run in runs.items():
        for passes, seconds, topic_word, sizes in thinned(run):
            score = scoring.heldout(topic_word, sizes, test)
            found = None if truth is None else planted.recovered(truth, topic_word)
            points.append(Point(name, round(passes * n_docs), seconds, len(sizes), score, found))
        print(
            "{:<28}{:>10}{:>9.1f}{:>8}{:>9.3f}".format(*points[-1]),
            "" if found is None else f"{found:>5}",
            flush=True,
        )
    return points


def bars(quick: bool) -> list[Point]:
    counts, truth = planted.bars(n_docs=2500)  # 2,000 to train on
    train, test = scoring.split(counts)
    runs = {
        f"{kind} from {start}": ours(train, 3 if quick else math.inf, initial_topics=start, moves=moves)
        for kind, moves in (("moves", True), ("fixed", False))
        for start in (STARTS[::7] if quick else STARTS)
    }
    return measure(runs, train.shape[0], test, truth)


def _text(folder: Path, quick: bool) -> tuple[sp.csr_matrix, scoring.HeldOut]:
    counts = corpora.load(folder)[0]
    return scoring.split(counts[:200] if quick else counts)


def nips(folder: Path, quick: bool) -> list[Point]:
    train, test = _text(folder, quick)
    passes = 2 if quick else 40
    runs = {
        "batch": ours(train, passes, initial_topics=TOPICS, moves=False, batch_size=train.shape[0]),
        "fixed online": ours(train, passes, initial_topics=TOPICS, moves=False),
        f"moves from {TOPICS}": ours(train, passes, initial_topics=TOPICS),
        "moves from 1": ours(train, passes),
        "Gibbs (tomotopy)": peers.tomotopy_hdp(peers.Job(train, TOPICS, 0, 3 * passes), tuned=True),
    }
    return measure(runs, train.shape[0], test, None)


def arxiv(folder: Path, quick: bool) -> list[Point]:
    train, test = _text(folder, quick)
    runs = {
        f"fixed at {TOPICS}": ours(train, 2, initial_topics=TOPICS, moves=False),
        f"moves from {TOPICS}": ours(train, 2, initial_topics=TOPICS),
        "moves from 1": ours(train, 2),
    }
    return measure(runs, train.shape[0], test, None)


def save(points: list[Point], title: str, stem: Path) -> None:
    """Write the points as CSV, and plot them; runs with a fixed truncation are dashed."""
    with stem.with_suffix(".csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([Point._fields, *points])
    figure = Figure(figsize=(11, 4), layout="constrained")
    scores, topics = figure.subplots(1, 2, sharex=True)
    for number, name in enumerate(dict.fromkeys(point.run for point in points)):
        _, documents, _, n_topics, score, _ = zip(*(p for p in points if p.run == name), strict=True)
        line = "--" if name.startswith(("fixed", "batch")) else "-"
        style = {"color": f"C{number % len(STARTS)}", "linestyle": line, "marker": "."}
        scores.plot(documents, score, label=name, **style)
        topics.plot(documents, n_topics, **style)
    scores.set(xscale="log", xlabel="Documents seen", ylabel="Held-out log-likelihood per word")
    topics.set(xlabel="Documents seen", ylabel="Topics")
    figure.suptitle(title)
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    figure.savefig(stem.with_suffix(".png"), dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder that holds nips/ and arxiv/")
    parser.add_argument("--out", type=Path, default=Path("benchmarks/results"))
    parser.add_argument("--quick", action="store_true", help="tiny runs, to see that everything works")
    arguments = parser.parse_args()
    root, quick = arguments.corpora, arguments.quick
    if missing := sorted({"nips", "arxiv"} - set(corpora.names(root))):
        parser.error(f"{root} has no corpus named {' or '.join(missing)}")
    arguments.out.mkdir(parents=True, exist_ok=True)
    list(ours(planted.bars(n_docs=50)[0], 1))  # compiles the kernels off the clock
    experiments = {
        "Bars": lambda: bars(quick),
        "NIPS": lambda: nips(root / "nips", quick),
        "arXiv": lambda: arxiv(root / "arxiv", quick),
    }
    for title, experiment in experiments.items():
        print(f"\n{title}")
        save(experiment(), title, arguments.out / f"paper-{title.lower()}")


if __name__ == "__main__":
    main()
