"""Excel and OpenDocument workbooks."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

from hdptopics.errors import InputError
from hdptopics.readers.grid import grid_part, note_totals
from hdptopics.readers.header import find_header, sample
from hdptopics.readers.part import Part, Row, cell, key
from hdptopics.readers.source import Options, Source

_KIND = "a workbook without a password or stray cells far from its table"


def _workbook(source: Source) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(source.whole())


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _cells(sheet: Any) -> Iterator[Row]:
    for row in sheet.iter_rows(preserve_errors=True) if sheet.height else ():
        yield [value if type(value) is str else cell(value) for value in row]


def _rows(source: Source, name: str) -> Iterator[Row]:
    with source.parsed_as(_KIND):
        yield from _cells(_sheet(_workbook(source), name))


def _choose(source: Source, book: Any, wanted: str | None) -> str:
    """The sheet that is named, or the only one with a table when the others are a few lines of notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    listed = ", ".join(map(repr, names))
    if wanted is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if name := (numbered | {key(name): name for name in names}).get(key(wanted)):
            return name
        raise InputError(f"{source.name} has no sheet {wanted!r}. Its sheets are {listed}.")
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
    if len(visible) == 1:
        return visible[0]
    samples = {name: sample(partial(_cells, _sheet(book, name))) for name in visible}
    sizes = {name: sum(len(line.cells) for line in lines) for name, lines in samples.items()}
    largest, *others = sorted(visible, key=lambda name: -sizes[name])
    for name in others:
        same_table = samples[name] and samples[name][0].cells == samples[largest][0].cells
        if same_table or len(samples[name]) > 30 or sizes[name] > sizes[largest] / 4:
            raise InputError(
                f"{source.name} has several sheets with data: {listed}. Choose one with `sheet=`."
            )
    return largest


def open_workbook(source: Source, options: Options, notes: list[str]) -> list[Part]:
    with source.parsed_as(_KIND):
        book = _workbook(source)
        name = _choose(source, book, options.sheet)
        if len(book.sheet_names) > 1 and options.sheet is None:
            notes.append(f"Only the sheet {name!r} of {source.name} is read; `sheet=` chooses another.")
        source.section = name if len(book.sheet_names) > 1 else None
        loaded = partial(_cells, _sheet(book, name))
        header = find_header(source.name, loaded, options.header)
        for last in deque((row for row in loaded() if any(row)), 1):
            note_totals(source.name, last, notes)
    return [grid_part(source.name, partial(_rows, source, name), header, notes)]
