"""Shares over time: the length of a period, its name, and whether the dates cover all of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdptopics.errors import InputError
from hdptopics.findings.shares import Record, Shares
from hdptopics.findings.sums import Sums

UNITS = ("datetime64[D]", "datetime64[M]", "datetime64[Y]")
WHOLE = 0.95  # a period is partial when the dates span less of it than this
MOST_DATES = 1100  # past this many distinct days only the month is kept, and then only the year


class Period(NamedTuple):
    unit: str
    length: int  # in units
    offset: int  # units from a period's start to 1 January 1970, which was a Thursday
    longest_span: float  # in days; a longer corpus gets a longer period


PERIODS = {
    "day": Period(UNITS[0], 1, 0, 45),
    "week": Period(UNITS[0], 7, 3, 88),
    "month": Period(UNITS[1], 1, 0, 5 * 366),
    "quarter": Period(UNITS[1], 3, 0, 12 * 366),
    "year": Period(UNITS[2], 1, 0, 60 * 366),
    "five years": Period(UNITS[2], 5, 0, 150 * 366),
    "decade": Period(UNITS[2], 10, 0, np.inf),
}


@dataclass(frozen=True)
class Trend(Shares):
    """Shares in each period that has documents. `steps` counts periods from the first, so gaps show."""

    period: str
    steps: list[int]
    partial: list[bool]

    def without_strays(self) -> slice:
        """The periods to draw: all but those far from the bulk, which would squeeze the rest together."""
        first, last = bulk(np.array(self.steps), self.documents)
        margin = 2 + (last - first) // 10
        return slice(*np.searchsorted(self.steps, [first - margin, last + margin + 1]))

    def _heading(self, row: int) -> Record:
        return {"period": self.names[row], "partial": self.partial[row]}


def add_dated(one: Sums, other: Sums) -> Sums:
    """Add two sums of dates in the finest unit that both have and that keeps the sum small."""
    for unit in UNITS[max(UNITS.index(str(part.keys.dtype)) for part in (one, other)) :]:
        if len(np.union1d(one.keys.astype(unit), other.keys.astype(unit))) <= MOST_DATES:
            break
    one, other = (t if t.keys.dtype == unit else t.pooled(t.keys.astype(unit)) for t in (one, other))
    return one + other


def trend(dated: Sums, span: np.ndarray, period: str | None) -> Trend:
    """Pool sums by date into periods. `span` holds the first and the last day."""
    # Dates that all fall on the 1st stand for whole months, or whole years.
    known = np.concatenate([dated.keys.astype(UNITS[0]), span])
    precision = next(unit for unit in reversed(UNITS) if (known.astype(unit) == known).all())
    finest = max(UNITS.index(precision), UNITS.index(str(dated.keys.dtype)))
    possible = [name for name, option in PERIODS.items() if UNITS.index(option.unit) >= finest]
    days = np.ptp(bulk(dated.keys, dated.documents).astype(UNITS[0])).astype(int)
    period = period or next(name for name in possible if days <= PERIODS[name].longest_span)
    if period not in possible:
        raise InputError(f"These dates can be shown by {', '.join(possible)}; not by {period!r}.")
    unit, length, offset, _ = PERIODS[period]
    pooled = dated.pooled((dated.keys.astype(unit).astype(np.int64) + offset) // length)
    starts = (pooled.keys * length - offset).astype(unit)
    first, end = (span.astype(precision).astype(np.int64) + np.arange(2)).astype(precision).astype(UNITS[0])
    opens, closes = starts.astype(UNITS[0]), (starts.astype(np.int64) + length).astype(unit).astype(UNITS[0])
    partial = (np.minimum(closes, end) - np.maximum(opens, first)) / (closes - opens) < WHOLE
    shares = Shares.of(pooled, [_name(start, period) for start in starts])
    steps = (pooled.keys - pooled.keys[0]).tolist()
    return Trend(**vars(shares), period=period, steps=steps, partial=partial.tolist())


def bulk(keys: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """The first and last key once the outer 1% of documents, where mistyped years lie, are set aside."""
    return keys[np.searchsorted(np.cumsum(documents) / documents.sum(), [0.005, 0.995])]


def _name(start: np.datetime64, period: str) -> str:
    text = str(start)
    if period == "quarter":
        return f"{text[:-3]} Q{int(text[-2:]) // 3 + 1}"
    if period == "five years":
        return f"{text}–{int(text) + 4}"
    return f"{text}s" if period == "decade" else text
