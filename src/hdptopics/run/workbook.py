"""An Excel file of coded rows, with other sheets beside them. Text is always written as text."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from hdptopics.errors import InputError
from hdptopics.run.layout import ROWS_SHEET
from hdptopics.run.results import Records

MOST_ROWS, MOST_COLUMNS, LONGEST = 1_048_575, 16_384, 32_767  # Excel's own limits, less the heading
NARROWEST, WIDEST = 10, 70  # characters

log = logging.getLogger("hdptopics")


def write(path: Path, schema: pa.Schema, tables: Iterable[pa.Table], others: Mapping[str, Records]) -> None:
    """Rows wait in temporary files beside `path`."""
    lines = (line for table in tables for line in zip(*table.to_pydict().values(), strict=True))
    try:
        with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as book:
            _add_sheet(book, ROWS_SHEET, schema.names, lines)
            for name, records in others.items():
                _add_sheet(book, name, list(records[0]), (record.values() for record in records))
    except FileCreateError as error:
        raise error.args[0] from None


def _add_sheet(book: Workbook, name: str, headings: Sequence[str], lines: Iterable[Iterable[Any]]) -> None:
    sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
    widths, row, cut = [max(len(heading) + 3, NARROWEST) for heading in headings], 0, 0
    for column, heading in enumerate(headings):
        sheet.write_string(0, column, heading, bold)
    for row, line in enumerate(lines, 1):
        if row > MOST_ROWS or len(headings) > MOST_COLUMNS:
            raise InputError(
                f"Excel holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns. Write a .csv instead."
            )
        for column, cell in enumerate(line):
            if isinstance(cell, str):
                if cell:
                    sheet.write_string(row, column, cell[:LONGEST])
                widths[column], cut = max(widths[column], len(cell)), cut + (len(cell) > LONGEST)
            elif cell is not None and cell == cell:
                sheet.write(row, column, cell)
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width, WIDEST))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, len(headings) - 1)
    if cut:
        log.info(
            f"Excel holds {LONGEST:,} characters in a cell, so {cut:,} of them are cut short in this file."
        )
