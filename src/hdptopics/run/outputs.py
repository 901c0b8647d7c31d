"""Stage the files that the user opens, from the state that a run will have after its commit."""

import logging
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from hdptopics.findings import Change
from hdptopics.report import Report, render
from hdptopics.run import documents, folder, spreadsheet
from hdptopics.run.folder import Run
from hdptopics.run.parts import Part
from hdptopics.run.scoring import shares_schema
from hdptopics.run.workers import Workers

# Readers of a Parquet folder take its columns from the first file, so an empty one names them all.
SHARE_COLUMNS = f"{folder.SHARES}/columns.parquet"
SETTINGS = ("method", "resolution", "random_state", "half_life", "moves")
TEXT_SETTINGS = ("stem", "phrases")
MOST_SOURCES = 5  # named in the report

log = logging.getLogger("hdptopics")


def publish(run: Run) -> list[dict[str, Any]]:
    """Stage every output but the rows, and give the table of topics."""
    table = run.topics.table(run.summary)
    run.model.save(run.change.new(folder.MODEL))
    _stage_csv(run, folder.TOPICS, [spreadsheet.sheet(table)])
    for name, shares in ((folder.TRENDS, run.summary.trend()), (folder.GROUPS, run.summary.by_group())):
        if shares:
            rows = [row | {"label": run.topics.labels[row["topic"]]} for row in shares.rows()]
            _stage_csv(run, name, [spreadsheet.sheet(rows)])
        elif name in run.manifest.written:
            _keep_if_edited(run, name)
            run.change.remove(name)
            del run.manifest.written[name]
    report(run).save(run.change.new(folder.REPORT))
    return table


def report(run: Run) -> Report:
    model, manifest = run.model, run.manifest
    parameters = model.get_params()
    settings = {name: parameters[name] for name in SETTINGS}
    if manifest.roles.text:
        settings |= {name: parameters[name] for name in TEXT_SETTINGS} | {"language": model.language_}
    names = [Path(name).name for name in manifest.sources.values()]
    more = f" and {len(names) - MOST_SOURCES:,} more" if len(names) > MOST_SOURCES else ""
    settings |= {"source": ", ".join(names[:MOST_SOURCES]) + more, "credit": manifest.credit}
    return render(
        run.topics,
        run.summary,
        title=manifest.title,
        events=model.events_,
        history=model.history_,
        changes=[Change(**change) for change in manifest.changes],
        settings={name: value for name, value in settings.items() if value is not None},
        notes=manifest.notes,
        marks=model.marks if manifest.roles.text else None,
        text=manifest.report_text,
    )


def share_columns(run: Run) -> None:
    inside = run.change.pending(SHARE_COLUMNS)
    path = run.change.new(SHARE_COLUMNS) if inside == run.change.root / SHARE_COLUMNS else inside
    pq.write_table(shares_schema(run.manifest.scored_ids).empty_table(), path)


def all_documents(run: Run, workers: Workers) -> None:
    header = documents.header(run.manifest.columns)
    _stage_csv(run, folder.DOCUMENTS, chain([header], _lines(run, run.manifest.parts, workers)))


def more_documents(run: Run, parts: Sequence[Part], workers: Workers) -> None:
    """Add rows to the end of documents.csv, unless someone else has changed it since it was written."""
    path, written = run.root / folder.DOCUMENTS, run.manifest.written
    if path.is_file() and path.stat().st_size == written[folder.DOCUMENTS][0]:
        tail = run.change.tail(folder.DOCUMENTS)
        written[folder.DOCUMENTS] = _write(tail, _lines(run, parts, workers), *written[folder.DOCUMENTS])
    else:
        all_documents(run, workers)


def _lines(run: Run, parts: Sequence[Part], workers: Workers) -> Iterator[bytes]:
    def where(name: str, part: Part) -> Path:
        return run.change.pending(part.file(Path(name)).as_posix()).parent

    located = [(part, where(folder.ROWS, part), where(folder.RESULTS, part)) for part in parts]
    return documents.lines(run.manifest.columns, located, run.change.temporary("lines"), workers)


def _stage_csv(run: Run, name: str, chunks: Iterable[bytes]) -> None:
    _keep_if_edited(run, name)
    run.manifest.written[name] = _write(run.change.new(name), chunks)


def _write(path: Path, chunks: Iterable[bytes], size: int = 0, checksum: int = 0) -> list[int]:
    """Write `chunks`, and carry on a running size and checksum."""
    with path.open("wb") as file:
        for chunk in chunks:
            size, checksum = size + file.write(chunk), zlib.crc32(chunk, checksum)
    return [size, checksum]


def _keep_if_edited(run: Run, name: str) -> None:
    """People work in these sheets, and their work must outlive the next version."""
    path, size, checksum = run.root / name, 0, 0
    if not path.is_file():
        return
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, 1 << 20), b""):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
    if [size, checksum] != run.manifest.written.get(name):
        copies = (f"{path.stem}-edited-{number}.csv" for number in count(1))
        copy = next(copy for copy in copies if not (run.root / copy).exists())
        run.change.shelve(name, copy)
        log.info(f"{path} was edited, so that version is kept as {copy}.")
