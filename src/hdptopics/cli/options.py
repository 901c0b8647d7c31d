"""Options that several commands share, and what they mean to the layers below."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path, readable=False)
POSITIVE = click.FloatRange(0, min_open=True)


def _together[F: Callable[..., Any]](*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


run_folder = click.argument("root", metavar="DIR", type=PATH)
jobs = click.option(
    "--jobs", "n_jobs", metavar="N", type=click.IntRange(1), help="Threads to use. [all cores]"
)
weight = click.option("--weight", metavar="COL", help="A column of survey weights.")
sheet = click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")

reading = _together(
    click.argument("inputs", metavar="INPUT...", nargs=-1, required=True),
    click.option(
        "--text",
        metavar="COL",
        multiple=True,
        help="The column of texts, or several to join. Found when obvious.",
    ),
    click.option("--id", metavar="COL", help="A column that names each row."),
    click.option("--date", metavar="COL", help="A column of dates, for shares over time."),
    click.option("--group", metavar="COL", help="A column of groups to compare."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"], False), help="For 01/02/2024."),
    click.option("--vocab", metavar="FILE", help="The words of a count file, one a line."),
    click.option(
        "--format",
        metavar="NAME",
        help="Such as csv, excel, json, lines or ldac. Found from the file.",
    ),
    click.option("--encoding", metavar="NAME", help="Such as cp1252. Found from the file."),
    click.option("--delimiter", metavar="CHAR", help="What separates cells. Found from the file."),
    sheet,
    click.option("--header", metavar="ROW", type=click.IntRange(0), help="The header's row; 0 for none."),
)

modelling = _together(
    click.option("--topics", "n_topics", metavar="N", type=click.IntRange(1), help="Exactly N topics."),
    click.option("--codebook", metavar="FILE", type=PATH, help="Your own categories, in a column `name`."),
    click.option(
        "--encoder", metavar="NAME", help="auto, best, fast, none, or a model's name or folder. [auto]"
    ),
    click.option("--language", metavar="L", help="Such as fr, French, en,fr or none. Found from the texts."),
    click.option("--stop-words", metavar="FILE", type=PATH, help="More words to ignore, one a line."),
    click.option("--keep-words", metavar="FILE", type=PATH, help="Words never to ignore, one a line."),
    click.option("--stem", is_flag=True, help="Count the forms of a word as one."),
    click.option("--phrases/--no-phrases", default=None, help='Join common phrases, such as "new york".'),
    click.option(
        "--passage-words",
        metavar="N",
        type=click.IntRange(1),
        help="Cut long texts into passages of N words.",
    ),
    click.option("--min-documents", metavar="N", type=click.IntRange(1), help="How many a word needs."),
    click.option("--max-words", metavar="N", type=click.IntRange(1), help="The vocabulary's size. [50000]"),
    click.option("--resolution", metavar="X", type=POSITIVE, help="Above 1 for more topics; below, fewer."),
    click.option("--max-topics", metavar="N", type=click.IntRange(1), help="Never find more than N topics."),
    click.option("--initial-topics", metavar="N", type=click.IntRange(1), help="Start from N topics."),
    click.option("--method", type=click.Choice(["predictive", "meanfield"], False), help="[predictive]"),
    click.option("--half-life", metavar="N", type=POSITIVE, help="In updates, forget half per N documents."),
    click.option("--seed", "random_state", metavar="N", type=click.IntRange(0, 2**32 - 1), help="[0]"),
)


filters = _together(
    click.option(
        "--topic", metavar="ID", type=int, multiple=True, help="Only rows of these topics; -1 for none."
    ),
    click.option("--unsure/--sure", default=None, help="Only the doubtful rows, or only the others."),
    click.option("--group", metavar="NAME", multiple=True, help="Only rows of these groups."),
    click.option("--since", metavar="DATE", help="The first day, month or year, like 2024-03-31."),
    click.option("--until", metavar="DATE", help="The last."),
    click.option("--words", metavar="TEXT", help="Only rows with all these words, in any form."),
    click.option("--meaning", metavar="TEXT", help="The rows that are nearest in meaning."),
    click.option(
        "--order", type=click.Choice(["row", "typical", "unsure"]), help="Most typical or least sure first."
    ),
)


def given(arguments: dict[str, Any]) -> Any:
    """The options that were used, as keywords."""
    return {name: value for name, value in arguments.items() if value is not None and value != ()}


def progress() -> bool:
    """A progress display is for a person, and would only clutter a log."""
    return sys.stderr.isatty()
