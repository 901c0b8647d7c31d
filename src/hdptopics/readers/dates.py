"""Read a column of dates, each as the day that it names. Day and month are never swapped on a guess."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

from hdptopics.errors import InputError

DATE_ORDERS = ("dmy", "mdy", "ymd")

_MISSING = {"", *"- -- . ? na n/a #n/a nan nat null none unknown n.d. 0000-00-00".split()}  # noqa: SIM905
# English, French, German, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january janvier januar janner enero gennaio janeiro januari",
    "february fevrier februar febrero febbraio fevereiro februari",
    "march mars marz mrz marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro",
)
_MONTHS = {
    name[:size]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for size in (3, 4, len(name))
    if name[:size] != "jui"
}
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?=[T ]\d\d:|$)")
_ZONE = rf"(?!(?:{'|'.join(_MONTHS)})\b)(z\b|utc|gmt|msk|uhr|[a-z]+/[a-z_]+|[a-z]{{1,3}}[sde]?t\b)"
_TIME = re.compile(
    r"((?<=\d)t|\b(at|um|a|a las|as|alle|om) )?(?<![\d:])\d\d?[:h]\d\d(:\d\d([.,]\d+)?)? ?([ap]\.? ?m\b\.?)?"
    rf" ?{_ZONE}? ?([-+]\d\d?(:?\d\d)?(?![\d./-]))?( \(.*\))?"
    r"|(?<=\d{8})t\d{4,6}z?"
)
_FILLER = re.compile(
    r"\b((mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|of|de)\b"
    r"|(?<=\d)(st|nd|rd|th|er)\b|[年月日년월일]"
)


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def _year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError(digits)
    if len(digits) == 4:
        return int(digits)
    return int(digits) + (2000 if 2000 + int(digits) <= date.today().year + 1 else 1900)


def _from_number(digits: str) -> date:
    """Its length tells what a bare number is."""
    match len(digits):
        case 4:
            return date(int(digits), 1, 1)
        case 5 if int(digits) < 80_000:
            return date(1899, 12, 30) + timedelta(int(digits))  # a spreadsheet's serial number
        case 6 | 8 | 14 if "1500" < digits < "2200":
            return date(int(digits[:4]), int(digits[4:6]), int(digits[6:8] or 1))
        case 9 | 10 | 12 | 13 | 16 | 19:  # Unix time, in seconds or their thousandths
            seconds = int(digits) // 1000 ** ((len(digits) - 8) // 3)
            return date(1970, 1, 1) + timedelta(seconds=seconds)
    raise ValueError(digits)


def _readings(text: str) -> dict[str, date]:
    """What a text means in each order that suits it. A date that needs no order is under ""."""
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    text = _FILLER.sub(" ", _TIME.sub(" ", unicodedata.normalize("NFC", text))).strip()
    if number := re.fullmatch(r"(\d{4})(?:\.0+)?|(\d{5,})(?:[.,]\d+)?", text):
        return {"": _from_number(number[1] or number[2])}
    tokens = re.findall(r"\d+|[^\W\d]+", text)
    numbers = [token for token in tokens if token.isdigit()]
    match [token for token in tokens if not token.isdigit()], sorted(numbers, key=len):
        case ["q"], [quarter, year] if len(year) == 4:
            return {"": date(int(year), 3 * int(quarter) - 2, 1)}
        case ["w"], [week, year] if len(year) == 4:
            return {"": date.fromisocalendar(int(year), int(week), 1)}
        case [name], [year] if name in _MONTHS and (len(year) == 4 or re.fullmatch(r"\D+[-']\d\d", text)):
            return {"": date(_year(year), _MONTHS[name], 1)}
        case [name], [day, year] if name in _MONTHS:
            return {"": date(_year(year), _MONTHS[name], int(day))}
        case [], [month, year] if len(year) == 4:
            return {"": date(int(year), int(month), 1)}
        case [], [_, _, _] if len(numbers[0]) == 4:
            return {"": date(*map(int, numbers))}
        case [], [_, _, _]:
            return {order: day for order in DATE_ORDERS if (day := _in_order(numbers, order))}
    return {}


def _in_order(numbers: list[str], order: str) -> date | None:
    day, month, year = (numbers[order.index(letter)] for letter in "dmy")
    try:
        return date(_year(year), int(month), int(day))
    except ValueError:
        return None


@lru_cache(maxsize=1 << 16)
def _cached_readings(text: str) -> dict[str, date]:
    try:
        return _readings(text) if len(text) < 80 else {}
    except ValueError, OverflowError:
        return {}


def readings(text: str) -> dict[str, date]:
    iso = _ISO_DAY.match(text)  # without the time of day, few values are distinct
    return _cached_readings(iso[0] if iso else text.strip())


def is_date(text: str) -> bool:
    return len(text) < 80 and bool(readings(text))


@dataclass(frozen=True)
class Dates:
    """Turns a column's texts into days. `order` is that of dates such as 01/02/2024, if it has any."""

    column: str
    order: str | None = None

    def __call__(self, texts: Any) -> np.ndarray:
        """Days as `datetime64[D]`, with NaT where missing, for an Arrow array or a list of texts."""
        texts = texts.to_pylist() if hasattr(texts, "to_pylist") else texts
        days = {text: self._day(text) for text in dict.fromkeys(texts)}
        return np.array([days[text] for text in texts], np.int64).view("datetime64[D]")

    def _day(self, text: str) -> int:
        found = readings(text)
        if not found and is_missing(text):
            return np.iinfo(np.int64).min
        possible = {day for order, day in found.items() if order in ("", self.order or order)}
        if len(possible) > 1:
            raise InputError(
                f"{text!r} in column {self.column!r} could be {' or '.join(map(str, sorted(possible)))}. "
                "Say which with `date_order='dmy'` (day first), 'mdy' or 'ymd'."
            )
        if not possible:
            order = f" in the order {self.order}" if found else ""
            raise InputError(
                f"{text[:60]!r} in column {self.column!r} is not a date{order}. "
                "Write it like 2024-01-31, or leave the cell empty."
            )
        return (possible.pop() - date(1970, 1, 1)).days


def settle_dates(column: str, blocks: Iterable[list[str]], order: str | None = None) -> Dates:
    """Check a whole column, and find the one order in which all of it can be read."""
    if order not in (None, *DATE_ORDERS):
        raise InputError(f"There is no date order {order!r}. Choose from {', '.join(DATE_ORDERS)}.")
    against: dict[str, str] = {}  # for each order that is ruled out, a date that does so
    examples: dict[tuple[bool, ...], str] = {}  # a date for each way in which the orders can disagree
    for texts in blocks:
        for text in dict.fromkeys(texts):
            found = readings(text)
            if order or not found:
                Dates(column, order)([text])
            elif "" not in found:
                # 31/01/24 is in 2024 rather than on the 24th of January 1931.
                recent = {name for name, day in found.items() if day.year > 1968} or set(found)
                against = dict.fromkeys(set(DATE_ORDERS) - recent, text) | against
                days = [found.get(name) for name in DATE_ORDERS]
                examples.setdefault(tuple(a == b for a in days for b in days), text)
    left = [name for name in DATE_ORDERS if name not in against]
    if not left:
        raise InputError(
            f"Column {column!r} mixes orders of day and month: {against['mdy']!r} and {against['dmy']!r}. "
            "Write all its dates in one order."
        )
    if len(left) == 1:
        return Dates(column, left[0])
    for text in examples.values():
        if len({readings(text)[name] for name in left}) > 1:
            Dates(column)([text])
    return Dates(column, order)
