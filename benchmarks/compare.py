"""Fit hdptopics, then its peers with the same number of topics, and score them all alike.

Each result is stored as soon as it is known, and the same command goes on where it stopped.
"""

import subprocess
from functools import cache
from pathlib import Path

import click
import numpy as np
import scipy.sparse as sp

from benchmarks import corpora, records, scoring, table, worker
from benchmarks.peers import PEERS, Job
from benchmarks.records import Record
from benchmarks.worker import OURS

DEFAULT_PEERS = ("tomotopy-lda", "topica-lda")


@cache
def _split(folder: Path) -> tuple[sp.csr_matrix, scoring.HeldOut]:
    """One split for all seeds, so that topics can be matched between them."""
    return scoring.split(corpora.load(folder)[0])


def _fit(tool: str, job: Job, test: scoring.HeldOut) -> tuple[Record, np.ndarray]:
    """The figures of one fit, with its score along the way, and its final topics."""
    trace = []
    with worker.run(tool, job) as (snapshots, peak):
        for iteration, seconds, topic_word, sizes in snapshots:
            score = scoring.heldout(topic_word, sizes, test)
            trace.append({"iteration": iteration, "seconds": seconds, "topics": len(sizes), "score": score})
    npmi = scoring.coherence(topic_word, job.train)
    return trace[-1] | {"npmi": npmi, "memory": peak, "trace": trace}, topic_word


def _measure(folder: Path, key: Record, out: Path, goal: float = np.inf) -> Record:
    """Fit and store. A tool that shows only its end is run again, shorter, while it reaches `goal`."""
    train, test = _split(folder)
    job = Job(train, key["k"], key["seed"], key["iterations"])
    result, topic_word = _fit(key["tool"], job, test)
    trace = result["trace"]
    while trace[0]["score"] >= goal and trace[0]["iteration"] > max(3, job.iterations / 20):
        trace[:0] = _fit(key["tool"], job._replace(iterations=trace[0]["iteration"] // 3), test)[0]["trace"]
    name = "-".join(map(str, key.values())) + ".npy"
    out.mkdir(parents=True, exist_ok=True)
    np.save(out / name, topic_word.astype(np.float32))
    record = key | result | {"file": name}
    records.append(out / table.LOG, record)
    line = "{corpus} seed {seed} {tool}: {topics} topics, score {score:.3f}, NPMI {npmi:.3f}, {seconds:.1f} s"
    click.echo(line.format_map(record), err=True)
    return record


def _stored(key: Record, out: Path) -> Record | None:
    return next(
        (found for found in records.read(out / table.LOG)[::-1] if key.items() <= found.items()), None
    )


def _compare(
    folder: Path, seed: int, peers: tuple[str, ...], iterations: int, out: Path, again: bool
) -> None:
    key = {"corpus": folder.name, "tool": OURS, "seed": seed, "k": 0, "iterations": 0}
    ours = (not again and _stored(key, out)) or _measure(folder, key, out)
    for name in peers:
        peer = PEERS[name]
        k = ours["topics"] if peer.k is None else peer.k
        key |= {"tool": name, "k": k, "iterations": max(1, round(iterations * peer.pace))}
        try:
            if not _stored(key, out):
                _measure(folder, key, out, goal=ours["score"])
        except subprocess.CalledProcessError as error:
            click.echo(f"{folder.name} seed {seed}: {error}", err=True)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("root", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("-c", "--corpus", "names", multiple=True, help="A folder under ROOT.  [default: all]")
@click.option(
    "-p", "--peer", "peers", multiple=True, default=DEFAULT_PEERS, type=click.Choice([*PEERS, "all", "none"])
)
@click.option("-s", "--seed", "seeds", multiple=True, default=(0, 1, 2), type=int)
@click.option(
    "--iterations", default=1000, help="Gibbs sweeps. CVB0 makes a fifth as many, online tools a fiftieth."
)
@click.option("--again", is_flag=True, help="Fit hdptopics anew. Peers run again only where its K changed.")
@click.option(
    "--out", default=records.RESULTS, type=click.Path(path_type=Path), show_default="benchmarks/results"
)
def main(
    root: Path,
    names: tuple[str, ...],
    peers: tuple[str, ...],
    seeds: tuple[int, ...],
    iterations: int,
    again: bool,
    out: Path,
) -> None:
    available = corpora.names(root)
    if not available or set(names) - set(available):
        raise click.UsageError(f"The corpora under {root} are: {', '.join(available) or 'none'}.")
    peers = tuple(name for name in PEERS if name in peers or "all" in peers)
    for seed in seeds:
        for name in names or available:
            _compare(root / name, seed, peers, iterations, out, again)
    click.echo(table.write(out))


if __name__ == "__main__":
    main()
