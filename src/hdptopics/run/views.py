"""What is said of a run as a whole, put together from the store with no model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.findings import Findings, Procedure
from hdptopics.run.record import Style
from hdptopics.run.results import Alert, Example, Records
from hdptopics.run.state import State

if TYPE_CHECKING:
    from hdptopics.report import Context


def findings(state: State, *, quoting: bool = True) -> Findings:
    """When `quoting`, the texts of the examples are fetched now, so that they outlast the transaction."""
    record, summary = state.record, state.summary
    sources = [Path(name).name for name in record.sources.values()]
    procedure = replace(
        Procedure.restore(state.json("procedure")), sources=sources, weight=record.roles.weight
    )
    found = Findings(
        state.topics,
        summary,
        coherence=state.by_id("coherence"),
        procedure=procedure,
        events=_objects(state.outline.events),
        stability=state.by_id("stability"),
    )
    if not quoting:
        return found
    quoted = state.kept("examples", ["summary", "record"], lambda: texts(state, summary.candidates.row))
    return replace(found, read=lambda rows: [quoted[row] for row in rows])


def texts(state: State, numbers: Sequence[int] | np.ndarray) -> dict[int, tuple[str, str]]:
    """The name and the text of each of these rows."""
    found: dict[int, tuple[str, str]] = {}
    for part, places in state.by_part(np.array(sorted(set(numbers)), int) - 1):
        rows, own = state.rows(part)[places], (places + part.first + 1).tolist()
        found.update(zip(own, zip(rows.names(own), rows.texts(), strict=True), strict=True))
    return found


def context(state: State, style: Style) -> "Context":
    from hdptopics.report import Context

    return Context(
        title=style.title,
        text=style.with_text,
        notes=state.record.notes,
        credit=state.record.credit,
        history=_objects(state.outline.rounds),
        joins=state.outline.joins,
        alerts=alerts(state),
        update=state.outline.update,
        effects=effects(state),
    )


def _objects(records: Records) -> list[Any]:
    """Stand-ins for the model's own named tuples, whose modules are slow to import."""
    return [SimpleNamespace(**fields) for fields in records]


def effects(state: State) -> list[dict[str, Any]]:
    labels = state.labels
    return [row | {"label": labels[row["topic"]]} for row in state.json("effects", [])]


def alerts(state: State) -> list[Alert]:
    return described(state, state.json("alerts", []))


def described(state: State, stored: Iterable[dict[str, Any]]) -> list[Alert]:
    """Alerts under today's ids and labels."""
    topics, live = {topic["id"]: topic for topic in state.table}, state.outline.successors
    found = []
    for fields in stored:
        topic, examples = topics[live[fields["topic"]]], [Example(**e) for e in fields.get("examples", [])]
        today = {"topic": topic["id"], "label": topic["label"], "words": topic["words"], "examples": examples}
        found.append(Alert(**fields | today))
    return found


def with_examples(state: State, ids: Iterable[int]) -> Records:
    found, table = findings(state), {topic["id"]: topic for topic in state.table}
    return [table[topic] | {"examples": examples(found, topic)} for topic in map(state.outline.resolve, ids)]


def examples(found: Findings, topic: int) -> Records:
    return [vars(Example(e.name, e.share, e.text, e.row)) for e in found.examples(topic)]
