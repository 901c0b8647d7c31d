"""Any number of files, folders and DataFrames, read as one table of text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.chats import open_chat
from hdptopics.readers.dates import Dates, settle_dates
from hdptopics.readers.delimited import open_csv, open_lines
from hdptopics.readers.documents import open_document
from hdptopics.readers.folder import Folder
from hdptopics.readers.formats import DOCUMENT_FORMATS, format_of
from hdptopics.readers.frames import Frame, is_frame, open_statistics
from hdptopics.readers.inputs import Inputs
from hdptopics.readers.mail import open_mbox
from hdptopics.readers.papers import open_bibtex, open_papers
from hdptopics.readers.parquet import open_parquet
from hdptopics.readers.part import Part, joined, key
from hdptopics.readers.records import open_json
from hdptopics.readers.sheets import open_workbook
from hdptopics.readers.source import EmptyInputError, Options, Source, open_source
from hdptopics.readers.text_column import obvious_text_column

READERS: dict[str, Callable[[Source, Options, list[str]], list[Part]]] = {
    "csv": open_csv,
    "lines": open_lines,
    "excel": open_workbook,
    "json": open_json,
    "parquet": open_parquet,
    "papers": open_papers,
    "bibtex": open_bibtex,
    "mbox": open_mbox,
    "chat": open_chat,
    **{kind: partial(open_statistics, kind) for kind in ("spss", "stata", "sas")},
    **{kind: partial(open_document, kind) for kind in DOCUMENT_FORMATS},
}
SAMPLE_ROWS = 500


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 60:,} more" if len(names) > 60 else ""
    return ", ".join(repr(name[:80]) for name in names[:60]) + more


class Table(Inputs):
    """The rows of all inputs, in order, with columns matched by name whatever their case or padding."""

    def __init__(self, inputs: Sequence[Any], options: Options = Options()) -> None:  # noqa: B008
        super().__init__(inputs)
        for given in inputs:
            for file in self._filled(self._files(given, options)):
                try:
                    self.opened.append((file, self._open(file, options)))
                except EmptyInputError as error:
                    self.notes.append(str(error))
        if not self.opened:
            raise EmptyInputError(self.notes[-1])
        names: dict[str, str] = {}
        for _, parts in self.opened:
            for column in parts[0].names:
                names.setdefault(key(column), column)
        self.columns = list(names.values())
        for _, parts in self.opened:
            parts[:] = [replace(part, columns=tuple(self.columns)) for part in parts]

    def _files(self, given: Any, options: Options) -> list[Source]:
        """The files that are left to open. A DataFrame, or a folder of documents, is one input."""
        if is_frame(given):
            frame = Frame(given)
            self.opened.append((frame, frame.parts()))
            return []
        if str(given) == "-" or not Path(given).is_dir():
            return [open_source(given, options)]
        folder = Folder(Path(given), options, self.notes)
        self.opened += [(folder, folder.parts())] if folder.documents else []
        return folder.tables

    def _open(self, source: Source, options: Options) -> list[Part]:
        kind = format_of(source, options)
        if kind not in READERS:
            raise InputError(
                f"{source.name} holds counts ({kind}), not texts. Give it by name, with `format={kind!r}`."
            )
        parts = READERS[kind](source, options, self.notes)
        if len(parts[0].names) > limits.COLUMNS:
            raise source.too_large(f"over {limits.COLUMNS:,} columns")
        guessed = kind in ("csv", "lines", "json", "papers", "bibtex", "chat") and not options.encoding
        if guessed and not source.encoding.startswith("utf"):
            self.notes.append(
                f"{source.name} is read as {source.encoding}; if letters look wrong, give `encoding=`."
            )
        return parts

    def column(self, name: str) -> str:
        """A column's name as the table spells it. Every input must have it."""
        for source, parts in self.opened:
            if key(name) not in map(key, parts[0].names):
                raise InputError(
                    f"{source.name} has no column {name!r}. Its columns are {_listed(parts[0].names)}."
                )
        return next((column for column in self.columns if key(column) == key(name)), name)

    def text_columns(self, names: Sequence[str] = ()) -> list[str]:
        """The columns that are named, or else those that obviously hold the documents."""
        if not names:
            known = [parts[0].texts for _, parts in self.opened]
            names = [name for name in known[0] if all(name in texts for texts in known)] or [self._obvious()]
        return list(dict.fromkeys(map(self.column, names)))

    def text_column(self, name: str | None = None) -> str:
        return self.text_columns([name] if name else [])[-1]

    def date_column(self) -> str | None:
        """The column that dates the documents, in formats that have one."""
        first, *others = {parts[0].date for _, parts in self.opened}
        return self.column(first) if first and not others else None

    def _obvious(self) -> str:
        sample: dict[str, list[str]] = {column: [] for column in self.columns}
        for part in self.parts[:20]:
            for block in islice(part.blocks(), 1):
                for column, texts in block.slice(0, SAMPLE_ROWS).to_pydict().items():
                    sample[column] += texts
        if name := obvious_text_column(sample):
            return name
        raise InputError(
            f"Say which column holds the texts, with `text=`. The columns are {_listed(self.columns)}."
        )

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Batches of a few megabytes, in which every cell is a string."""
        for part in self.parts:
            yield from part.blocks(columns)

    def texts(self, *columns: str) -> Iterator[str]:
        for block in self.blocks(self.text_columns(columns)):
            yield from joined(block.columns).to_pylist()

    def dates(self, column: str, order: str | None = None) -> Dates:
        """Check a whole column of dates, and return what turns its blocks into days."""
        column = self.column(column)
        return settle_dates(column, (block[0].to_pylist() for block in self.blocks([column])), order)
