"""Find the header among the first rows of a grid (a CSV file or a sheet), and read the rows under it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from hdptopics.errors import InputError
from hdptopics.files.readers.dates import is_date, is_missing
from hdptopics.files.readers.part import Part, Row, Rows, distinct_names, gather, key
from hdptopics.files.readers.text_column import is_text_name

SAMPLE_ROWS, SAMPLE_CHARACTERS, TITLE_ROWS = 200, 1 << 22, 30

_NUMBER = re.compile(r"[-+$€£]?\d[\d.,:/ \u00a0\u202f-]*(e[-+]?\d+|%)?", re.IGNORECASE)
_REMARK = re.compile(r"#\s.*\S|sep=.?|```\w*|.*:")
_SURVEY_MARK = re.compile(r'\{"ImportId":.*|\{\'ImportId\':.*|Open-Ended Response')
_QUESTION = re.compile(r"Q\d.*|.*[?？].*|.*:", re.DOTALL)


class Line(NamedTuple):
    """A row that is not empty."""

    number: int  # from 1, as a spreadsheet shows it
    cells: dict[int, str]  # those that are filled, stripped
    length: int


class Header(NamedTuple):
    row: Row
    first: int  # the numbers of the header's first and last rows; 0 when there is none
    last: int


def sample(rows: Rows, count: int = SAMPLE_ROWS) -> list[Line]:
    lines: list[Line] = []
    size = 0
    for number, row in enumerate(rows(), 1):
        if "".join(row).strip():
            lines.append(
                Line(number, {i: text.strip()[:500] for i, text in enumerate(row) if text.strip()}, len(row))
            )
            size += sum(map(len, row)) + len(row)
            if len(lines) >= count or (size > SAMPLE_CHARACTERS and len(lines) > 5):
                break
    return lines


def _is_value(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) or is_date(text)


def _typed(lines: list[Line]) -> set[int]:
    """The columns of numbers or dates, where a name stands out from the data."""
    values: set[int] = set()
    others: set[int] = set()
    for line in lines[:TITLE_ROWS]:
        for i, text in line.cells.items():
            if i not in others and not is_missing(text):
                (values if _is_value(text) else others).add(i)
    return values - others


def _kinds(line: Line, typed: set[int]) -> tuple[list[int], list[int]]:
    """The typed columns where this row holds a name, and those where it holds a value."""
    filled = [i for i in typed if not is_missing(line.cells.get(i, ""))]
    return [i for i in filled if not _is_value(line.cells[i])], [
        i for i in filled if _is_value(line.cells[i])
    ]


def _below(lines: list[Line], at: int) -> list[Line]:
    """Rows that are surely data if this one is the header: past any further header rows."""
    return lines[at + 3 :] or lines[at + 1 :][-1:]


def _looks_like_names(lines: list[Line], at: int) -> bool:
    names, values = _kinds(lines[at], _typed(_below(lines, at)))
    return len(names) > len(values) or (not values and any(map(is_text_name, lines[at].cells.values())))


def _looks_like_data(lines: list[Line], at: int) -> bool:
    line, below = lines[at], _below(lines, at)
    names, values = _kinds(line, _typed(below))
    if names or any(map(is_text_name, line.cells.values())):
        return False
    return bool(values) or any(
        sum(other.cells.get(i) == text and other.cells != line.cells for other in below) > 1
        for i, text in line.cells.items()
    )


def _ambiguous(name: str, line: Line) -> InputError:
    shown = ", ".join(line.cells.values())[:60]
    return InputError(
        f"Cannot tell whether row {line.number} of {name} ({shown!r}) names the columns. "
        f"Give the number of the row that does, such as --header {line.number}, or --header 0 if none does."
    )


def _past_titles(name: str, lines: list[Line]) -> int:
    """The index of the first row that is part of the table. Titles leave some of its columns empty."""
    filled = Counter(i for line in lines[1:] for i in line.cells)
    used = sorted(i for i, count in filled.items() if count > len(lines) / 5)

    def spans(line: Line) -> bool:
        start, *rest = line.cells.values()
        remark = len(used) > 1 and _REMARK.fullmatch(start) and all(_is_value(text) for text in rest)
        return not remark and all(i in line.cells for i in used[1:] or used)  # an index column has no name

    full = next((at for at, line in enumerate(lines[:TITLE_ROWS]) if spans(line)), 0)
    top = lines[0].cells
    if len(top) == 1 and is_text_name(*top.values()) and not _typed(_below(lines, full)):
        return 0
    for at in range(
        full, min(full + 4, len(lines))
    ):  # a title can span a narrow table, but then a gap follows
        gap = at > 0 and lines[at].number > lines[at - 1].number + 1
        if (at == full or gap) and _looks_like_names(lines, at):
            return at
    if full == 0:
        return 0
    fullest = max(range(full), key=lambda at: (len(lines[at].cells), -at))
    if _looks_like_data(lines, full) or len(lines[fullest].cells) > len(used) / 2:
        return fullest  # a header with blank names
    if len({line.length for line in lines[full:]}) > 1 or _QUESTION.fullmatch(next(iter(top.values()))):
        return 0  # one column, with separators in its texts
    if lines[full].number > lines[full - 1].number + 1:
        return full
    raise _ambiguous(name, lines[full])


def _last_header_row(lines: list[Line], at: int, guess: bool) -> int:
    """Surveys put the question, and then an import id, under each name."""
    header, typed = lines[at], _typed(lines[at + 3 :])
    last = header
    for line in lines[at + 1 : at + 3]:
        names, values = _kinds(line, typed)
        echoes = any(
            key(line.cells[i]).replace(" ", "") == key(header.cells.get(i, "")).replace(" ", "")
            for i in names
        )
        named = (
            len(names) > 1 or echoes or len(names) == len(line.cells) or "?" in "".join(line.cells.values())
        )
        if any(map(_SURVEY_MARK.fullmatch, line.cells.values())):
            last = line
        elif values:
            break
        elif guess and names and named and lines[lines.index(line) - 1] is last:
            last = line
    return last.number


def find_header(name: str, rows: Rows, given: int | None) -> Header:
    lines = sample(rows, SAMPLE_ROWS + (given or 0))
    if not lines:
        raise InputError(f"{name} is empty.")
    none = Header([""] * max(line.length for line in lines), 0, 0)
    if given == 0:
        return none
    if given is None:
        at = _past_titles(name, lines)
        if _looks_like_data(lines, at):
            return none
        texts = lines[at].cells.values()
        sentence = any(len(text.split()) > 5 and not _QUESTION.fullmatch(text) for text in texts)
        if sentence and not _looks_like_names(lines, at):
            raise _ambiguous(name, lines[at])
    elif (at := next((at for at, line in enumerate(lines) if line.number == given), -1)) < 0:
        raise InputError(f"Row {given} of {name} is empty, so it cannot be the header.")
    number = lines[at].number
    return Header(next(islice(rows(), number - 1, None)), number, _last_header_row(lines, at, given is None))


def body(name: str, rows: Rows, header: Header, keep_blank: bool) -> Iterator[Row]:
    """The rows under the header, padded to its length. Blank rows at the end are never kept."""
    width, blanks = len(header.row), 0
    for number, row in islice(enumerate(rows(), 1), header.last, None):
        if not any(map(str.strip, row)):
            blanks += keep_blank
            continue
        if blanks:
            yield from ([""] * width for _ in range(blanks))
            blanks = 0
        if len(row) != width:
            if any(map(str.strip, row[width:])):
                raise InputError(
                    f"Row {number} of {name} has {len(row)} cells, but there are {width} columns. "
                    "Put quotes around a text that holds the separator, or give every column a name."
                )
            row = [*row, *[""] * (width - len(row))]
        if keep_blank or row != header.row:  # files that were joined repeat their header
            yield row


def grid_part(name: str, rows: Rows, header: Header, notes: list[str]) -> Part:
    """The table under a header, less the columns that have neither a name nor any value."""
    unused = {i for i, text in enumerate(header.row) if not text.strip()}
    for row in body(name, rows, header, False) if unused else ():
        if not (unused := {i for i in unused if not row[i].strip()}):
            break
    positions = [i for i in range(len(header.row)) if i not in unused]
    if not header.first:
        notes.append(f"{name} has no header, so its columns are numbered.")
    elif header.last > 1:
        span = (
            f"row {header.last}" if header.first == header.last else f"rows {header.first} to {header.last}"
        )
        notes.append(f"The header of {name} is {span}; the documents are the rows below.")
    data = partial(body, name, rows, header, len(positions) == 1)
    return Part(distinct_names(header.row[i] for i in positions), partial(gather, name, data, positions))
