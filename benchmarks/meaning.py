"""Agreement with people's labels, time and memory, beside BERTopic: `python -m benchmarks.meaning CORPORA`.

CORPORA/labelled holds tables with the columns `text` and `label`. Every labelled row counts, and rows with no
topic are one group.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from benchmarks.corpora import labelled
from hdptopics import TopicModel

LARGE = ["banking", "banking-large", "stackoverflow", "patients", "agnews", "newsgroups", "reuters-topics"]
SURVEYS = [
    f"{name}/{n}" for name in ("banking-large", "stackoverflow", "patients", "agnews") for n in range(3)
]
PEER = Path(__file__).with_name("bertopic_peer.py")
MILLION = """
import sys, pandas as pd
from hdptopics import TopicModel
parts = pd.read_csv(sys.argv[1])["text"].tolist()
def texts():
    return (f"{parts[n % len(parts)]} {parts[n // len(parts)]}" for n in range(int(sys.argv[2])))
assert len(TopicModel(encoder=sys.argv[3]).fit(texts()).predict(texts())) == int(sys.argv[2])
"""


def measured(*command: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a process."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def ours(table: pd.DataFrame, encoders: tuple[str, ...]) -> Iterator[tuple[str, np.ndarray]]:
    for encoder in encoders:
        model = TopicModel(encoder=encoder).fit(table["text"])
        yield encoder, model.predict(table["text"])
        if encoder == "auto":
            yield "auto, told K", model.regroup(len(set(table["label"]) - {""})).predict(table["text"])


def agreement(
    tables: dict[str, pd.DataFrame], encoders: tuple[str, ...], peer: str | None, scratch: Path
) -> None:
    found = {name: dict(ours(table, encoders)) for name, table in tables.items()}
    if peer:
        files = [scratch / f"{number}.csv" for number in range(len(tables))]
        for table, file in zip(tables.values(), files, strict=True):
            table.to_csv(file)
        measured(peer, PEER, scratch / "topics.json", *files)
        for name, theirs in zip(tables, json.loads((scratch / "topics.json").read_text()), strict=True):
            found[name] |= theirs
    rows = []
    for name, table in tables.items():
        known = (table["label"] != "").to_numpy()
        for tool, topics in found[name].items():
            pair = table["label"][known], np.asarray(topics)[known]
            scores = {"AMI": adjusted_mutual_info_score(*pair), "Rand": adjusted_rand_score(*pair)}
            rows.append({"corpus": name, "tool": tool, "topics": len(set(topics) - {-1})} | scores)
    scores = pd.DataFrame(rows).pivot_table(["AMI", "Rand", "topics"], "corpus", "tool", sort=False)
    for title, names in (("mean of the large", LARGE), ("mean of the surveys", SURVEYS)):
        if set(names) <= set(tables):
            scores.loc[title] = scores.loc[names].mean()
    for measure in ("AMI", "Rand", "topics"):
        click.echo(f"\n{measure}\n{scores[measure].round(3).to_string()}")


def speed(table: Path, peer: str | None, scratch: Path) -> None:
    """Whole processes. Ours also write the run folder. A first, uncounted run of each fills its caches."""
    fit = [
        sys.executable,
        "-m",
        "hdptopics",
        "fit",
        table,
        "--text",
        "text",
        "--out",
        scratch / "run",
        "--overwrite",
    ]
    measured(*fit)
    theirs = (np.nan, np.nan)
    if peer:
        bertopic = peer, PEER, scratch / "topics.json", table
        measured(*bertopic)
        theirs = measured(*bertopic)
    click.echo("BERTopic: {:.1f} s, {:.0f} MB".format(*theirs))
    for encoder in ("auto", "fast", "none"):
        seconds, megabytes = np.median([measured(*fit, "--encoder", encoder) for _ in range(3)], axis=0)
        ratios = f"{theirs[0] / seconds:.1f} times as fast, in {megabytes / theirs[1]:.0%} of the memory"
        click.echo(f"{encoder}: {seconds:.2f} s, {megabytes:.0f} MB; {ratios}")


def scale(table: Path) -> None:
    """`fit` and `predict` on distinct texts, each made of two of the table's."""
    for n_texts, encoder in ((250_000, "fast"), (1_000_000, "fast"), (1_000_000, "none")):
        figures = measured(sys.executable, "-c", MILLION, table, n_texts, encoder)
        click.echo("{:,} texts, {}: {:.1f} s, {:.0f} MB".format(n_texts, encoder, *figures))


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--only", multiple=True, type=click.Choice(["agreement", "speed", "scale"]))
@click.option("--encoder", "encoders", multiple=True, default=["auto", "fast", "none"])
@click.option("--peer", metavar="PYTHON", help="A Python that has bertopic. Without it, only ours are run.")
def main(
    corpora: Path, names: tuple[str, ...], only: tuple[str, ...], encoders: tuple[str, ...], peer: str | None
) -> None:
    timed = corpora / "labelled" / "banking-large.csv.gz"
    with TemporaryDirectory() as scratch:
        parts = {
            "agreement": lambda: agreement(
                {name: labelled(corpora, name) for name in names or LARGE + SURVEYS},
                encoders,
                peer,
                Path(scratch),
            ),
            "speed": lambda: speed(timed, peer, Path(scratch)),
            "scale": lambda: scale(timed),
        }
        for name in only or parts:
            parts[name]()


if __name__ == "__main__":
    main()
