"""The rows under the header of a CSV file or a sheet."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hdptopics.errors import InputError
from hdptopics.readers.header import Header, is_value
from hdptopics.readers.part import Part, Row, Rows, distinct_names, gather

_TOTAL = re.compile(r"((grand )?total[es]?|sum|summe|gesamt|totaal):?", re.IGNORECASE)


def body(name: str, rows: Rows, header: Header, keep_blank: bool) -> Iterator[Row]:
    """The rows under the header, padded to its length. Blank rows at the end are never kept."""
    width, blanks = len(header.row), 0
    repeats = [] if keep_blank else [_padded(row, width) for row in header.written]
    for number, row in islice(enumerate(rows(), 1), header.last, None):
        if not ((row and row[0].strip()) or any(map(str.strip, row))):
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
            row = _padded(row, width)
        if row not in repeats:  # files that were joined repeat their header
            yield row


def _padded(row: Row, width: int) -> Row:
    return [*row[:width], *[""] * (width - len(row))]


def _is_totals(row: Row) -> bool:
    cells = [text.strip() for text in row if text.strip()]
    return len(cells) > 1 and bool(_TOTAL.fullmatch(cells[0])) and all(map(is_value, cells[1:]))


def note_totals(name: str, last: Row, notes: list[str]) -> None:
    if _is_totals(last):
        notes.append(f"The last row of {name} holds totals, and is left out.")


def _without_footer(rows: Rows) -> Iterator[Row]:
    """Leave out a last row of totals, or the fence that closes a table pasted from Markdown."""
    last = None
    for row in rows():
        if last is not None:
            yield last
        last = row
    if last is not None and not (_is_totals(last) or "".join(last).strip() == "```"):
        yield last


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
    data = partial(_without_footer, partial(body, name, rows, header, len(positions) == 1))
    return Part(distinct_names(header.row[i] for i in positions), partial(gather, name, data, positions))
