"""`fit` and `update`: learn from documents, and put them and what was found in the run folder."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hdptopics.errors import InputError
from hdptopics.findings import Change, Summary, compare
from hdptopics.readers import EmptyInputError
from hdptopics.readers.part import key
from hdptopics.run import documents, folder, groups, outputs, seen
from hdptopics.run.folder import Run
from hdptopics.run.inputs import Batch, Request
from hdptopics.run.manifest import Manifest
from hdptopics.run.parts import Part
from hdptopics.run.scoring import Scored, Scorer, examples
from hdptopics.run.workers import Workers

log = logging.getLogger("hdptopics")


def fit(
    root: Path,
    request: Request,
    settings: Mapping[str, Any],
    workers: Workers,
    *,
    overwrite: bool = False,
    title: str | None = None,
    credit: str | None = None,
    report_text: bool = True,
) -> dict[str, Any]:
    """Fit a `TopicModel` with these `settings`, and write a new run folder."""
    batch = Batch(request)
    title = title or f"Topics in {Path(batch.source.sources[0].name).resolve().name}"
    manifest = Manifest(title, batch.roles, credit, report_text=report_text)
    with folder.created(root, manifest, overwrite=overwrite) as run:
        skipped = batch.skip_repeats({})
        rows = run.change.new(folder.ROWS)
        parts = batch.copy(rows, workers)
        if not parts:
            raise InputError(f"There are no documents in {', '.join(batch.fingerprints.values())}.")
        _fit(run, batch, parts, rows, workers, settings)
        _enter(run, batch, parts, rows, run.change.new(folder.KEYS), workers)
        scored = rescore(run, workers, workers.learned(run.model))
        outputs.all_documents(run, workers)
        table = finish(run)
    return _account(root, scored, skipped) | {"topics": table}


def _fit(
    run: Run, batch: Batch, parts: list[Part], rows: Path, workers: Workers, settings: Mapping[str, Any]
) -> None:
    from hdptopics.models.topic_model import TopicModel

    run.model = TopicModel(**settings)
    checkpoint = run.root / folder.UNFINISHED
    try:
        if batch.words is None:
            run.model.fit(workers.texts(parts, rows), checkpoint=checkpoint)
        else:
            run.model.fit_counts(workers.counts(parts, rows, batch.words), batch.words, checkpoint=checkpoint)
    except KeyboardInterrupt:
        if checkpoint.exists():
            log.info("Run the same command again to go on from here.")
        raise


def update(root: Path, request: Request, progress: bool) -> dict[str, Any]:
    """Learn from more documents, and add their rows. Those that the run has already are left out."""
    with folder.opened(root) as run:
        manifest = run.manifest
        try:
            batch = Batch(request, manifest)
        except EmptyInputError as error:
            log.info(str(error))
            return _updated(run, Scored(), [], [], 0)
        skipped = batch.skip_repeats(manifest.sources)
        known = seen.Seen(root / folder.KEYS, manifest.rows) if batch.roles.id else None
        rows = run.change.temporary("rows")
        parts = batch.copy(rows, Workers(), manifest.step + 1, manifest.rows, known)
        changes: list[Change] = []
        scored = Scored()
        if parts:
            run.begin(f"update with {', '.join(batch.fingerprints.values())}")
            scored, changes = _update(run, batch, parts, rows, progress)
            finish(run)
        return _updated(run, scored, changes, skipped, known.repeats if known else 0)


def _updated(
    run: Run, scored: Scored, changes: list[Change], skipped: list[str], repeats: int
) -> dict[str, Any]:
    return _account(run.root, scored, skipped) | {
        "repeated_rows": repeats,
        "update": run.model.hdp_.n_updates_,
        "changes": [_described(run, change, scored.summary) for change in changes],
        "topics": run.topics.table(run.summary),
    }


def _update(
    run: Run, batch: Batch, parts: list[Part], rows: Path, progress: bool
) -> tuple[Scored, list[Change]]:
    model, change, workers = run.model, run.change, Workers()
    known_events, known_columns = len(model.events_), len(run.manifest.columns)
    model.set_params(verbose=progress)
    if batch.words is None:
        model.partial_fit(workers.texts(parts, rows))
    else:
        model.partial_fit_counts(workers.counts(parts, rows, batch.words), batch.words)
    parts = [part._replace(update=model.hdp_.n_updates_) for part in parts]
    _enter(run, batch, parts, rows, change.tail(folder.KEYS), workers)

    scorer = Scorer.of(run, rows, change.temporary("results"), change.temporary("shares"))
    scored = scorer.all(parts, workers, model.last_counts())
    for part in parts:
        for home, written in zip(folder.BY_PART, (rows, scorer.results, scorer.shares), strict=True):
            part.file(written).rename(change.new(part.file(Path(home)).as_posix()))
    run.manifest.scored_ids = sorted({*run.manifest.scored_ids, *run.topics.ids})
    outputs.share_columns(run)
    if len(run.manifest.columns) == known_columns:
        outputs.more_documents(run, parts, workers)
    else:
        outputs.all_documents(run, workers)

    events = model.events_[known_events:]
    run.summary.follow(events, model.topic_ids_, model.transform)
    changes = compare(run.summary, scored.summary, events)
    run.manifest.changes = [change._asdict() for change in changes]
    run.summary += scored.summary
    return scored, changes


def _enter(run: Run, batch: Batch, parts: Sequence[Part], rows: Path, keys: Path, workers: Workers) -> None:
    """Record a batch that the model has learned from."""
    manifest = run.manifest
    known = set(map(key, manifest.columns))
    added = [name for name in batch.columns if key(name) not in known]
    manifest.columns += added
    for name, written in zip(manifest.columns, documents.own_names(manifest.columns), strict=True):
        if name != written and name in added:
            log.info(
                f"Your column {name!r} is {written!r} in {folder.DOCUMENTS}, which has its own {name!r}."
            )
    manifest.parts += parts
    manifest.sources |= batch.fingerprints
    manifest.notes = list(run.model.notes_)
    for note in manifest.notes:
        log.info(note)
    with keys.open("wb") as file:
        file.writelines(workers.map(partial(seen.keys, rows), parts))
    groups.learn(manifest.groups, parts, rows, workers)


def rescore(run: Run, workers: Workers, counts: Iterable[Any] | None = None) -> Scored:
    """Stage the results and shares of every row under today's topics, and start the summary afresh."""
    change = run.change
    folders = change.pending(folder.ROWS), change.new(folder.RESULTS), change.new(folder.SHARES)
    scored = Scorer.of(run, *folders).all(run.manifest.parts, workers, counts)
    run.summary, run.manifest.scored_ids = scored.summary, sorted(run.topics.ids)
    outputs.share_columns(run)
    return scored


def finish(run: Run) -> list[dict[str, Any]]:
    """Commit a step, with the outputs that follow from it, and give the table of topics."""
    run.model.set_params(verbose=False, n_jobs=None)  # these belong to a command, not to the model
    run.keep_learning()
    table = outputs.publish(run)
    run.commit()
    return table


def _account(root: Path, scored: Scored, skipped: list[str]) -> dict[str, Any]:
    return {"folder": str(root), **scored.account(), "skipped_inputs": skipped}


def _described(run: Run, change: Change, batch: Summary) -> dict[str, Any]:
    return change._asdict() | {
        "label": run.topics.labels[change.topic],
        "words": ", ".join(run.topics.words[change.topic]),
        "description": change.sentence(),
        "examples": examples(batch, change.topic) if change.kind != "quiet" else [],
    }
