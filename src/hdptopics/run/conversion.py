"""Replay a run of format version 1 into the store: its oldest state that `undo` reaches, then each step."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from hdptopics.findings import Change, WordSample
from hdptopics.models.loading import load
from hdptopics.run import alerts, layout, learning, parts, repeats, scoring
from hdptopics.run.parts import Rows
from hdptopics.run.record import Record, Style
from hdptopics.run.results import Roles
from hdptopics.run.scoring import Placed
from hdptopics.run.state import State
from hdptopics.run.store import damaged

LEAST_SHARE = 1e-4  # placements are sparse, and exports show no smaller share


def convert(state: State, home: Path) -> None:
    """Each shelf in `undo` has the files that its step replaced."""
    try:
        present = json.loads((home / layout.MARKER).read_bytes())
        shelves, step = list[Path](), present["step"]
        while (home / "undo" / str(step) / layout.MARKER).exists():
            shelves.insert(0, home / "undo" / str(step))
            step -= 1
        state.record = Record(_roles(present["roles"]), present["credit"] or "")
        state.put_json("style", Style(present["title"], present["report_text"]))
        for n, folder in enumerate([*shelves, home]):
            _replay(state, home, folder, shelves[n:])
    except (KeyError, TypeError, json.JSONDecodeError, pa.ArrowInvalid) as error:
        raise damaged(home) from error


def _replay(state: State, home: Path, folder: Path, later: list[Path]) -> None:
    manifest, model = json.loads((folder / layout.MARKER).read_bytes()), load(folder / "checkpoint.hdp")
    record, action, sample = state.record, manifest["action"], WordSample.empty()
    kind = action.split()[0].replace("rescoring", "rescore")
    state.store.begin(kind, action, undoable=bool(record.parts))
    stored = iter(list(record.parts))
    for old in _parts(manifest, home, later):
        documents = old.rows.documents(model)
        part = next(stored, None) or learning.add_rows(
            state, old.rows, repeats.keys(old.rows, old.rows.roles.id), documents.vectors, old.update
        )
        placed = Placed.of(model, documents)
        if old.shares is not None:  # so that each row keeps the topic that the user has seen
            placed = Placed(
                replace(documents, status=old.results["status"].to_numpy()),
                placed.placement._replace(shares=_sparse(old.shares)),
                old.results["update"][0].as_py(),
            )
        placed.keep(state, part)
        sample += WordSample.of(documents.counts, model.words_)
    record.columns, record.sources, record.notes = manifest["columns"], manifest["sources"], manifest["notes"]
    state.put_arrays("sample", *sample.export())
    scoring.keep_model(state, model)
    scoring.finish(state)
    if kind == "update":
        day = date.fromtimestamp((folder / layout.MARKER).stat().st_mtime)
        origin = {
            "update": model.n_updates_,
            "date": str(day),
            "source": Path(action.partition(" with ")[2]).name,
        }
        state.put_json("alerts", [*_alerts(state, manifest["changes"], origin), *state.json("alerts", [])])


class _Part(NamedTuple):
    rows: Rows
    update: int
    results: pa.Table
    shares: pa.Table | None  # the user may have deleted them


def _parts(manifest: dict[str, Any], home: Path, later: list[Path]) -> Iterator[_Part]:
    def as_it_was(name: str, present: Path) -> Path:
        return next((shelf / name for shelf in later if (shelf / name).exists()), present / name)

    results_in, shares_in = as_it_was("results", home), as_it_was(layout.SHARES, home.parent)
    for name, _, _, update, roles in manifest["parts"]:
        file = f"{name}.parquet"
        rows, results = (pq.ParquetFile(folder / file).read() for folder in (home / "rows", results_in))
        shares = pq.ParquetFile(shares_in / file).read() if (shares_in / file).exists() else None
        for n, cut in enumerate(Rows(rows, _roles(roles)).cut()):
            span = slice(n * parts.MOST_ROWS, (n + 1) * parts.MOST_ROWS)
            yield _Part(cut, update, results[span], shares and shares[span])


def _roles(old: dict[str, Any]) -> Roles:
    return Roles.restore(old | {"text": [old["text"]] if old["text"] else []})


def _sparse(table: pa.Table) -> csr_array:
    """Version 1's topics are today's subtopics."""
    ids = [int(name.removeprefix("share_")) for name in table.column_names[2:]]
    shares = np.zeros((len(table), max(ids) + 1), np.float32)
    shares[:, ids] = np.nan_to_num(np.column_stack(table.columns[2:]))
    return csr_array(shares * (shares >= LEAST_SHARE))


def _alerts(state: State, changes: list[dict[str, Any]], origin: dict[str, Any]) -> Iterator[dict[str, Any]]:
    new = np.concatenate(
        [state.column("topic")[p.span] for p in state.record.parts if p.update == origin["update"]]
    )
    for old in changes:
        if old["kind"] in ("new", "growing", "quiet"):
            count, shares = int((new == old["topic"]).sum()), (old["before"] or 0.0, old["after"] or 0.0)
            change = Change(old["kind"], old["topic"], origin["update"], count, *shares, 0.0, [])
            yield alerts.stored(change) | origin
