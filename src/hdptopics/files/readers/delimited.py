"""CSV and TSV files, and files of one document a line."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hdptopics.errors import InputError
from hdptopics.files.readers import limits
from hdptopics.files.readers.header import Header, body, find_header, grid_part, sample
from hdptopics.files.readers.part import Part, Row, gather
from hdptopics.files.readers.source import Options, Source

DELIMITERS = ",;\t|"
NO_DELIMITER = "\uffff"  # reserved by Unicode, so no text holds it


def _delimiter(source: Source, given: str | None) -> str:
    if given is not None:
        given = {"tab": "\t", "\\t": "\t"}.get(given.lower(), given)
        if len(given) != 1 or given in '"\r\n':
            raise InputError(f"The delimiter must be one character, such as ';', or 'tab', not {given!r}.")
        return given
    from clevercsv import Detector

    with source.text() as stream:
        text = "".join(islice(stream.read(1 << 15).splitlines(keepends=True), 200))
    dialect = Detector().detect(text, delimiters=DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def _rows(source: Source, delimiter: str) -> Iterator[Row]:
    """Parse strictly, since a stray quote would otherwise swallow the rows after it.

    Tab-separated and one-column files are often written without quoting, so there a quote
    that does not close its cell is an ordinary character.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL))
    lines, number = source.lines(), 0
    record: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            record.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
            ):
                number += len(record)
                record.clear()
                yield row
            return
        except csv.Error as error:
            number += 1
            if "limit" in str(error):
                raise source.too_large(
                    f"a quoted cell (line {number}) of over {limits.CELL:,} characters"
                ) from None
            if delimiter not in ("\t", NO_DELIMITER):
                raise InputError(
                    f'Line {number} of {source.name} has a quote (") that does not close with its cell. '
                    'Close it, and write a quote inside a quoted cell twice ("").'
                ) from None
            yield record[0].rstrip("\r\n").split(delimiter)
            again.extendleft(reversed(record[1:]))
            record.clear()


def open_csv(source: Source, options: Options, notes: list[str]) -> list[Part]:
    rows = partial(_rows, source, _delimiter(source, options.delimiter))
    header = find_header(source.name, rows, options.header)
    lengths = [line.length for line in sample(rows) if line.number > header.last]
    unsplit = not options.delimiter and lengths.count(1) > len(lengths) / 2
    if len(header.row) == 1 or (unsplit and not header.first):
        rows, header = partial(_rows, source, NO_DELIMITER), header._replace(row=header.row[:1])
    elif unsplit:
        raise InputError(
            f"The header of {source.name} has {len(header.row)} columns, but most rows have one. "
            "If each line is a document, use --format lines; otherwise name the separator with --delimiter."
        )
    return [grid_part(source.name, rows, header, notes)]


def _line_rows(source: Source) -> Iterator[Row]:
    return ([line.rstrip("\r\n")] for line in source.lines())


def open_lines(source: Source, options: Options, notes: list[str]) -> list[Part]:
    rows = partial(body, source.name, partial(_line_rows, source), Header([""], 0, 0), True)
    if not options.format:
        notes.append(f"Each line of {source.name} is read as one document.")
    return [Part(("text",), partial(gather, source.name, rows, [0]))]
