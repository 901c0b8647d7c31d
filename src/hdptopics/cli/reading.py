"""The commands that show or export what a run holds."""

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
@options.run_folder
@click.argument("wanted", metavar="[ID]...", type=int, nargs=-1)
@prints(wording.listed)
def topics(root: Path, wanted: tuple[int, ...]) -> Result:
    """List the topics, or show some with their examples."""
    run = Run(root)
    return {"folder": str(root), "rows": run.overview().rows, "topics": run.topic_records(wanted)}


@main.command()
@options.run_folder
@options.filters
@click.option("--limit", metavar="N", type=click.IntRange(0), help="Only the first N.")
@prints(wording.paged)
def documents(root: Path, limit: int | None, **filters: Any) -> Result:
    """List rows: all, those of a topic, the unsure ones, or those that a search finds."""
    return asdict(Run(root).page(limit=limit, **given(filters)))


@main.command()
@options.run_folder
@click.option("--out", metavar="FILE", type=PATH, required=True, help="An .xlsx, .csv or .parquet file.")
@options.filters
@prints(wording.saved)
def export(root: Path, out: Path, **filters: Any) -> Result:
    """Write coded rows to a file. An Excel file has the counts and the codebook too."""
    return {"out": str(out), "rows": Run(root).export(out, **given(filters))}


@main.command()
@options.run_folder
@click.option("--rescore", is_flag=True, help="First score every row again under today's topics.")
@click.option("--with-text/--no-text", default=None, help="Whether it may quote documents.")
@click.option("--title", help="The report's title.")
@click.option("--out", metavar="FILE", type=PATH, help="Write a copy there, and leave the folder alone.")
@options.jobs
@prints(wording.reported)
def report(root: Path, rescore: bool, with_text: bool | None, n_jobs: int | None, **arguments: Any) -> Result:
    """Write the report again.

    The folder remembers --no-text and --title for its later reports.
    """
    run = Run(root, n_jobs=n_jobs)
    if rescore:
        run.rescore()
    path, overview = run.report(with_text=with_text, **arguments), run.overview()
    text = overview.with_text if with_text is None else with_text
    return {"report": str(path), "text": text, "rescored_rows": overview.rows * rescore}


@main.command()
@options.run_folder
@prints(wording.alerted)
def alerts(root: Path) -> Result:
    """List the news of every update, the latest first."""
    return {"folder": str(root), "alerts": list(map(asdict, Run(root).alerts()))}


@main.command()
@options.run_folder
@prints(wording.recalled)
def history(root: Path) -> Result:
    """List what was done to the run."""
    return {"folder": str(root), "history": list(map(asdict, Run(root).history()))}
