"""Change a run's topics by hand: merge, split, regroup, add a codebook, correct rows, or place them again."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from hdptopics.blocks.documents import Documents
from hdptopics.errors import InputError
from hdptopics.run import scoring
from hdptopics.run.results import Records, Step
from hdptopics.run.state import State

if TYPE_CHECKING:
    from pandas import DataFrame

    from hdptopics.models.topic_model import TopicModel

SPLIT_ROWS = 10_000  # the latest of a topic, which may all have left the model's window


def merge(state: State, model: "TopicModel", topics: Sequence[int]) -> Step:
    if len(topics) < 2:
        raise InputError("A merge needs two topics or more.")
    action = f"merge of {state.called(topics)}"
    return _step(state, model, "merge", action, [model.merge(*topics)])


def regroup(state: State, model: "TopicModel", n_topics: int) -> Step:
    model.regroup(n_topics)
    return _step(state, model, "regroup", f"regrouping into {n_topics} topics", None)


def split(state: State, model: "TopicModel", topic: int) -> Step:
    live = model.resolve(topic)
    places = np.flatnonzero(state.column("topic") == live)[-SPLIT_ROWS:]
    new = model.split(live, rows=scoring.stored_documents(state, model, places) if len(places) else None)
    return _step(state, model, "split", f"split of {state.called([live])}", [live, new])


def add_codebook(state: State, model: "TopicModel", codebook: "DataFrame") -> Step:
    model.add_codebook(codebook, rows=scoring.stored_documents(state, model))
    return _step(state, model, "codebook", "addition of a codebook", None, place=True)


def rescore(state: State, model: "TopicModel") -> Step:
    return _step(state, model, "rescore", "rescoring", [], place=True)


def correct(
    state: State, model: Callable[[], "TopicModel"], given: Mapping[int, int | str], *, follow: bool
) -> Step:
    """Give rows, by number, their topics for good. Only the model can make a topic for a new name."""
    if not given and not (follow and state.record.pending):
        return Step("correction of no rows", [])
    existing = {row: topic for row, topic in given.items() if isinstance(topic, int)}
    return _teach(state, model(), given) if follow or existing != given else _move(state, existing)


def _move(state: State, topics: dict[int, int]) -> Step:
    action = f"move of {_rows(len(topics))} to {state.called(topics.values())}"
    state.store.begin("move", action)
    state.put_by_id("decisions", state.by_id("decisions") | topics)
    state.record.pending = sorted({*state.record.pending, *topics})
    _finish(state)
    return Step(action, _lines(state, topics.values()), len(topics))


def _teach(state: State, model: "TopicModel", given: Mapping[int, int | str]) -> Step:
    decisions, before = state.by_id("decisions"), state.column("topic")
    topics = {row: decisions[row] for row in state.record.pending} | dict(given)
    numbers = sorted(topics)
    places = np.array(numbers) - 1
    documents = Documents.joined(list(scoring.stored_documents(state, model, places)))
    everything = scoring.stored_documents(state, model)
    ids = model.correct(documents, [topics[row] for row in numbers], rows=everything).tolist()
    action = f"correction of {_rows(len(numbers))} to {state.called(topics.values())}"
    state.store.begin("correct", action)
    state.put_by_id("decisions", decisions | dict(zip(numbers, ids, strict=True)))
    state.record.pending = []
    moved = _settle(state, model, before, place=True)
    return Step(action, _lines(state, ids), len(numbers), int(moved.sum() - moved[places].sum()))


def _step(
    state: State,
    model: "TopicModel",
    kind: str,
    action: str,
    touched: list[int] | None,
    *,
    place: bool = False,
) -> Step:
    state.store.begin(kind, action)
    moved = _settle(state, model, state.column("topic"), place=place)
    return Step(action, state.table if touched is None else _lines(state, touched), moved=int(moved.sum()))


def _settle(state: State, model: "TopicModel", before: np.ndarray, *, place: bool) -> np.ndarray:
    """Store the model and code every row, placing it again if the subtopics have changed. Say which moved."""
    place = place or not np.array_equal(model.tree_.leaves.ids, state.tree.leaves.ids)
    scoring.keep_model(state, model)
    if place:
        scoring.place_again(state, model)
    _finish(state)
    return before != state.column("topic")


def _finish(state: State) -> None:
    """One edit by hand is often followed by another, so each part's results are remembered."""
    scoring.finish(state, scoring.code(state, state.record.parts, remember=True))


def _lines(state: State, topics: Iterable[int]) -> Records:
    wanted = set(topics)
    return [row for row in state.table if row["id"] in wanted]


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"
