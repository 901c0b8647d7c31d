"""Any number of files of any table format, read as one table of text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.dates import Dates, settle_dates
from hdptopics.readers.delimited import open_csv, open_lines
from hdptopics.readers.folder import Folder
from hdptopics.readers.formats import format_of
from hdptopics.readers.parquet import open_parquet
from hdptopics.readers.part import Part, key
from hdptopics.readers.records import open_json
from hdptopics.readers.sheets import open_workbook
from hdptopics.readers.source import EmptyInputError, Inputs, Options, Source, open_source
from hdptopics.readers.text_column import obvious_text_column

READERS = {
    "csv": open_csv,
    "lines": open_lines,
    "excel": open_workbook,
    "json": open_json,
    "parquet": open_parquet,
}
SAMPLE_ROWS = 500


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 60:,} more" if len(names) > 60 else ""
    return ", ".join(repr(name[:80]) for name in names[:60]) + more


class Table(Inputs):
    """The rows of all inputs, in order, with columns matched by name whatever their case or padding."""

    def __init__(self, inputs: Sequence[str | Path], options: Options = Options()) -> None:  # noqa: B008
        super().__init__(inputs)
        for name in inputs:
            if str(name) != "-" and Path(name).is_dir():
                folder = Folder(Path(name), options, self.notes)
                self._opened += [(folder, folder.parts())] if folder.texts else []
                files = folder.tables
            else:
                files = [open_source(name, options)]
            for file in self._filled(files):
                try:
                    self._opened.append((file, self._open(file, options)))
                except EmptyInputError as error:
                    self.notes.append(str(error))
        if not self._opened:
            raise EmptyInputError(self.notes[-1])
        names: dict[str, str] = {}
        for _, parts in self._opened:
            for column in parts[0].names:
                names.setdefault(key(column), column)
        self.columns = list(names.values())
        for _, parts in self._opened:
            parts[:] = [replace(part, columns=tuple(self.columns)) for part in parts]

    def _open(self, source: Source, options: Options) -> list[Part]:
        kind = format_of(source, options)
        if kind not in READERS:
            raise InputError(
                f"{source.name} holds counts ({kind}), not texts. Give it by name, with --format {kind}."
            )
        parts = READERS[kind](source, options, self.notes)
        if len(parts[0].names) > limits.COLUMNS:
            raise source.too_large(f"over {limits.COLUMNS:,} columns")
        guessed = kind in ("csv", "lines", "json") and not options.encoding
        if guessed and not source.encoding.startswith("utf"):
            self.notes.append(
                f"{source.name} is read as {source.encoding}; if letters look wrong, give --encoding."
            )
        return parts

    def column(self, name: str) -> str:
        """A column's name as the table spells it. Every input must have it."""
        for source, parts in self._opened:
            if key(name) not in map(key, parts[0].names):
                raise InputError(
                    f"{source.name} has no column {name!r}. Its columns are {_listed(parts[0].names)}."
                )
        return next((column for column in self.columns if key(column) == key(name)), name)

    def text_column(self, name: str | None = None) -> str:
        """The column that is named, or else the one that obviously holds the documents."""
        if name is None:
            sample: dict[str, list[str]] = {column: [] for column in self.columns}
            for part in self.parts[:20]:
                for block in islice(part.blocks(), 1):
                    for column, texts in block.slice(0, SAMPLE_ROWS).to_pydict().items():
                        sample[column] += texts
            name = obvious_text_column(sample)
        if name is None:
            raise InputError(
                f"Say which column holds the texts, with --text. The columns are {_listed(self.columns)}."
            )
        return self.column(name)

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Batches of a few megabytes, in which every cell is a string."""
        for part in self.parts:
            yield from part.blocks(columns)

    def texts(self, column: str) -> Iterator[str]:
        for block in self.blocks([self.column(column)]):
            yield from block[0].to_pylist()

    def dates(self, column: str, order: str | None = None) -> Dates:
        """Check a whole column of dates, and return what turns its blocks into days."""
        column = self.column(column)
        return settle_dates(column, (block[0].to_pylist() for block in self.blocks([column])), order)
