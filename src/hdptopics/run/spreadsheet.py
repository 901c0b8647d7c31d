"""CSV that Excel opens correctly: UTF-8 with a byte-order mark, and no cell that runs as a formula."""

import codecs
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-](\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?\s*$"


def header(names: Sequence[str]) -> bytes:
    return codecs.BOM_UTF8 + lines([pa.array([name], pa.string()) for name in names])


def lines(columns: Sequence[pa.Array | pa.ChunkedArray]) -> bytes:
    table = pa.table([_as_text(column) for column in columns], names=[str(i) for i in range(len(columns))])
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(include_header=False))
    return sink.getvalue().to_pybytes()


def sheet(records: list[dict[str, Any]]) -> bytes:
    """A whole file from a few records that have the same keys."""
    names = list(dict.fromkeys(name for record in records for name in record))
    return header(names) + lines([pa.array([_rounded(row.get(name)) for row in records]) for name in names])


def _rounded(value: Any) -> Any:
    if isinstance(value, float):
        return None if value != value else round(value, 6)
    return value


def _as_text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Put an apostrophe before cells that begin like a formula. Numbers such as -3 stay numbers."""
    if not pa.types.is_string(column.type):
        return column
    formula = pc.match_substring_regex(column, _FORMULA)
    if not pc.any(formula).as_py():
        return column
    formula = pc.and_not(formula, pc.match_substring_regex(column, _SIGNED_NUMBER))
    return pc.if_else(formula, pc.binary_join_element_wise("'", column, ""), column)
