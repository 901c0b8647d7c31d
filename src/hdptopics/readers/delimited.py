"""CSV and TSV files, and files of one document a line."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.grid import body, grid_part, note_totals
from hdptopics.readers.header import Header, find_header, sample
from hdptopics.readers.part import Part, Row, part_of
from hdptopics.readers.source import Options, Source

DELIMITERS = ",;\t|"
# The detector favours cells of a type that it knows, so prose is shown to it as one plain word.
_PROSE = re.compile(r'(?:[^,;\t|"\r\n]|, )+')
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
    dialect = Detector().detect(_PROSE.sub("a", text), delimiters=DELIMITERS)
    return (dialect and dialect.delimiter) or ","


def _rows(source: Source, delimiter: str) -> Iterator[Row]:
    """Parse strictly, since a stray quote would otherwise swallow the rows after it.

    A quote that does not close with its cell is an ordinary character if the fault shows on the same
    line, and always in tab-separated and one-column files, which are often written without quoting.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL))
    chunks = source.chunks()
    lines: list[str] = []
    before = done = 0  # lines of the file before `lines`, and those of `lines` that are parsed
    while True:
        start, rest = done, map(lines.__getitem__, range(done, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
        try:
            for row in reader:
                done = start + reader.line_num
                yield row
        except csv.Error as error:
            if "limit" in str(error):
                cell = f"a quoted cell (line {before + done + 1}) of over {limits.CELL:,} characters"
                raise source.too_large(cell) from None
        if start + reader.line_num == len(lines) and (more := next(chunks, None)):
            lines, before, done = lines[done:] + more, before + done, 0
        elif done == len(lines):
            return
        elif start + reader.line_num == done + 1 or delimiter in ("\t", NO_DELIMITER):
            yield lines[done].rstrip("\r\n").split(delimiter)
            done += 1
        else:
            raise InputError(
                f'Line {before + done + 1} of {source.name} has a quote (") that its cell does not close. '
                'Close it, and write a quote inside a quoted cell twice ("").'
            )


def open_csv(source: Source, options: Options, notes: list[str]) -> list[Part]:
    delimiter = _delimiter(source, options.delimiter)
    rows = partial(_rows, source, delimiter)
    header = find_header(source.name, rows, options.header)
    lengths = [line.length for line in sample(rows) if line.number > header.last]
    unsplit = not options.delimiter and lengths.count(1) > len(lengths) / 2
    if len(header.row) == 1 or (unsplit and not header.first):
        rows, header = partial(_rows, source, NO_DELIMITER), header._replace(row=header.row[:1])
    elif unsplit:
        raise InputError(
            f"The header of {source.name} has {len(header.row)} columns, but most rows have one. "
            "If each line is a document, give `format='lines'`; if not, give the separator as `delimiter=`."
        )
    if len(header.row) > 1:
        note_totals(source.name, next(csv.reader([source.last_line()], delimiter=delimiter)), notes)
    return [grid_part(source.name, rows, header, notes)]


def _line_rows(source: Source) -> Iterator[Row]:
    return ([line.rstrip("\r\n")] for line in source.lines())


def open_lines(source: Source, options: Options, notes: list[str]) -> list[Part]:
    rows = partial(body, source.name, partial(_line_rows, source), Header([""], 0, 0), True)
    if not options.format:
        notes.append(f"Each line of {source.name} is read as one document.")
    return [part_of(source.name, ["text"], rows)]
