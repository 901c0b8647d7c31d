"""The commands that give what a paper needs."""

from pathlib import Path
from typing import Any

import click

from hdptopics.cli import options, wording
from hdptopics.cli.group import main
from hdptopics.cli.options import PATH
from hdptopics.cli.terminal import Result, prints
from hdptopics.run import Run


@main.command()
@options.run_folder
@click.option("--refits", metavar="N", type=click.IntRange(1), help="How many times to fit again. [10]")
@options.jobs
@prints(wording.listed)
def stability(root: Path, refits: int | None, n_jobs: int | None) -> Result:
    """Give each topic the share of refits, to resamples, in which it recurs."""
    return {"folder": str(root), "topics": Run(root, n_jobs=n_jobs).stability(refits).to_dict("records")}


@main.command()
@options.run_folder
@click.option("--by", metavar="COL", required=True, help="A column of categories, numbers or dates.")
@click.option("--adjust", metavar="COL", multiple=True, help="Columns to hold equal.")
@click.option("--cluster", metavar="COL", help="A column, such as the author, within which rows are alike.")
@click.option("--baseline", metavar="LEVEL", help="The category to compare the others with.")
@options.jobs
@prints(wording.estimated)
def effects(root: Path, n_jobs: int | None, **arguments: Any) -> Result:
    """Estimate how each topic's share differs with a column, and write effects.csv."""
    return {"folder": str(root), "effects": Run(root, n_jobs=n_jobs).effects(**arguments).to_dict("records")}


@main.command()
@options.run_folder
@click.option("--out", metavar="DIR", type=PATH, help="Where to write them. [figures, in the run folder]")
@click.option(
    "--format", "kind", type=click.Choice(["svg", "pdf", "png"], False), default="svg", help="[svg]"
)
@prints(wording.drawn)
def figures(root: Path, out: Path | None, kind: str) -> Result:
    """Draw the topics, trends, groups and effects for a paper."""
    return {"figures": list(map(str, Run(root).figures(out, kind)))}
