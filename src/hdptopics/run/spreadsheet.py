"""CSV that Excel opens correctly: UTF-8 with a byte-order mark, and no cell that runs as a formula."""

import codecs
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hdptopics.run.results import Records

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-](\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?\s*$"


def header(names: Iterable[str]) -> bytes:
    return codecs.BOM_UTF8 + _line(names)


def lines(columns: Sequence[pa.Array | pa.ChunkedArray]) -> bytes:
    names = [str(number) for number in range(len(columns))]
    sink, table = pa.BufferOutputStream(), pa.Table.from_arrays(list(map(_as_text, columns)), names)
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))
    return sink.getvalue().to_pybytes()


def write(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
    with path.open("wb") as file:
        file.write(header(schema.names))
        file.writelines(lines(table.columns) for table in tables)


def sheet(records: Records) -> bytes:
    """A whole file, spelled as `lines` would. Handing Python's values to Arrow would import pandas."""
    names = list(dict.fromkeys(name for record in records for name in record))
    return header(names) + b"".join(_line(map(record.get, names)) for record in records)


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that was put before it."""
    return cell[1:] if cell[:1] == "'" and re.match(_FORMULA, cell[1:]) else cell


def _line(cells: Iterable[Any]) -> bytes:
    return (",".join(map(_cell, cells)) + "\n").encode(errors="replace")


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, int | float):
        return str(round(value, 6) if isinstance(value, float) else value).lower()
    text = str(value)
    guard = "'" if re.match(_FORMULA, text) and not re.match(_SIGNED_NUMBER, text) else ""
    return '"' + guard + text.replace('"', '""') + '"'


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Put an apostrophe before cells that begin like a formula. Numbers such as -3 stay numbers."""
    if not pa.types.is_string(column.type):
        return column
    formula = pc.match_substring_regex(column, _FORMULA)
    if not pc.any(formula).as_py():
        return column
    formula = pc.and_not(formula, pc.match_substring_regex(column, _SIGNED_NUMBER))
    return pc.if_else(formula, pc.utf8_replace_slice(column, 0, 0, "'"), column)
