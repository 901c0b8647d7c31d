"""What a `Run` takes and gives back. Importing these loads no library."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from pandas import DataFrame

Progress = Callable[[str, int, int | None], object]  #: a stage, how much of it is done, and of how much
Records = list[dict[str, Any]]
FilePath = str | PathLike[str]
type Input = FilePath | DataFrame
type Inputs = Input | Sequence[Input]


class Reading(TypedDict, total=False):
    """How to read inputs. Whatever is left out is as in the fit, or is found from the content."""

    text: str | Sequence[str] | None
    id: str | None
    date: str | None
    group: str | None
    weight: str | None
    date_order: str | None
    vocab: FilePath | None
    format: str | None
    encoding: str | None
    delimiter: str | None
    sheet: str | None
    header: int | None


class Filters(TypedDict, total=False):
    """Which rows, and in what order. A row must pass all that are given."""

    topic: int | Sequence[int] | None  #: -1 for the rows that have none
    unsure: bool | None
    group: str | Sequence[str] | None
    since: object  #: the first day, as a date or ISO text
    until: object  #: the last
    words: str | None  #: all of these words, in any form; "a phrase" in quotes; a prefix*
    meaning: str | None  #: the rows nearest to this text, nearest first
    rows: Sequence[int] | None
    order: Literal["row", "typical", "unsure"] | None


def frame(records: Records) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(records)


def ranked(statuses: Counter[str]) -> dict[str, int]:
    return {"ok": 0} | dict(statuses.most_common())


@dataclass(frozen=True)
class Roles:
    """What each of the user's columns is for. Count files have no `text`."""

    text: tuple[str, ...] = ()
    id: str | None = None
    date: str | None = None
    group: str | None = None
    weight: str | None = None
    date_order: str | None = None

    @classmethod
    def restore(cls, fields: dict[str, Any]) -> "Roles":
        return cls(**{**fields, "text": tuple(fields["text"])})


@dataclass(frozen=True)
class Entry:
    """One step of the history. `time` is in UTC, as ISO text."""

    step: int
    time: str
    kind: str
    action: str
    undone: bool
    undoable: bool


@dataclass(frozen=True)
class Overview:
    title: str
    rows: int
    status: dict[str, int]
    unsure: int
    decided: int  #: rows whose topic the user gave
    pending: int  #: of those, how many the model has yet to learn from
    columns: list[str]
    roles: Roles
    encoder: str
    most_topics: int
    with_text: bool
    can_undo: bool
    skipped_inputs: list[str]  #: by the last fit or update, as are the `repeated_rows`
    repeated_rows: int


@dataclass(frozen=True)
class Preview:
    columns: list[str]
    text: str | None  #: the column that obviously holds the texts, if one does
    rows: "DataFrame"
    notes: list[str]


@dataclass(frozen=True)
class Row:
    row: int  #: from 1
    id: str  #: the row's own name, or else its number
    text: str
    date: str | None
    group: str | None
    topic: int | None
    label: str | None
    share: float | None
    subtopic: int | None
    confidence: float | None
    unsure: bool
    decided: bool
    status: str
    runners_up: list[int]
    cells: dict[str, str]  #: all its own columns


@dataclass(frozen=True)
class Page:
    total: int
    by_topic: dict[int, int]  #: how many of the `total` each topic has
    rows: list[Row]


@dataclass(frozen=True)
class Example:
    id: str
    share: float
    text: str
    row: int


@dataclass(frozen=True)
class Alert:
    """Something that an update brought. `before` and `after` are shares of the earlier and the new rows."""

    kind: str
    topic: int
    label: str
    words: str
    description: str
    update: int
    date: str  #: the latest date among its rows, or else the day of the update
    source: str
    documents: int = 0
    before: float | None = None
    after: float | None = None
    score: float = 0.0
    others: list[int] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)


@dataclass(frozen=True)
class RowCounts:
    rows: int
    status: dict[str, int]  #: how many rows have each
    unsure: int


@dataclass(frozen=True)
class Update(RowCounts):
    update: int
    skipped_inputs: list[str]
    repeated_rows: int
    changes: list[Alert]  #: news, with the most striking first
    refinements: list[Alert]  #: splits and merges, which change the model and say nothing of the world


@dataclass(frozen=True)
class Applied(RowCounts):
    out: Path | None
    documents: "DataFrame | None"  #: the rows with their topics, unless they went to `out`


@dataclass(frozen=True)
class Evaluation(RowCounts):
    score: float
    perplexity: float
    coherence: float
    topics: Records


@dataclass(frozen=True)
class Step:
    action: str
    topics: Records  #: the lines of the topic table that it concerns
    corrected: int = 0  #: rows that the user gave a topic
    moved: int = 0  #: other rows whose topic changed


@dataclass(frozen=True)
class Undone:
    undone: str
    rows: int
