"""Score one part and write its results. Parts are independent, and what they return adds up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hdptopics.findings import Summary
from hdptopics.run import groups
from hdptopics.run.folder import Run
from hdptopics.run.parts import DATE, Part, recut
from hdptopics.run.workers import Workers

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel
    from hdptopics.text.preparation import Counted

RANKS = ("topic", "topic_2", "topic_3")
_OF_A_RANK = {"": pa.int64(), "_label": pa.string(), "_share": pa.float64()}
RESULTS = pa.schema(
    {rank + end: kind for rank in RANKS for end, kind in _OF_A_RANK.items()}
    | {"status": pa.string(), "update": pa.int64(), "row": pa.int64()}
)


@dataclass
class Scored:
    summary: Summary = field(default_factory=Summary)
    statuses: Counter[str] = field(default_factory=Counter)

    def __add__(self, other: "Scored") -> "Scored":
        return Scored(self.summary + other.summary, self.statuses + other.statuses)

    def account(self) -> dict[str, Any]:
        """How many rows there were, and how many have each status."""
        return {"rows": self.statuses.total(), "status": {"ok": 0} | dict(self.statuses.most_common())}


class Scorer(NamedTuple):
    """Reads parts from the folder `rows`, and writes files of the same names to `results` and `shares`."""

    model: "TopicModel"
    labels: dict[int, str]
    groups: dict[str, str]
    rows: Path
    results: Path
    shares: Path

    @classmethod
    def of(cls, run: Run, rows: Path, results: Path, shares: Path) -> "Scorer":
        return cls(run.model, run.topics.labels, run.manifest.groups, rows, results, shares)

    def all(
        self, parts: Sequence[Part], workers: Workers, counts: Iterable["Counted"] | None = None
    ) -> Scored:
        """Where the parts' `counts` are at hand, they save tokenising again."""
        for folder in (self.results, self.shares):
            folder.mkdir(exist_ok=True)
        score = self.score
        return sum(map(score, parts, recut(counts, parts)) if counts else workers.map(score, parts), Scored())

    def score(self, part: Part, counted: "Counted | None" = None) -> Scored:
        model, roles, rows = self.model, part.roles, part.read(self.rows)
        counts, status = counted or part.counted(self.rows, model)
        shares = model.hdp_.transform(counts)
        ids, missing = model.topic_ids_, status != "ok"
        numbers = np.arange(part.first + 1, part.first + part.rows + 1)
        marks = {
            "status": pa.array(status, pa.string()),
            "update": np.full(part.rows, model.hdp_.n_updates_),
            "row": numbers,
        }
        results = pa.table(_leaders(ids, shares, missing) | marks)
        pq.write_table(labelled(results, self.labels), part.file(self.results))
        own_ids = rows[roles.id] if roles.id else pa.nulls(part.rows, pa.string())
        columns = [numbers, own_ids, *(pa.array(column, mask=missing) for column in _by_topic(shares))]
        table = pa.table(columns, schema=shares_schema(ids.tolist()))
        pq.write_table(table, part.file(self.shares), use_dictionary=False, write_statistics=False)
        summary = Summary()
        summary.add(
            ids,
            shares,
            counts,
            model.words_,
            texts=rows[roles.text].to_pylist() if roles.text else None,
            names=[name or str(row) for name, row in zip(own_ids.to_pylist(), numbers.tolist(), strict=True)],
            dates=rows[DATE].to_numpy() if roles.date else None,
            groups=groups.named(rows[roles.group].to_pylist(), self.groups) if roles.group else None,
            update=part.update,
        )
        return Scored(summary, Counter(status.tolist()))


def examples(summary: Summary, topic: int) -> list[dict[str, Any]]:
    return [{"id": found.name, "share": found.share, "text": found.text} for found in summary.examples(topic)]


def shares_schema(ids: list[int]) -> pa.Schema:
    return pa.schema([("row", pa.int64()), ("id", pa.string()), *((f"share_{i}", pa.float32()) for i in ids)])


def labelled(results: pa.Table, labels: dict[int, str]) -> pa.Table:
    """`results` with the label of each topic that it names."""
    names = pa.array([labels.get(topic) for topic in range(max(labels) + 1)], pa.string())
    columns = dict(zip(results.column_names, results.columns, strict=True))
    columns |= {f"{rank}_label": names.take(results[rank]) for rank in RANKS}
    return pa.table(columns, schema=RESULTS)


def _by_topic(shares: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(shares.T, np.float32)


def _leaders(ids: np.ndarray, shares: np.ndarray, missing: np.ndarray) -> dict[str, pa.Array]:
    """Each row's largest topics and their shares; blank for a row without a topic."""
    left, rows, columns = shares.copy(), np.arange(len(shares)), {}
    for rank in RANKS:
        best = left.argmax(axis=1)
        share = left[rows, best].astype(np.float64)
        blank = missing | (share < 0)  # fewer topics than ranks
        columns[rank] = pa.array(ids[best], pa.int64(), mask=blank)
        columns[f"{rank}_share"] = pa.array(share.round(4), mask=blank)
        left[rows, best] = -1
    return columns
