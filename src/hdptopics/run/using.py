"""Use a run's model and leave its folder alone: list its topics, apply it, or evaluate it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.run import documents, folder
from hdptopics.run.folder import Run
from hdptopics.run.inputs import Batch, Request
from hdptopics.run.parts import Part
from hdptopics.run.scoring import RESULTS, Scorer, examples, shares_schema
from hdptopics.run.workers import Workers

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel

DOCUMENTS_A_TOPIC = 10


def _read(root: Path) -> Run:
    """The run, with its model in memory, so that a long job does not hold up updates."""
    with folder.opened(root, write=False) as run:
        _ = run.topics, run.summary
        return run


def _scorer(run: Run, scratch: str) -> Scorer:
    return Scorer.of(run, Path(scratch, "rows"), Path(scratch, "results"), Path(scratch, "shares"))


def topics(root: Path, wanted: Sequence[int]) -> dict[str, Any]:
    """All topics, or the `wanted` ones with their examples."""
    run = _read(root)
    table = run.topics.table(run.summary)
    if wanted:
        rows = {row["id"]: row for row in table}
        table = [
            rows[topic] | {"examples": examples(run.summary, topic)}
            for topic in map(run.model.resolve, wanted)
        ]
    return {"folder": str(root), "rows": run.manifest.rows, "topics": table}


def apply(root: Path, request: Request, out: Path, workers: Workers) -> dict[str, Any]:
    """Write the rows with their topics: CSV like documents.csv, or Parquet that has all the shares too."""
    write = {".csv": _write_csv, ".parquet": _write_parquet}.get(out.suffix.lower())
    if write is None:
        raise InputError(f"Give --out a name that ends in .csv or .parquet, not {out.name}.")
    if out.exists() and any(Path(name).exists() and out.samefile(name) for name in request.inputs):
        raise InputError(f"{out} is an input too. Give --out another name.")
    folder.check_outside(root, out)
    run = _read(root)
    batch = Batch(request, run.manifest)
    out.parent.mkdir(parents=True, exist_ok=True)
    with storage.atomic(out) as path, TemporaryDirectory(prefix=".partial-", dir=path.parent) as scratch:
        scorer = _scorer(run, scratch)
        parts = batch.copy(scorer.rows, workers)
        scored = scorer.all(parts, workers)
        write(path, batch.columns, parts, scorer, workers)
    return {"out": str(out), **scored.account()}


def _write_csv(path: Path, columns: list[str], parts: list[Part], scorer: Scorer, workers: Workers) -> None:
    located = [(part, scorer.rows, scorer.results) for part in parts]
    with path.open("wb") as file:
        file.write(documents.header(columns))
        file.writelines(documents.lines(columns, located, scorer.results, workers))


def _write_parquet(path: Path, columns: list[str], parts: list[Part], scorer: Scorer, _: Workers) -> None:
    ours = [*RESULTS, *list(shares_schema(scorer.model.topic_ids_.tolist()))[2:]]
    own = documents.own_names(columns, [field.name for field in ours])
    with pq.ParquetWriter(path, pa.schema([*((name, pa.string()) for name in own), *ours])) as writer:
        for part in parts:
            cells = documents.joined(columns, part, scorer.rows, scorer.results)
            writer.write_table(pa.table(cells + part.read(scorer.shares).columns[2:], schema=writer.schema))


@dataclass
class _Counts:
    """The parts' counts, as often as they are needed."""

    parts: list[Part]
    rows: Path
    model: "TopicModel"

    def __iter__(self) -> Iterator[sparse.csr_array]:
        return (part.counted(self.rows, self.model).matrix for part in self.parts)


def evaluate(root: Path, request: Request) -> dict[str, Any]:
    """How well the model predicts these documents, and how coherent its topics are in them."""
    run, workers = _read(root), Workers()
    batch = Batch(request, run.manifest)
    for fingerprint, name in batch.fingerprints.items():
        if fingerprint in run.manifest.sources:
            folder.log.info(f"The model has learned from {name}, so this score is not a held-out one.")
    with TemporaryDirectory(prefix="hdptopics-") as scratch:
        scorer = _scorer(run, scratch)
        parts = batch.copy(scorer.rows, workers)
        scored = scorer.all(parts, workers)
        if not scored.summary.documents:
            raise InputError(
                "No document here has a word that the model knows, so there is nothing to score."
            )
        score = float(run.model.hdp_.score(_Counts(parts, scorer.rows, run.model)))
    table = run.topics.table(scored.summary)
    if scored.summary.documents < DOCUMENTS_A_TOPIC * len(table):
        folder.log.info("With so few documents many topics' words never meet, so coherence comes out low.")
    return scored.account() | {
        "score": score,
        "perplexity": float(np.exp(-score)),
        "coherence": float(np.mean([row["coherence"] for row in table])),
        "topics": table,
    }
