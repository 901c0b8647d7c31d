"""Tables that are whole in memory: DataFrames, and the files of SPSS, Stata and SAS."""

import hashlib
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from hdptopics.readers.part import Part, Row, cell, distinct_names, part_of
from hdptopics.readers.source import EmptyInputError, Options, Source

ROWS_IN_A_PART = 50_000
_READERS = {"spss": "read_sav", "stata": "read_dta", "sas": "read_sas7bdat"}


def is_frame(given: object) -> bool:
    return hasattr(given, "iloc")


class Frame:
    """A DataFrame or a Series as an input. An index that has a name is a column too."""

    name = "the DataFrame"

    def __init__(self, frame: Any) -> None:
        frame = frame.to_frame(frame.name or "text") if frame.ndim == 1 else frame
        if not len(frame.columns):
            raise EmptyInputError("The DataFrame has no columns.")
        named = [name for name in frame.index.names if name is not None and name not in frame.columns]
        self._frame = frame.reset_index(named) if named else frame

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for part in self.parts():
            for block in part.blocks(part.names):
                digest.update(repr(block.to_pydict()).encode())
        return digest.hexdigest()

    def parts(self) -> list[Part]:
        names = distinct_names(map(cell, self._frame.columns))
        starts = range(0, len(self._frame) or 1, ROWS_IN_A_PART)
        pieces = (self._frame.iloc[start : start + ROWS_IN_A_PART] for start in starts)
        return [part_of(self.name, names, partial(_frame_rows, piece)) for piece in pieces]


def _frame_rows(frame: Any) -> Iterator[Row]:
    values = frame.astype(object).where(frame.notna(), None)
    return (list(map(cell, row)) for row in values.itertuples(index=False, name=None))


def _read(kind: str, source: Source, **options: Any) -> tuple[dict[str, list[Any]], Any]:
    import pyreadstat

    with source.parsed_as(f"a whole {kind.upper()} file without a password"):
        return getattr(pyreadstat, _READERS[kind])(source.whole(), output_format="dict", **options)


def _labelled_rows(kind: str, source: Source, encoding: str | None) -> Iterator[Row]:
    """A code is replaced by its label, and one that is declared missing is blank."""
    columns, about = _read(kind, source, encoding=encoding)
    labels = [about.variable_value_labels.get(name, {}) for name in columns]
    for row in zip(*columns.values(), strict=True):
        yield [cell(known.get(value, value)) for known, value in zip(labels, row, strict=True)]


def open_statistics(kind: str, source: Source, options: Options, notes: list[str]) -> list[Part]:
    names = distinct_names(_read(kind, source, encoding=options.encoding, metadataonly=True)[1].column_names)
    return [part_of(source.name, names, partial(_labelled_rows, kind, source, options.encoding))]
