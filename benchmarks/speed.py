"""Time everything but the main fit: threads, `transform`, mean field, compilation, methods and commands.

CORPUS is one corpus's folder. TEXTS is any file of texts that `hdptopics fit` reads.
"""

import csv
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks import corpora, peers, records, scoring
from benchmarks.peers import THREADS, Clock, Job
from hdptopics import HDP, TopicModel, load
from hdptopics.readers import Table

Row = tuple[str, float, str, float]  # what was timed and its seconds, then the same for its yardstick

SMALL = 200  # documents
TURNS, PATIENCE = 5, 20  # the least number of turns, unless they take more than so many seconds


def once(action: Callable[[], object]) -> float:
    clock = Clock()
    with clock:
        action()
    return clock.seconds


def in_turns(*actions: Callable[[], object]) -> list[float]:
    """Each action's median over several turns, so that a slow spell of the machine hits all alike."""
    turns: list[list[float]] = []
    while sum(map(sum, turns)) < (PATIENCE if len(turns) < TURNS else 1):
        turns.append([once(action) for action in actions])
    return [median(times) for times in zip(*turns, strict=True)]


def seconds(action: Callable[[], object]) -> float:
    return in_turns(action)[0]


class Inputs:
    """The data, and models that several parts share, each made when first needed."""

    def __init__(self, corpus: Path, texts: Path) -> None:
        self.counts = scoring.split(corpora.load(corpus)[0])[0]
        table = Table([texts])
        self.texts = list(islice(table.texts(table.text_column()), 20_000))

    @cached_property
    def hdp(self) -> HDP:
        return HDP(n_jobs=THREADS).fit(self.counts)

    @cached_property
    def job(self) -> Job:
        return Job(self.counts, self.hdp.n_components_, seed=0, iterations=0)


def threads(inputs: Inputs) -> Iterator[Row]:
    peers.load_kernels(inputs.counts)
    for seed in range(3):
        many, one = (HDP(n_jobs=n, random_state=seed) for n in (THREADS, 1))
        for method in ("fit", "transform"):
            times = in_turns(*(partial(getattr(model, method), inputs.counts) for model in (many, one)))
            yield f"`{method}`, {THREADS} threads, seed {seed}", times[0], "one thread", times[1]


def transform(inputs: Inputs) -> Iterator[Row]:
    """Each peer infers at its default settings, under topics that it has had time to learn."""
    import tomotopy

    job, batch = inputs.job._replace(train=inputs.counts[:5000]), inputs.counts[-2000:]
    inputs.hdp.transform(batch)
    ours = (
        f"`transform`, {batch.shape[0]} documents, K = {job.k}",
        seconds(lambda: inputs.hdp.transform(batch)),
    )
    online = peers.sklearn_model(job).partial_fit(job.train).partial_fit(job.train)
    yield *ours, "scikit-learn", seconds(lambda: online.transform(batch))
    gibbs = tomotopy.LDAModel(k=job.k, eta=peers.TOMOTOPY_ETA, seed=0)
    for document in peers.token_lists(job.train):
        gibbs.add_doc(document)
    gibbs.train(50, workers=THREADS)
    documents = [gibbs.make_doc(document) for document in peers.token_lists(batch)]
    yield *ours, "tomotopy", seconds(lambda: gibbs.infer(documents, workers=THREADS))


def short_text(inputs: Inputs) -> Iterator[Row]:
    from sklearn.feature_extraction.text import CountVectorizer

    texts, text = inputs.texts[:5000], [" ".join(max(inputs.texts[:100], key=len).split()[:25])]
    model, vectorizer = TopicModel(n_jobs=THREADS).fit(texts), CountVectorizer(stop_words="english", min_df=3)
    job = Job(vectorizer.fit_transform(texts), len(model.topic_ids_), seed=0, iterations=0)
    online = peers.sklearn_model(job).partial_fit(job.train).set_params(n_jobs=1)
    theirs = seconds(lambda: online.transform(vectorizer.transform(text)))
    yield "`TopicModel.transform`, 25 words", seconds(lambda: model.transform(text)), "scikit-learn", theirs


def meanfield(inputs: Inputs) -> Iterator[Row]:
    """The mean time of a pass, over as many as `fit` makes, with the same K and minibatches.

    `fit` and scikit-learn analyse each document once a pass. `partial_fit` also reviews the recent ones.
    """
    counts, online = inputs.counts, peers.sklearn_model(inputs.job)
    settings = {"initial_topics": inputs.job.k, "moves": False, "batch_size": online.batch_size}
    fitted, streamed = (HDP(method="meanfield", n_jobs=THREADS, **settings) for _ in range(2))
    deepcopy(streamed).partial_fit(counts)  # loads the kernels
    deepcopy(online).partial_fit(counts[:THREADS])  # starts its worker processes
    whole = once(lambda: fitted.fit(counts))
    passes = fitted.history_[-1].documents / counts.shape[0]
    stream, theirs = (
        mean(once(partial(model.partial_fit, counts)) for _ in range(round(passes)))
        for model in (streamed, online)
    )
    for method, ours in (("fit", whole / passes), ("partial_fit", stream)):
        yield f"a pass of mean-field `{method}`, K = {inputs.job.k}", ours, "scikit-learn", theirs


