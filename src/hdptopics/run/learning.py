"""`fit` and `update`: learn from documents, and put them and what was found in the store."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.blocks import Blocks, Executor
from hdptopics.core import locks
from hdptopics.core.machine import n_threads
from hdptopics.errors import InputError
from hdptopics.findings import WordSample
from hdptopics.readers import EmptyInputError
from hdptopics.readers.part import key
from hdptopics.run import alerts, documents, layout, repeats, scoring, search
from hdptopics.run.inputs import Batch, Staged, read_table, without_repeats, word_list
from hdptopics.run.parts import Rows, recut
from hdptopics.run.record import Part
from hdptopics.run.results import Inputs, Progress, Reading, Update
from hdptopics.run.scoring import Placed
from hdptopics.run.state import State

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel

log = logging.getLogger("hdptopics")


def new_model(parameters: Mapping[str, Any]) -> "TopicModel":
    """Lists of words and a codebook may be given as files."""
    from hdptopics.models.topic_model import TopicModel

    given = dict(parameters)
    if given.get("tokenizer") or not isinstance(given.get("encoder", ""), str | PathLike):
        raise InputError(
            "A run holds no code, so it takes no `tokenizer=`, and its `encoder=` is a name or a folder. "
            "TopicModel takes both."
        )
    for name in ("stop_words", "keep_words"):
        if isinstance(given.get(name), PathLike):
            given[name] = word_list(given[name])
    if isinstance(given.get("encoder"), PathLike):
        given["encoder"] = str(given["encoder"])
    if given.get("codebook") is not None:
        given["codebook"] = read_table(given["codebook"], layout.CODEBOOK_SHEET)
    return TopicModel(**given)


def fit(state: State, batch: Batch, model: "TopicModel", workers: Executor, progress: Progress) -> None:
    checkpoint = state.root / layout.STATE / layout.UNFINISHED
    with locks.scratch(checkpoint.parent) as scratch:
        staged = _fresh(state, batch, scratch, workers, progress)
        if not staged:
            raise InputError(f"There are no documents in {batch.names()}.")
        state.store.begin("fit", f"fit to {batch.names()}", undoable=False)
        learn = model.fit if batch.words is None else model.fit_counts
        try:
            _learn(partial(learn, checkpoint=checkpoint), batch, staged, workers, progress)
        except KeyboardInterrupt:
            if checkpoint.exists():
                log.info("Run the same command again to go on from here.")
            raise
        _enter(state, batch, staged, model, workers, progress)
    scoring.finish(state)


def update(state: State, inputs: Inputs, reading: Reading, model: "TopicModel", progress: Progress) -> Update:
    """Earlier rows are not placed again: they follow their subtopics, and mostly stay as they are."""
    record, before, subtopics = state.record, state.tree, state.record.subtopics
    try:
        batch, workers = Batch(inputs, reading, record.roles), Executor(n_threads(model.n_jobs))
    except EmptyInputError as error:
        log.info(str(error))
        return _unchanged(state, [], 0)
    with locks.scratch(state.root / layout.STATE) as scratch:
        staged = _fresh(state, batch, scratch, workers, progress)
        if not staged:
            return _unchanged(state, record.skipped_inputs, record.repeated_rows)
        state.store.begin("update", f"update with {batch.names()}")
        learn = model.partial_fit if batch.words is None else model.partial_fit_counts
        _learn(learn, batch, staged, workers, progress)
        parts = _enter(state, batch, staged, model, workers, progress)
    new, earlier = scoring.code(state, parts), record.parts[: -len(parts)]
    alike = scoring.codes_alike(before, state.tree, subtopics)
    scoring.finish(state, (state.summary if alike else scoring.code(state, earlier)) + new)
    news, refined = alerts.announce(state, model, earlier, new, len(before.events), batch.names())
    counts = sum(part.rows for part in parts), state.statuses(parts), new.unsure
    return Update(*counts, model.n_updates_, record.skipped_inputs, record.repeated_rows, news, refined)


def _unchanged(state: State, skipped: list[str], repeated: int) -> Update:
    return Update(0, {"ok": 0}, 0, state.outline.update, skipped, repeated, [], [])


def _fresh(state: State, batch: Batch, scratch: Path, workers: Executor, progress: Progress) -> list[Staged]:
    """Copy the rows that the run does not have yet."""
    progress("Reading", 0, None)
    record = state.record
    record.skipped_inputs = batch.skip_known(record.sources)
    inputs = batch.stage(scratch, workers)
    known = [_keys(state, part, batch.roles.id) for part in record.parts if inputs]
    staged = list(without_repeats(inputs, np.concatenate([np.empty((0, 3), np.uint64), *known])))
    record.repeated_rows = sum(len(part) for own in inputs for part in own) - sum(map(len, staged))
    return staged


def _keys(state: State, part: Part, id_column: str | None) -> np.ndarray:
    """They are worked out afresh if another column names the rows now than when the part came."""
    arrays, column = state.arrays(part.item("keys"))
    if id_column is None or key(id_column) == key(column or ""):
        return arrays["keys"]
    return repeats.keys(state.rows(part), id_column)


def _learn(learn: Any, batch: Batch, staged: list[Staged], workers: Executor, progress: Progress) -> None:
    progress("Learning", 0, None)
    paths = [part.path for part in staged]
    if batch.words is None:
        weights = np.concatenate([part.read().weights() for part in staged]) if batch.roles.weight else None
        learn(workers.blocks(_texts, paths), sample_weight=weights, callback=progress)
    else:
        counts = workers.blocks(partial(_counts, batch.words), paths)
        learn((counts if counts.remote else Blocks(iter(counts))).matrix(), batch.words)


def _counts(words: list[str], path: Path) -> list[Any]:
    return [Rows.read(path).matrix(words)[0]]


def _texts(path: Path) -> Iterable[Any]:
    from hdptopics.text.corpus import read

    return read(Rows.read(path).texts())


def _placed(model: "TopicModel", staged: list[Staged], workers: Executor) -> Iterator[Placed]:
    """A cluster reads the rows afresh, since those that the model holds would have to pass through here."""
    if workers.remote:
        model = copy(model).set_params(n_jobs=1)  # a worker's task has one thread
        return workers.map(
            lambda path: Placed.of(model, Rows.read(path).documents(model)), [p.path for p in staged]
        )
    return (Placed.of(model, documents) for documents in recut(model.last_documents(), map(len, staged)))


def _enter(
    state: State,
    batch: Batch,
    staged: list[Staged],
    model: "TopicModel",
    workers: Executor,
    progress: Progress,
) -> list[Part]:
    """Store a batch that the model has just learned from, and the model."""
    record, sample, parts = state.record, scoring.word_sample(state), list[Part]()
    progress("Saving", 0, len(staged))
    for part, placed in zip(staged, _placed(model, staged, workers), strict=True):
        parts.append(add_rows(state, part.read(), part.keys, placed.documents.vectors, model.n_updates_))
        placed.keep(state, parts[-1])
        sample += WordSample.of(placed.documents.counts, model.words_)
        progress("Saving", len(parts), len(staged))
    state.put_arrays("sample", *sample.export())
    _add_columns(record.columns, batch.columns)
    record.sources |= batch.fingerprints
    record.notes = list(model.notes_)
    for note in record.notes:
        log.info(note)
    scoring.keep_model(state, model)
    return parts


def add_rows(state: State, rows: Rows, keys: np.ndarray, vectors: np.ndarray, update: int) -> Part:
    part = Part(state.record.rows, len(rows), update)
    state.record.parts.append(part)
    state.store.put(part.item("rows"), rows.pack())
    state.put_arrays(part.item("keys"), {"keys": keys}, rows.roles.id)
    state.put_arrays(part.item("vectors"), {"vectors": vectors})
    state.store.index(search.entries(rows, part.first))
    return part


def _add_columns(columns: list[str], given: list[str]) -> None:
    known = set(map(key, columns))
    columns += (added := [name for name in given if key(name) not in known])
    for name, written in zip(columns, documents.own_names(columns), strict=True):
        if name != written and name in added:
            log.info(
                f"Your column {name!r} is {written!r} in {layout.DOCUMENTS}, which has its own {key(name)!r}."
            )
