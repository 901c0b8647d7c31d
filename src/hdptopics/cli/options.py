"""Options that several commands share, and what they mean to the layers below."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hdptopics.errors import InputError

if TYPE_CHECKING:
    from hdptopics.run.inputs import Request
    from hdptopics.run.workers import Workers

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
POSITIVE = click.FloatRange(0, min_open=True)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


run_folder = click.argument("root", metavar="DIR", type=PATH)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on this Dask cluster.")

reading = _together(
    click.argument("inputs", metavar="INPUT...", nargs=-1, required=True),
    click.option("--text", metavar="COL", help="The column of texts. Found when it is obvious."),
    click.option("--id", metavar="COL", help="A column that names each row."),
    click.option("--date", metavar="COL", help="A column of dates, for shares over time."),
    click.option("--group", metavar="COL", help="A column of groups to compare."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"], False), help="For 01/02/2024."),
    click.option("--vocab", metavar="FILE", help="The words of a count file, one a line."),
    click.option(
        "--format",
        metavar="NAME",
        help="csv, excel, json, parquet, lines, ldac, uci, mtx or npz. Found from the file.",
    ),
    click.option("--encoding", metavar="NAME", help="Such as cp1252. Found from the file."),
    click.option("--delimiter", metavar="CHAR", help="What separates cells. Found from the file."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--header", metavar="ROW", type=click.IntRange(0), help="The header's row; 0 for none."),
)

modelling = _together(
    click.option("--language", metavar="L", help="Such as fr, French, en,fr or none. Found from the texts."),
    click.option("--stop-words", metavar="FILE", help="More words to ignore, one a line."),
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
    click.option("--jobs", "n_jobs", metavar="N", type=click.IntRange(1), help="Threads to use. [all cores]"),
)


def request(arguments: dict[str, Any]) -> "Request":
    """Take the options of `reading` out of `arguments`."""
    from hdptopics.readers import Options
    from hdptopics.run.inputs import Request
    from hdptopics.run.parts import Roles

    roles, options = ({f.name: arguments.pop(f.name) for f in fields(kind)} for kind in (Roles, Options))
    return Request(arguments.pop("inputs"), Roles(**roles), Options(**options), arguments.pop("vocab"))


def settings(arguments: dict[str, Any]) -> dict[str, Any]:
    """`TopicModel`'s parameters, from the options of `modelling`."""
    from hdptopics.run.inputs import word_list

    given = {name: value for name, value in arguments.items() if value is not None}
    if "stop_words" in given:
        given["stop_words"] = word_list(given["stop_words"])
    return given | {"verbose": progress()}


def workers(address: str | None) -> AbstractContextManager["Workers"]:
    """This process, or the cluster that `scheduler` names."""
    from hdptopics.run.workers import Workers

    if address is None:
        return nullcontext(Workers())
    try:
        from hdptopics.run.cluster import cluster
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install hdptopics with its extra: hdptopics[dask]."
        ) from None
    return cluster(address)


def progress() -> bool:
    """A progress display is for a person, and would only clutter a log."""
    return sys.stderr.isatty()
