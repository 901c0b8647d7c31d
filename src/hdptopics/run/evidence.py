"""Stability and effects. Both are kept in the store, for the topic table, effects.csv and the report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from hdptopics.findings.effects import effects as estimate
from hdptopics.readers.part import key
from hdptopics.run import pages, scoring
from hdptopics.run.state import State

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel


def stability(state: State, model: "TopicModel", refits: int | None) -> pd.DataFrame:
    from hdptopics.models.topic_model.stability import REFITS, stability

    found = stability(model, scoring.stored_documents(state, model), REFITS if refits is None else refits)
    state.store.begin("stability", "measure of stability")
    state.put_by_id("stability", found)
    scoring.tabulate(state)
    return pd.DataFrame(state.table)


def effects(
    state: State, by: str, adjust: Sequence[str], cluster: str | None, baseline: str | None
) -> pd.DataFrame:
    data = pd.DataFrame({name: pages.cells(state, name) for name in filter(None, [by, *adjust, cluster])})
    for name in data:
        if key(name) == key(state.record.roles.date or ""):  # as they were read, with their order settled
            data[name] = pages.dates(state)
    table = estimate(
        (scoring.coded_rows(state, part) for part in state.record.parts),
        data,
        by,
        adjust,
        cluster,
        state.labels,
        baseline,
    )
    state.store.begin("effects", f"estimate of effects by {by}")
    state.put_json("effects", table.to_dict("records"))
    return table
