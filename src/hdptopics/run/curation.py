"""Change a run without new documents: label, merge, split, score again, rewrite the report, or undo."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from scipy import sparse

from hdptopics.errors import InputError
from hdptopics.findings import Summary, compare
from hdptopics.run import folder, outputs, seen
from hdptopics.run.folder import Run
from hdptopics.run.learning import finish, rescore
from hdptopics.run.manifest import Manifest
from hdptopics.run.scoring import labelled
from hdptopics.run.workers import Workers

SPLIT_DOCUMENTS = 10_000
SPLIT_SHARE = 0.05


def label(root: Path, topic: int, name: str) -> dict[str, Any]:
    with folder.opened(root) as run:
        run.begin(f"label of topic {topic}")
        model = run.model
        model.label(topic, name)
        labels = {old: run.topics.labels[model.resolve(old)] for old in run.manifest.scored_ids}
        results = run.change.new(folder.RESULTS)
        results.mkdir()
        for part in run.manifest.parts:
            pq.write_table(labelled(part.read(root / folder.RESULTS), labels), part.file(results))
        return _finish(run, [model.resolve(topic)])


def merge(root: Path, first: int, second: int) -> dict[str, Any]:
    with folder.opened(root) as run:
        run.begin(f"merge of topics {first} and {second}")
        return _restructure(run, lambda: [run.model.merge(first, second)])


def split(root: Path, topic: int) -> dict[str, Any]:
    with folder.opened(root) as run:
        run.begin(f"split of topic {topic}")
        live = run.model.resolve(topic)
        return _restructure(run, lambda: [live, run.model.hdp_.split(live, _documents_on(run, live))])


def _documents_on(run: Run, topic: int) -> sparse.csr_matrix:
    """The counts of the latest rows that use a topic, which may all have left the model's window."""
    found: list[sparse.csr_matrix] = []
    for part in reversed(run.manifest.parts):
        counts = part.counted(run.root / folder.ROWS, run.model).matrix
        shares = run.model.hdp_.transform(counts)[:, run.model.topic_ids_ == topic].ravel()
        found.append(counts[shares >= SPLIT_SHARE])
        if sum(block.shape[0] for block in found) >= SPLIT_DOCUMENTS:
            break
    return sparse.vstack(found, format="csr")


def _restructure(run: Run, move: Callable[[], list[int]]) -> dict[str, Any]:
    known = len(run.model.events_)
    touched = move()
    rescore(run, Workers())
    changes = compare(run.summary, Summary(), run.model.events_[known:])
    run.manifest.changes = [change._asdict() for change in changes]
    return _finish(run, touched)


def _finish(run: Run, touched: list[int]) -> dict[str, Any]:
    outputs.all_documents(run, Workers())
    table = [row for row in finish(run) if row["id"] in touched]
    return {"folder": str(run.root), "action": run.manifest.action, "topics": table}


def report(
    root: Path, *, again: bool, text: bool | None, title: str | None, out: Path | None
) -> dict[str, Any]:
    """Write the report to `out`, or else to the folder, which then remembers `text` and `title`."""
    with folder.opened(root, write=again or out is None) as run:
        manifest = run.manifest
        if out:
            folder.check_outside(root, out)
        else:
            _restyle(manifest, text, title)
        if again:
            run.begin("rescoring")
            rescore(run, Workers())
            _finish(run, [])
        elif not out:
            outputs.report(run).save(run.change.new(folder.REPORT))
            run.commit()
        if out:
            _restyle(manifest, text, title)
            outputs.report(run).save(out)
    rescored = manifest.rows if again else 0
    return {
        "report": str(out or root / folder.REPORT),
        "text": manifest.report_text,
        "rescored_rows": rescored,
    }


def _restyle(manifest: Manifest, text: bool | None, title: str | None) -> None:
    manifest.title = title or manifest.title
    manifest.report_text = manifest.report_text if text is None else text


def undo(root: Path) -> dict[str, Any]:
    with folder.opened(root) as run:
        last, change = run.manifest, run.change
        shelves = {name: folder.shelf(last.step, name) for name in folder.UNDOABLE}
        earlier = root / shelves.pop(folder.MANIFEST)
        if not earlier.exists():
            limit = f": only the last {folder.UNDO_STEPS} steps are kept" if last.step else ""
            raise InputError(f"There is nothing to undo in {root}{limit}.")
        run.manifest = Manifest.read(earlier)
        for name in ("title", "report_text", "written"):  # these are not a step's doing
            setattr(run.manifest, name, getattr(last, name))
        for name, shelf in shelves.items():
            if os.path.lexists(root / shelf):
                change.move(shelf, name)
        change.remove(f"{folder.UNDO}/{last.step}")
        if run.manifest.rows < last.rows:
            _drop_rows(run, last)
        outputs.all_documents(run, Workers())
        table = outputs.publish(run)
        run.commit()
    return {"folder": str(root), "undone": last.action, "rows": run.manifest.rows, "topics": table}


def _drop_rows(run: Run, last: Manifest) -> None:
    for part in last.parts[len(run.manifest.parts) :]:
        for home in folder.BY_PART:
            run.change.remove(part.file(Path(home)).as_posix())
    with (run.root / folder.KEYS).open("rb") as keys:
        run.change.new(folder.KEYS).write_bytes(keys.read(seen.SIZE * run.manifest.rows))
    outputs.share_columns(run)
