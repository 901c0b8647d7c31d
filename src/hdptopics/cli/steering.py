"""The commands that change a run's topics by hand."""

from dataclasses import asdict
from pathlib import Path

import click

from hdptopics.cli import options, wording
from hdptopics.cli.group import main
from hdptopics.cli.options import PATH
from hdptopics.cli.terminal import Result, prints
from hdptopics.run import Run
from hdptopics.run.results import Step


def _done(root: Path, step: Step) -> Result:
    return {"folder": str(root), **asdict(step)}


@main.command()
@options.run_folder
@click.argument("topic", metavar="ID", type=int)
@click.argument("name")
@prints(wording.listed)
def label(root: Path, topic: int, name: str) -> Result:
    """Give a topic a name of your own."""
    return _done(root, Run(root).label(topic, name))


@main.command()
@options.run_folder
@click.argument("first", metavar="ID", type=int)
@click.argument("others", metavar="ID...", type=int, nargs=-1, required=True)
@options.jobs
@prints(wording.listed)
def merge(root: Path, first: int, others: tuple[int, ...], n_jobs: int | None) -> Result:
    """Make two or more topics one."""
    return _done(root, Run(root, n_jobs=n_jobs).merge(first, *others))


@main.command()
@options.run_folder
@click.argument("topic", metavar="ID", type=int)
@options.jobs
@prints(wording.listed)
def split(root: Path, topic: int, n_jobs: int | None) -> Result:
    """Make one topic two."""
    return _done(root, Run(root, n_jobs=n_jobs).split(topic))


@main.command()
@options.run_folder
@click.argument("n_topics", metavar="N", type=click.IntRange(1))
@options.jobs
@prints(wording.listed)
def regroup(root: Path, n_topics: int, n_jobs: int | None) -> Result:
    """Have exactly N topics, with no new fit."""
    return _done(root, Run(root, n_jobs=n_jobs).regroup(n_topics))


@main.command()
@options.run_folder
@click.argument("file", type=PATH, required=False)
@click.option(
    "--out", metavar="FILE", type=PATH, help="Write the run's topics as a codebook, to a .csv file."
)
@options.sheet
@options.jobs
@prints(wording.coded)
def codebook(
    root: Path, file: Path | None, out: Path | None, sheet: str | None, n_jobs: int | None
) -> Result:
    """Add the categories in FILE to the run, or write its own for another fit.

    A codebook has the column `name`, and any of `description`, `words` and `example`.
    """
    if not (file or out):
        raise click.UsageError("Give a FILE to add, or --out to write one.")
    run = Run(root, n_jobs=n_jobs)
    added = _done(root, run.add_codebook(file, sheet=sheet)) if file else {"folder": str(root)}
    return added | ({"out": str(out), "categories": int(run.codebook(out)["name"].nunique())} if out else {})


@main.command()
@options.run_folder
@click.argument("file", type=PATH)
@options.sheet
@options.jobs
@prints(wording.corrected)
def correct(root: Path, file: Path, sheet: str | None, n_jobs: int | None) -> Result:
    """Give rows the topics that you say, and let similar rows follow.

    FILE is documents.csv or an export, in which you changed cells under `topic` or `topic_label`. Or it is
    any table with the columns `row` or `id`, and `topic` or `name`. A new name makes a new topic.
    """
    return _done(root, Run(root, n_jobs=n_jobs).correct(file, sheet=sheet))


@main.command()
@options.run_folder
@prints(wording.undone)
def undo(root: Path) -> Result:
    """Take back the last change."""
    run = Run(root)
    return {"folder": str(root), **asdict(run.undo()), "topics": run.topic_records()}
