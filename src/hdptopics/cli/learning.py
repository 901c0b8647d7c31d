"""The commands that take documents."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from hdptopics.cli import options, wording
from hdptopics.cli.group import main
from hdptopics.cli.options import PATH, given
from hdptopics.cli.terminal import Result, prints
from hdptopics.run import Run


@main.command()
@click.option("--out", metavar="DIR", type=PATH, default="demo-run", help="The run folder. [demo-run]")
@options.jobs
@prints(wording.fitted)
def demo(out: Path, n_jobs: int | None) -> Result:
    """Fit the State of the Union addresses, and write a run folder."""
    from hdptopics.run.demo import demo

    return _fitted(demo(out, n_jobs=n_jobs, verbose=options.progress()))


@main.command()
@click.option("--out", metavar="DIR", type=PATH, required=True, help="The run folder to write.")
@options.reading
@options.weight
@options.modelling
@options.jobs
@options.scheduler
@click.option("--title", help="The report's title.")
@click.option("--no-text", is_flag=True, help="Keep all document text out of the report.")
@click.option("--overwrite", is_flag=True, help="Replace a run that is already in the folder.")
@prints(wording.fitted)
def fit(no_text: bool, **arguments: Any) -> Result:
    """Find the topics, print them, and write a run folder.

    An INPUT is a table (CSV, Excel, ODS, JSON, Parquet, SPSS, Stata), mail, a bibliography, a file with a
    document on each line, a folder of documents, a count file, or - for standard input. After Ctrl-C, the
    same command resumes.
    """
    return _fitted(Run.fit(**given(arguments), with_text=not no_text, verbose=options.progress()))


def _fitted(run: Run) -> Result:
    overview = asdict(run.overview())
    facts = ("rows", "status", "unsure", "skipped_inputs", "repeated_rows", "encoder")
    return {
        "folder": str(run.path),
        **{name: overview[name] for name in facts},
        "topics": run.topic_records(),
    }


@main.command()
@options.run_folder
@options.reading
@options.weight
@options.jobs
@prints(wording.updated)
def update(root: Path, n_jobs: int | None, **arguments: Any) -> Result:
    """Learn from more documents, and say what is news.

    Lists the topics that are new, growing or quiet, the most striking first. The columns are those given to
    `fit`, unless you name others. Files and rows that the run has already are skipped.
    """
    run = Run(root, n_jobs=n_jobs, verbose=options.progress())
    return {"folder": str(root), **asdict(run.update(**given(arguments))), "topics": run.topic_records()}


@main.command()
@options.run_folder
@click.option(
    "--out", metavar="FILE", type=PATH, required=True, help="A .csv, an .xlsx, or a .parquet with all shares."
)
@options.reading
@options.jobs
@options.scheduler
@prints(wording.applied)
def apply(root: Path, n_jobs: int | None, **arguments: Any) -> Result:
    """Give topics to documents, without learning from them."""
    done = Run(root, n_jobs=n_jobs).apply(**given(arguments))
    return {"out": str(done.out), "rows": done.rows, "status": done.status, "unsure": done.unsure}


@main.command()
@options.run_folder
@options.reading
@options.jobs
@prints(wording.evaluated)
def evaluate(root: Path, n_jobs: int | None, **arguments: Any) -> Result:
    """Score the model's fit and coherence on held-out documents."""
    return asdict(Run(root, n_jobs=n_jobs).evaluate(**given(arguments)))
