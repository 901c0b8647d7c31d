"""Read which topics a user gives to which rows: in an edited export, or in any other table."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.errors import InputError
from hdptopics.readers.part import key
from hdptopics.run import sheets
from hdptopics.run.documents import own_names
from hdptopics.run.inputs import read_table
from hdptopics.run.layout import ROWS_SHEET
from hdptopics.run.pages import cells, checked_places
from hdptopics.run.results import Input
from hdptopics.run.spreadsheet import unguarded
from hdptopics.run.state import State

if TYPE_CHECKING:
    from pandas import DataFrame

Pairs = Iterable[tuple[int, Any]]  #: a row's number, and a topic's id or name
TOPIC_COLUMNS = ("topic", "topic_label", "name", "label", "category")


def read(
    state: State, corrections: "Mapping[int, int | str] | Input", sheet: str | None
) -> dict[int, int | str]:
    """By row number, a live id or else the name of a topic to be made, unless that is decided already."""
    pairs = (
        corrections.items()
        if isinstance(corrections, Mapping)
        else _pairs(state, read_table(corrections, ROWS_SHEET, sheet))
    )
    resolve, named = state.outline.resolve, dict[str, list[int | str]]()
    for known, label in state.labels.items():
        named.setdefault(key(label), []).append(known)

    @cache
    def meant(topic: Any) -> int | str:
        if not isinstance(topic, str):
            return resolve(topic)
        if not key(topic):
            raise InputError("A correction needs a topic's id or a name, and one is blank.")
        if key(topic) not in named and sheets.whole(topic) >= 0:  # a topic may be called "503"
            return resolve(sheets.whole(topic))
        first, *others = named.setdefault(key(topic), [" ".join(topic.split())])
        if others:
            raise InputError(
                f"Topics {first} and {others[0]} are both called {topic!r}. Give an id, or merge them."
            )
        return first

    given: dict[int, int | str] = {}
    for row, topic in pairs:
        if given.setdefault(row, meant(topic)) != meant(topic):
            raise InputError(f"Row {row} is given two topics: {given[row]!r} and {topic!r}. Keep one.")
    checked_places(state, given)
    decided = {row: meant(topic) for row, topic in state.by_id("decisions").items()}
    return {int(row): topic for row, topic in given.items() if decided.get(row) != topic}


def _pairs(state: State, table: "DataFrame") -> Pairs:
    """The corrections in a table of text. With both `topic` and `topic_label` it is an export, and only the
    cells that were changed count."""
    present = [name for name in TOPIC_COLUMNS if name in table]
    if not present:
        raise InputError(f"Corrections need a column `topic` or `name`. This table has {_listed(table)}.")
    table = table.map(lambda cell: unguarded(cell).strip())
    table = table[(table[present] != "").any(axis=1)]
    rows = _numbers(state, table)
    table, numbers = table.loc[table.index.repeat(list(map(len, rows)))], [row for own in rows for row in own]
    if "topic" in table and "topic_label" in table:
        return sheets.edits(state, numbers, table["topic"].tolist(), table["topic_label"].tolist())
    return zip(numbers, table[present[0]], strict=True)


def _numbers(state: State, table: "DataFrame") -> list[list[int]]:
    """The rows that each line is about. An id may name several."""
    if "row" in table:
        numbers = list(map(sheets.whole, table["row"]))
        if -1 in numbers:
            raise InputError(
                f"{table['row'].iloc[numbers.index(-1)]!r} in the column `row` is not a row's number."
            )
        _check_same_rows(state, table, checked_places(state, numbers))
        return [[number] for number in numbers]
    column = state.record.roles.id
    if not column or not (
        heading := next((name for name in (_heading(column), "id") if name in table), None)
    ):
        ways = f"`row`, `id` or {column!r}" if column else "`row`"
        raise InputError(f"Corrections need a column {ways}. This table has {_listed(table)}.")
    rows: dict[str, list[int]] = {}
    for number, name in enumerate(cells(state, column), 1):
        rows.setdefault(name.strip(), []).append(number)
    if unknown := [name for name in table[heading] if not name or name not in rows]:
        raise InputError(f"No row of the run has the {column} {unknown[0]!r}.")
    return [rows[name] for name in table[heading]]


def _check_same_rows(state: State, table: "DataFrame", places: np.ndarray) -> None:
    """A sheet from another run, or from `apply`, has row numbers too, but they mean other rows."""
    for column in state.record.roles.text[:1]:
        if _heading(column) in table and len(table):
            ours, theirs = cells(state, column), table[_heading(column)]
            same = [ours[place].strip()[:20] == text[:20] for place, text in zip(places, theirs, strict=True)]
            if np.mean(same) < 0.5:  # a spreadsheet may well have changed a few
                raise InputError(
                    "The texts in this table are not those that the run has under its row numbers."
                )


def _heading(column: str) -> str:
    return key(own_names([column])[0])


def _listed(table: "DataFrame") -> str:
    return ", ".join(map(repr, table.columns[:60]))
