"""Find the news in an update, and keep it with that of earlier updates."""

import math
from datetime import date
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.blocks.documents import Documents
from hdptopics.findings import Change, CodedRows, Findings, Summary, changes
from hdptopics.run import scoring, views
from hdptopics.run.record import Part
from hdptopics.run.results import Alert
from hdptopics.run.state import State

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel

MOST_PARTS = 25  # of one update, to draw a baseline from, so that a large fit is not read again each day


def announce(
    state: State, model: "TopicModel", earlier: list[Part], batch: Summary, known_events: int, source: str
) -> tuple[list[Alert], list[Alert]]:
    """The update's news, and the model's refinements of itself."""
    past, events = state.json("alerts", []), model.tree_.events
    announced = [Change(**{name: old[name] for name in Change._fields}) for old in past]
    news = changes.compare(_baseline(state, model, earlier), batch, events, announced)
    quoted = views.texts(state, batch.candidates.row if news else [])
    found = Findings(state.topics, batch, read=lambda rows: [quoted[row] for row in rows])
    day = str(batch.span[-1] if len(batch.span) else date.today())
    origin = {"update": model.n_updates_, "date": day, "source": source}
    kept = [
        stored(change) | origin | {"examples": views.examples(found, change.topic) if change.examples else []}
        for change in news
    ]
    state.put_json("alerts", kept + past)
    refined = [stored(refinement) | origin for refinement in changes.refinements(events[known_events:])]
    return views.described(state, kept), views.described(state, refined)


def stored(change: Any) -> dict[str, Any]:
    return change._asdict() | {"description": change.sentence()}


def _baseline(state: State, model: "TopicModel", earlier: list[Part]) -> Summary:
    """Some recent rows as today's model sees them, so that a change in the model is not taken for news."""
    updates = [list(parts) for _, parts in groupby(earlier, lambda part: part.update)]
    spread = [parts[:: math.ceil(len(parts) / MOST_PARTS)] for parts in updates]
    among = np.concatenate([np.arange(part.first, part.span.stop) for parts in spread for part in parts])
    places = among[changes.baseline([sum(part.rows for part in parts) for parts in spread])]
    documents = Documents.joined(list(scoring.stored_documents(state, model, places)))
    arrivals = np.concatenate([np.full(len(own), part.update) for part, own in state.by_part(places)])
    coding = model.tree_.code(model.place(documents))
    return Summary.of(CodedRows(coding, places + 1, weights=documents.weights, update=arrivals))
