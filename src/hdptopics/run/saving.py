"""Write what the user asks for to a file of their own, whole or not at all."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.run import layout, outputs, pages, spreadsheet, views
from hdptopics.run.record import Style
from hdptopics.run.results import Filters, Records, frame
from hdptopics.run.state import State

if TYPE_CHECKING:
    from pandas import DataFrame

    from hdptopics.models.topic_model import TopicModel

TABLES = (".csv", ".xlsx", ".parquet")
COUNTS = ("id", "label", "documents", "weighted_documents", "document_share", "unsure", "words")


@contextmanager
def target(root: Path, out: Path, suffixes: Sequence[str] = ()) -> Iterator[Path]:
    """Where to write `out`. If the process is killed, the next command on the run removes it."""
    if suffixes and out.suffix.lower() not in suffixes:
        raise InputError(f"Give `out=` a name that ends in {' or '.join(suffixes)}, not {out.name}.")
    layout.check_outside(root, out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with storage.atomic(out, home=root / layout.STATE) as path:
        yield path


def write_rows(
    path: Path, schema: pa.Schema, tables: Iterable[pa.Table], sheets: Mapping[str, Records] = {}
) -> None:
    """In the format that the name says. Only a workbook has room for other `sheets`."""
    if path.suffix.lower() == ".xlsx":
        from hdptopics.run import workbook

        workbook.write(path, schema, tables, sheets)
    elif path.suffix.lower() == ".parquet":
        import pyarrow.parquet as pq

        with pq.ParquetWriter(path, schema) as writer:
            for table in tables:
                writer.write_table(table)
    else:
        spreadsheet.write(path, schema, tables)


def rows(state: State, out: Path, filters: Filters) -> int:
    with target(state.root, out, TABLES) as path:
        sheets, places = {}, pages.select(state, filters)
        if out.suffix.lower() == ".xlsx":
            sheets[layout.COUNTS_SHEET] = [
                {name: row[name] for name in COUNTS if name in row} for row in state.table
            ]
            sheets[layout.CODEBOOK_SHEET] = codebook(state, state.model(), None).to_dict("records")
        write_rows(path, *pages.tables(state, places), sheets)
    return len(places)


def codebook(state: State, model: "TopicModel", out: Path | None) -> "DataFrame":
    table = model.codebook_from(views.findings(state))
    if out:
        with target(state.root, out, (".csv",)) as path:
            path.write_bytes(spreadsheet.sheet(table.to_dict("records")))
    return table


def figures(state: State, folder: Path, kind: str) -> list[Path]:
    from hdptopics.findings import figures

    found, effects = views.findings(state), views.effects(state)
    drawn = {name: figures.figure(found, name) for name in figures.available(found)}
    drawn |= {"effects": figures.effects_figure(frame(effects))} if effects else {}
    for name, figure in drawn.items():
        with target(state.root, folder / f"{name}.{kind}") as path:
            path.write_bytes(figures.image(figure, kind))
    return [folder / f"{name}.{kind}" for name in drawn]


def report(state: State, out: Path, style: Style) -> Path:
    with target(state.root, out) as path:
        path.write_bytes(outputs.report(state, style, views.findings(state)))
    return out
