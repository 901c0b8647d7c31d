"""Columns of cells as the terms of a regression. Each is a number, a time or a category."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hdptopics.errors import InputError
from hdptopics.findings import columns
from hdptopics.findings.summary import OTHER_GROUPS
from hdptopics.readers.dates import is_date, is_missing

FEWEST_ROWS = 5  # of a level
MOST_LEVELS = 200
DAYS_IN = {"per year": 365.25, "per month": 365.25 / 12, "per day": 1}


class Variable(NamedTuple):
    """`values` is NaN where missing. For a category it is a place in `levels`, the baseline's being 0."""

    name: str
    values: np.ndarray
    levels: list[str] | None = None
    unit: str = "per unit"

    @classmethod
    def of(cls, column: pd.Series, baseline: object = None) -> Variable:
        """A `baseline` makes any column a category."""
        name, cells = str(column.name), columns.cells(column)
        if baseline is not None:
            return _category(name, cells, []).against(baseline)
        if column.dtype == "category":
            return _category(name, cells, columns.cells(column.cat.categories))
        try:
            return cls(name, columns.numbers(cells))
        except ValueError:
            if all(is_date(cell) or is_missing(cell) for cell in set(cells)):
                return _time(name, columns.days(cells, name))
            return _category(name, cells, [])

    def against(self, baseline: object) -> Variable:
        """The same category with this level first."""
        levels, (wanted,) = self.levels or [], columns.cells([baseline])
        keys = [columns.group_key(level) for level in levels]
        if columns.group_key(wanted) not in keys:
            raise InputError(f"The baseline {wanted!r} is not one of {', '.join(levels)}, in {self.name!r}.")
        first = keys.index(columns.group_key(wanted))
        values = np.where(self.values == first, 0, self.values + (self.values < first))
        return self._replace(values=values, levels=[levels[first], *levels[:first], *levels[first + 1 :]])

    def within(self, rows: np.ndarray) -> Variable:
        """The same for some rows, with the levels that they have."""
        if self.levels is None:
            return self._replace(values=self.values[rows])
        used, places = np.unique(self.values[rows], return_inverse=True)
        return self._replace(values=places, levels=[self.levels[int(place)] for place in used])

    def scale(self) -> float:
        """What 1 in a term stands for. Columns of far different sizes would defeat the solver."""
        return 1 if self.levels else float(self.values.std())

    def terms(self) -> np.ndarray:
        """Rows x terms: a number in standard units, or an indicator of each level but the baseline."""
        if self.levels is None:
            return ((self.values - self.values.mean()) / self.scale())[:, None]
        return self.values[:, None] == np.arange(1, len(self.levels))


def named_columns(by: Any, adjust: Any, cluster: Any) -> tuple[pd.DataFrame, str, list[str], str | None]:
    """Loose columns as one table, matched by position, and the names in it of each part."""
    data: dict[str, pd.Series] = {}

    def add(column: Any, name: object) -> str:
        if isinstance(column, str):
            raise InputError(f"Give the column itself, such as table[{column!r}], and not its name.")
        if getattr(column, "ndim", 1) != 1:
            raise InputError(f"`{name}` takes one column here, not a table.")
        values = pd.Series(column).reset_index(drop=True)
        if any(len(values) != len(other) for other in data.values()):
            raise InputError("`by`, `adjust` and `cluster` differ in length. Give one value for each text.")
        name = str(name if values.name is None else values.name)
        while name in data:  # a column worked out from another has its name
            name += "'"
        data[name] = values
        return name

    if isinstance(adjust, pd.DataFrame):
        adjust = [column for _, column in adjust.items()]
    elif isinstance(adjust, np.ndarray) and adjust.ndim == 2:
        adjust = list(adjust.T)
    elif adjust is not None and not (isinstance(adjust, list | tuple) and all(map(np.ndim, adjust))):
        adjust = [adjust]
    cause, held = add(by, "by"), [add(column, "adjust") for column in adjust or ()]
    clusters = None if cluster is None else add(cluster, "cluster")
    return pd.DataFrame(data), cause, held, clusters


def identities(column: pd.Series) -> np.ndarray:
    """A number for each distinct name, however it is spelled. A row without one is on its own."""
    names = _named(columns.cells(column))
    return np.where(names == "", -1 - np.arange(len(names)), columns.distinct(names.tolist())[1])


def _time(name: str, days: np.ndarray) -> Variable:
    values = np.where(np.isnat(days), np.nan, days.astype(np.int64))
    span = np.nanmax(values) - np.nanmin(values)
    unit = next((unit for unit, length in DAYS_IN.items() if span >= 2 * length), "per day")
    return Variable(name, values / DAYS_IN[unit], unit=unit)


def _named(cells: list[str]) -> np.ndarray:
    spellings, places = columns.distinct(cells)
    return columns.group_names(spellings, np.bincount(places))[places]


def _category(name: str, cells: list[str], order: list[str]) -> Variable:
    names = _named(cells)
    for pool in (OTHER_GROUPS, ""):  # rare levels are pooled, and left out if that is still too few
        _, places = columns.distinct(names.tolist())
        names[(np.bincount(places)[places] < FEWEST_ROWS) & (names != "")] = pool
    found = sorted(set(names) - {""}, key=lambda level: (level == OTHER_GROUPS, level.casefold()))
    levels = [level for level in dict.fromkeys(order + found) if level in found]
    if len(levels) > MOST_LEVELS or 2 * np.sum(names == OTHER_GROUPS) > len(names):
        word = next((cell for cell in cells if not _is_number(cell)), None)
        raise InputError(
            f"Column {name!r} has too many different values for a category: there may be {MOST_LEVELS}, and "
            f"most rows need one that {FEWEST_ROWS} rows have."
            + (f" It is not a column of numbers, since it holds {word[:60]!r}." if word else "")
        )
    place = {level: number for number, level in enumerate(levels)}
    return Variable(name, np.array([place.get(level, np.nan) for level in names]), levels)


def _is_number(cell: str) -> bool:
    try:
        columns.numbers([cell])
    except ValueError:
        return False
    return True