def _command(*arguments: object, **environment: str) -> float:
    line = [sys.executable, "-m", "hdptopics", *map(str, arguments)]
    clock = Clock()
    with clock:
        done = subprocess.run(line, env=os.environ | environment, capture_output=True)
    if done.returncode:
        raise click.ClickException(f"{' '.join(line[2:])} failed:\n{done.stderr.decode(errors='replace')}")
    return clock.seconds


def _spreadsheet(path: Path, texts: list[str]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return path


def compilation(inputs: Inputs) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file = _spreadsheet(Path(folder, "texts.csv"), inputs.texts[:1000])
        first, second = (
            _command("fit", file, "--out", Path(folder, run), NUMBA_CACHE_DIR=str(Path(folder, "cache")))
            for run in ("first", "second")
        )
    yield "`hdptopics fit`, 1,000 texts, compiling", first, "kernels cached", second


def _methods(model: Any, data: Any, folder: Path) -> Iterator[tuple[str, float]]:
    """The public methods, but for those that only wrap them, in an order that is valid on one model."""
    yield "fit", once(lambda: model.fit(data))
    for name in ("transform", "score", "bound") if isinstance(model, HDP) else ("transform", "score"):
        yield name, once(partial(getattr(model, name), data))
    for name in ("save", "checkpoint"):
        yield name, once(partial(getattr(model, name), folder / name))
    yield "load", once(lambda: load(folder / "save"))
    if isinstance(model, TopicModel):
        yield "topics", once(model.topics)
        yield "report", once(lambda: model.report(folder / "report.html", data))
    yield "partial_fit", once(lambda: model.partial_fit(data[:1000]))
    yield "split", once(lambda: model.split(model.topic_ids_[0], data))
    yield "merge", once(lambda: model.merge(*model.topic_ids_[:2]))


def _commands(texts: list[str], folder: Path) -> Iterator[tuple[str, float]]:
    run, file = folder / "run", _spreadsheet(folder / "texts.csv", texts)
    batch = _spreadsheet(folder / "batch.csv", texts[:1000][::-1])
    for line in (
        ["--help"],
        ["fit", file, "--out", run],
        ["topics", run],
        ["apply", run, file, "--out", folder / "applied.csv"],
        ["evaluate", run, file],
        ["report", run],
        ["label", run, 0, "Largest"],
        ["split", run, 0],
        ["merge", run, 0, 1],
        ["undo", run],
        ["update", run, batch],
    ):
        yield line[0], _command(*line)


def _small_and_large(
    prefix: str, timer: Callable[..., Iterator[tuple[str, float]]], data: Any, size: int
) -> Iterator[Row]:
    def times(part: Any) -> dict[str, float]:
        with TemporaryDirectory() as folder:
            return dict(timer(part, Path(folder)))

    small, large = times(data[:SMALL]), times(data)
    for name in large:
        yield f"`{prefix}{name}`, {size} documents", large[name], f"{SMALL} documents", small[name]


def methods(inputs: Inputs) -> Iterator[Row]:
    for kind, data, size in (
        (HDP, inputs.counts, inputs.counts.shape[0]),
        (TopicModel, inputs.texts, len(inputs.texts)),
    ):
        timer = partial(_methods, kind(n_jobs=THREADS))
        with TemporaryDirectory() as folder:
            list(timer(data[:SMALL], Path(folder)))  # loads the kernels
        yield from _small_and_large(f"{kind.__name__}.", timer, data, size)


def commands(inputs: Inputs) -> Iterator[Row]:
    return _small_and_large("hdptopics ", _commands, inputs.texts, len(inputs.texts))


PARTS = {
    part.__name__: part
    for part in (threads, transform, short_text, meanfield, methods, commands, compilation)
}


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("texts", type=click.Path(exists=True, path_type=Path))
@click.option("-p", "--part", "parts", multiple=True, default=tuple(PARTS), type=click.Choice(PARTS))
@click.option("--out", default=records.RESULTS, type=click.Path(path_type=Path))
def main(corpus: Path, texts: Path, parts: tuple[str, ...], out: Path) -> None:
    inputs = Inputs(corpus, texts)
    click.echo(records.markdown(["What", "Seconds", "Against", "Its seconds", "Its time / this"], []))
    for part in parts:
        for what, ours, against, theirs in PARTS[part](inputs):
            timing = {"what": what, "seconds": ours, "against": against, "its_seconds": theirs}
            records.append(out / "speed.jsonl", {"corpus": corpus.name, "texts": texts.name} | timing)
            click.echo(f"| {what} | {ours:.3g} | {against} | {theirs:.3g} | {theirs / ours:.3g} |")
    click.echo("\n" + records.caption(records.environment()))


if __name__ == "__main__":
    main()
