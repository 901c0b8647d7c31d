"""The files that a run exports: what each is made from, and how it is written."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.findings import Findings
from hdptopics.report import render
from hdptopics.run import documents, layout, spreadsheet, views
from hdptopics.run.exports import Output
from hdptopics.run.record import Part, Style, dumped
from hdptopics.run.results import Records
from hdptopics.run.state import State


def outputs(state: State) -> list[Output]:
    found, stamps = views.findings(state), state.store.stamps
    sheets = {
        layout.TOPICS: state.table,
        layout.TRENDS: found.trend_records(),
        layout.GROUPS: found.group_records(),
        layout.EFFECTS: views.effects(state),
    }
    return [
        _documents(state),
        *(Output(name, [state.version], partial(_sheet, rows)) for name, rows in sheets.items() if rows),
        Output(
            layout.REPORT,
            [state.version],
            lambda path, _: path.write_bytes(report(state, state.style, found)),
        ),
        Output(layout.MODEL, [stamps["model"], stamps["names"]], partial(_model, state)),
        *_shares(state),
    ]


def report(state: State, style: Style, found: Findings) -> bytes:
    return render(found, views.context(state, style)).html.encode(errors="replace")


def _stamp(*facts: Any) -> int:
    return int.from_bytes(blake2b(dumped(facts), digest_size=6).digest())


def _part_stamp(state: State, part: Part, *kinds: str) -> int:
    return _stamp(part, [state.store.stamps[part.item(kind)] for kind in kinds])


def _sheet(records: Records, path: Path, _: list[int]) -> None:
    path.write_bytes(spreadsheet.sheet(records))


def _documents(state: State) -> Output:
    """New rows are added to its end, for as long as the earlier rows, labels and columns stay the same."""
    record, labels = state.record, state.labels
    shape = documents.Layout(record.columns, labels)
    parts = {part: _part_stamp(state, part, "rows", "results") for part in record.parts}

    def tables(written: set[int]) -> Iterator[pa.Table]:
        fresh = (part for part, stamp in parts.items() if stamp not in written)
        return (shape.table(state.rows(part), state.results(part)[0]) for part in fresh)

    return Output(
        layout.DOCUMENTS,
        [_stamp(record.columns), *sorted(map(_stamp, labels.items())), *parts.values()],
        lambda path, _: spreadsheet.write(path, shape.schema, tables(set())),
        lambda written: (spreadsheet.lines(table.columns) for table in tables(set(written))),
    )


def _model(state: State, path: Path, written: list[int]) -> None:
    """If only names have changed, they are put in the file as it stands, and the model is not loaded."""
    with suppress(InputError):  # the file is damaged
        if written[:1] == [state.store.stamps["model"]]:
            kind, arrays, meta, _ = storage.read(state.root / layout.MODEL)
            return storage.write(path, kind, arrays, meta | {"labels": state.json("names")})
    return state.model().save(path)


def _shares(state: State) -> Iterator[Output]:
    """Readers of a Parquet folder take its columns from the first file, so an empty one names them all."""
    ids = sorted(state.labels)
    yield Output(f"{layout.SHARES}/columns.parquet", ids, lambda path, _: _write_shares(path, ids, None))
    for part in state.record.parts:
        name = f"{layout.SHARES}/part-{part.first:012d}.parquet"
        yield Output(
            name,
            [_part_stamp(state, part, "rows", "placement", "results")],
            partial(_part_shares, state, part),
        )


def _part_shares(state: State, part: Part, path: Path, _: list[int]) -> None:
    rows, (results, ids) = state.rows(part), state.results(part)
    coding = state.coding(part)
    shares = documents.share_columns(coding.shares[:, np.searchsorted(coding.ids, ids)], coding.topic)
    _write_shares(path, ids, [results["row"], rows.column(rows.roles.id), *shares])


def _write_shares(path: Path, ids: list[int], columns: list[Any] | None) -> None:
    import pyarrow.parquet as pq

    schema = pa.schema([("row", pa.int64()), ("id", pa.string()), *documents.share_fields(ids)])
    table = pa.Table.from_arrays(columns, schema=schema) if columns else schema.empty_table()
    pq.write_table(table, path, use_dictionary=False, write_statistics=False)
