"""Use a run's model on other documents, and leave the run alone: apply it, or evaluate it."""

import logging
import os
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import ExitStack
from functools import partial
from operator import attrgetter
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from hdptopics.blocks import Blocks, Executor
from hdptopics.core import locks
from hdptopics.errors import InputError
from hdptopics.findings import CodedRows, Summary, WordSample
from hdptopics.run import documents, layout, saving, scoring
from hdptopics.run.inputs import Batch, Staged
from hdptopics.run.parts import Rows
from hdptopics.run.results import Applied, Evaluation, ranked

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel

DOCUMENTS_A_TOPIC = 10

log = logging.getLogger("hdptopics")


def apply(root: Path, model: "TopicModel", batch: Batch, out: Path | None, workers: Executor) -> Applied:
    """A Parquet file has all the shares too."""
    if out and out.exists() and any(map(out.samefile, filter(os.path.exists, batch.fingerprints.values()))):
        raise InputError(f"{out} is an input too. Give `out=` another name.")
    model.set_params(n_jobs=1 if workers.remote else model.n_jobs)  # a worker's task has one thread
    ids = model.tree_.ids.tolist() if out and out.suffix.lower() == ".parquet" else []
    shape = documents.Layout(batch.columns, model.topics_.labels, ids)
    statuses, unsure = Counter[str](), 0

    def counted(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
        nonlocal unsure
        for table in tables:
            statuses.update(table["status"].to_pylist())
            unsure += int(np.sum(table["unsure"].to_numpy()))
            yield table

    with ExitStack() as stack:
        path = out and stack.enter_context(saving.target(root, out, saving.TABLES))
        staged = _staged(stack, root, path.parent if path else Path(gettempdir()), batch, workers)
        firsts = np.cumsum([0, *map(len, staged)]).tolist()
        pieces = [(part.path, first) for part, first in zip(staged, firsts, strict=False)]
        tables = counted(workers.map(partial(_coded, model, shape, bool(ids)), pieces))
        if path:
            saving.write_rows(path, shape.schema, tables)
        frame = None if path else documents.frame(shape.schema, tables)
    return Applied(statuses.total(), ranked(statuses), unsure, out, frame)


def _staged(stack: ExitStack, root: Path, parent: Path, batch: Batch, workers: Executor) -> list[Staged]:
    scratch = stack.enter_context(locks.scratch(parent, root / layout.STATE))
    return [part for own in batch.stage(scratch, workers) for part in own]


def _coded(model: "TopicModel", shape: documents.Layout, shares: bool, piece: tuple[Path, int]) -> pa.Table:
    rows, first = Rows.read(piece[0]), piece[1]
    found = rows.documents(model)
    coding, numbers = model.tree_.code(model.place(found), found.decisions), np.arange(len(rows)) + first + 1
    results = scoring.results(coding, pa.array(found.status, pa.string()), model.n_updates_, numbers)
    return shape.table(rows, results, documents.share_columns(coding.shares, coding.topic) if shares else ())


def evaluate(root: Path, model: "TopicModel", batch: Batch, learned: Container[str]) -> Evaluation:
    """How well the model predicts these documents, and how coherent its topics are in them."""
    for fingerprint, name in batch.fingerprints.items():
        if fingerprint in learned:
            log.info(f"The model has learned from {name}, so this score is not a held-out one.")
    with ExitStack() as stack:
        staged = _staged(stack, root, Path(gettempdir()), batch, Executor())
        blocks = Blocks(part.read().documents(model) for part in staged)
    summary, sample, statuses = Summary(), WordSample.empty(), Counter[str]()
    for block in blocks:
        summary += Summary.of(CodedRows(model.tree_.code(model.place(block)), np.arange(len(block))))
        sample += WordSample.of(block.counts, model.words_)
        statuses.update(block.status.tolist())
    if not len(sample.keys):
        raise InputError("No document here has a word that the model knows, so there is nothing to score.")
    score = float(model.hdp_.score(blocks.map(attrgetter("counts")).matrix()))
    coherence = sample.coherence(model.topics_.words)
    if summary.documents < DOCUMENTS_A_TOPIC * len(coherence):
        log.info("With so few documents many topics' words never meet, so coherence comes out low.")
    table = model.findings_from(summary, coherence, None).topic_records()
    counts = statuses.total(), ranked(statuses), summary.unsure
    return Evaluation(*counts, score, float(np.exp(-score)), float(np.mean(list(coherence.values()))), table)
