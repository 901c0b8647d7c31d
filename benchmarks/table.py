"""Turn the results of `benchmarks.compare` into Markdown tables and a plot of score against time."""

from itertools import combinations, pairwise
from math import inf, isfinite
from pathlib import Path
from statistics import median

import click
import numpy as np
from matplotlib.figure import Figure

from benchmarks import records, scoring
from benchmarks.peers import PEERS
from benchmarks.records import Record
from benchmarks.worker import OURS

Runs = dict[str, dict[int, Record]]  # by tool, then by seed

LOG = "compare.jsonl"
TOOLS = (OURS, *PEERS)
HEADER = ("Tool", "Seeds", "Iterations", "Topics", "Score", "NPMI", "Seconds", "Peak MB", "Seed distance")
RATIOS = ("Our lead in score", "Time", "Time to our score", "Time to its best")
LEGEND = """\
Figures are medians over seeds. Score is held-out log-likelihood per word. Seed distance is the total
variation between two seeds' matched topics (lower is better). The last four columns compare each fit with
ours on the same seed. Their times are the peer's divided by ours: for the whole fit, until it reaches our
final score, and until each reaches the peer's best score."""


def seconds_to(score: float, trace: list[Record]) -> float:
    """When a fit first reached `score`, interpolated in log time between checkpoints; infinite if never."""
    if trace[0]["score"] >= score:
        return trace[0]["seconds"]
    for before, after in pairwise(trace):
        if after["score"] >= score:
            part = (score - before["score"]) / (after["score"] - before["score"])
            return before["seconds"] ** (1 - part) * after["seconds"] ** part
    return inf


def current(log: list[Record]) -> dict[str, Runs]:
    """Each corpus's latest runs, without those of peers that were given another K than ours now has."""
    ours = {(run["corpus"], run["seed"]): run for run in log if run["tool"] == OURS}
    found: dict[str, Runs] = {}
    for run in sorted(log, key=lambda run: (run["corpus"], TOOLS.index(run["tool"]))):
        given_k = run["tool"] != OURS and PEERS[run["tool"]].k is None
        if not given_k or run["k"] == ours[run["corpus"], run["seed"]]["topics"]:
            found.setdefault(run["corpus"], {}).setdefault(run["tool"], {})[run["seed"]] = run
    return found


def _ratios(pairs: list[tuple[Record, Record]]) -> list[str]:
    whole, to_ours, to_best = [], [], []
    for peer, ours in pairs:
        whole.append(peer["seconds"] / ours["seconds"])
        to_ours.append(seconds_to(ours["score"], peer["trace"]) / ours["seconds"])
        best = max(point["score"] for point in peer["trace"])
        to_best.append(seconds_to(best, peer["trace"]) / seconds_to(best, ours["trace"]))
    return [
        f"{median(ours['score'] - peer['score'] for peer, ours in pairs):+.3f}",
        f"{median(whole):.1f}×",
        f"{median(to_ours):.1f}×" if isfinite(median(to_ours)) else "never",
        f"{median(to_best):.1f}×" if median(to_best) else "we never do",
    ]


def _row(tool: str, runs: Runs, out: Path) -> list[object]:
    seeds = runs[tool]
    formats = {"iteration": ".0f", "topics": ".0f", "score": ".3f", "npmi": ".3f", "seconds": ".1f"}
    figures = [format(median(run[name] for run in seeds.values()), spec) for name, spec in formats.items()]
    megabytes = round(median(run["memory"] for run in seeds.values()) / 1e6)
    topics = [np.load(out / run["file"], mmap_mode="r") for run in seeds.values()]
    apart = [scoring.matched_distance(*pair) for pair in combinations(topics, 2)]
    pairs = [(run, runs[OURS][seed]) for seed, run in seeds.items()]
    ratios = [""] * len(RATIOS) if tool == OURS else _ratios(pairs)
    return [tool, len(seeds), *figures, megabytes, f"{median(apart):.3f}" if apart else "", *ratios]


def _style(tool: str) -> Record:
    if tool == OURS:
        return {"color": "black", "marker": "o", "markersize": 4, "linewidth": 2.5}
    if tool.startswith(OURS):
        return {"color": "black", "marker": "*", "markersize": 9, "linestyle": ""}
    marker, line = ("s", "--") if "-hdp" in tool else ("o", "-")
    return {"color": f"C{TOOLS.index(tool) - 1}", "marker": marker, "markersize": 4, "linestyle": line}


def _plot(found: dict[str, Runs], path: Path) -> None:
    """One panel a corpus, with each tool's lowest seed."""
    columns = min(3, len(found))
    rows = -(-len(found) // columns)
    figure, lines = Figure(figsize=(2 + 4 * columns, 3.4 * rows), layout="constrained"), {}
    for panel, (corpus, runs) in enumerate(found.items(), 1):
        axes = figure.add_subplot(rows, columns, panel, title=corpus, xscale="log")
        for tool, seeds in runs.items():
            seconds, scores = np.array([(at["seconds"], at["score"]) for at in seeds[min(seeds)]["trace"]]).T
            (lines[tool],) = axes.plot(seconds, scores, **_style(tool))
        best = max(run["score"] for seeds in runs.values() for run in seeds.values())
        axes.set(xlabel="Seconds", ylabel="Held-out log-likelihood per word", ylim=(best - 0.7, best + 0.05))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    figure.legend(lines.values(), lines, loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=120)


def write(out: Path) -> str:
    """Write `compare.md` and `compare.png` beside the results, and return the Markdown."""
    log = records.read(out / LOG)
    if not log:
        raise click.UsageError(f"There are no results in {out}. Run benchmarks.compare first.")
    found, parts = current(log), [LEGEND]
    for corpus, runs in found.items():
        parts += [
            f"### {corpus}",
            records.markdown(HEADER + RATIOS, [_row(tool, runs, out) for tool in runs]),
        ]
    text = "\n\n".join([*parts, *sorted(set(map(records.caption, log)))])
    (out / "compare.md").write_text(text + "\n", encoding="utf-8")
    _plot(found, out / "compare.png")
    return text


@click.command(help=__doc__)
@click.argument("out", default=records.RESULTS, type=click.Path(path_type=Path))
def main(out: Path) -> None:
    click.echo(write(out))


if __name__ == "__main__":
    main()
