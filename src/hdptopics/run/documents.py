"""The rows as the user gets them back: their own columns, then their results."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from hdptopics.readers.part import key
from hdptopics.run import spreadsheet
from hdptopics.run.parts import Part
from hdptopics.run.scoring import RESULTS
from hdptopics.run.workers import Workers

Located = tuple[Part, Path, Path]  # with the folders of its rows and its results


def own_names(columns: Sequence[str], ours: Sequence[str] = tuple(RESULTS.names)) -> list[str]:
    """The user's column names, with `input_` before any that is also one of `ours`."""
    taken, names = {*columns, *ours}, []
    for name in columns:
        if name in ours:
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
        names.append(name)
    return names


def header(columns: Sequence[str]) -> bytes:
    return spreadsheet.header([*own_names(columns), *RESULTS.names])


def joined(columns: Sequence[str], part: Part, rows: Path, results: Path) -> list[pa.ChunkedArray]:
    """A part under `columns`, which are blank where its input lacked them, and then its results."""
    table = part.read(rows)
    own = {key(name): table[name] for name in table.column_names}
    blank = pa.nulls(part.rows, pa.string())
    return [*(own.get(key(name), blank) for name in columns), *part.read(results).columns]


def lines(
    columns: Sequence[str], parts: Sequence[Located], scratch: Path, workers: Workers
) -> Iterator[bytes]:
    """The CSV of each part in turn. The workers write it to the folder `scratch`."""
    scratch.mkdir(exist_ok=True)
    for path in workers.map(partial(_write_lines, columns, scratch), parts):
        yield path.read_bytes()
        path.unlink()


def _write_lines(columns: Sequence[str], scratch: Path, located: Located) -> Path:
    path = scratch / f"{located[0].name}.csv"
    path.write_bytes(spreadsheet.lines(joined(columns, *located)))
    return path
