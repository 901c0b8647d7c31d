"""A user's columns as findings need them, whether they come from a file's cells or from Python's values."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from hdptopics.errors import InputError
from hdptopics.readers.dates import is_missing, settle_dates
from hdptopics.readers.part import key

Column = Iterable[Any]


def cells(column: Column) -> list[str]:
    """Each value as a file would have it, unpadded. A missing value is empty."""
    values = column.to_pylist() if hasattr(column, "to_pylist") else column
    return [value.strip() if isinstance(value, str) else _written(value) for value in values]


def _written(value: object) -> str:
    text = str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text.removesuffix(".0")


def days(column: Column, name: str = "dates") -> np.ndarray:
    """Dates, years or their text as `datetime64[D]`, with NaT where one is missing."""
    written = cells(column)
    return settle_dates(name, [written])(written)


def numbers(column: Column) -> np.ndarray:
    """Floats, with NaN where a value is missing. The first other value is raised as a ValueError."""
    written = cells(column)
    read = {cell: np.nan if is_missing(cell) else _number(cell) for cell in dict.fromkeys(written)}
    return np.array([read[cell] for cell in written], np.float64)


def _number(cell: str) -> float:
    try:
        number = float(cell.replace(",", ".") if _has_decimal_comma(cell) else cell)
    except ValueError:
        raise ValueError(cell) from None
    if not np.isfinite(number):
        raise ValueError(cell)
    return number


def _has_decimal_comma(cell: str) -> bool:
    """True of "1,5" and "0,125", but not of "1,250", which may be over a thousand."""
    whole, _, fraction = cell.partition(",")
    return len(fraction) != 3 or whole.lstrip("-") == "0"


def weights(column: Column, name: str = "sample_weight") -> np.ndarray:
    """How many cases each row stands for."""
    try:
        values = numbers(column)
    except ValueError as error:
        raise InputError(f"{str(error)[:60]!r} in {name!r} is not a weight. Write it like 1.25.") from None
    if len(bad := np.flatnonzero(~(values >= 0))):
        fault = "missing" if np.isnan(values[bad[0]]) else f"negative ({values[bad[0]]:g})"
        raise InputError(
            f"The weight of row {bad[0] + 1:,} in {name!r} is {fault}. Every row needs one, of 0 or more."
        )
    if len(values) and not values.any():
        raise InputError(f"Every weight in {name!r} is 0, so no row would count.")
    return values


def group_key(spelling: str) -> str:
    return key(spelling).removesuffix(".")


def group_names(spellings: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """For each spelling, the commonest of its kind: "North", "north" and "NORTH." are one group."""
    keys = list(map(group_key, spellings))
    commonest = {keys[n]: spellings[n] for n in np.argsort(-uses, kind="stable")[::-1]}
    return np.array([commonest[folded] for folded in keys], object)


def distinct(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct cells, and each row's place among them; `np.unique` is slow on text."""
    if isinstance(column, pa.Array | pa.ChunkedArray):
        encoded = (column if isinstance(column, pa.Array) else column.combine_chunks()).dictionary_encode(
            null_encoding="encode"
        )
        found, rows = distinct(encoded.dictionary.to_pylist())
        return found, rows[encoded.indices.to_numpy()]
    values = cells(column)
    places = {value: place for place, value in enumerate(sorted(set(values)))}
    return np.array(list(places), object), np.array([places[value] for value in values], np.int64)
