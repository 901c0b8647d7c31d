"""Name a topic, or take a step back. Neither needs the model."""

from hdptopics.errors import InputError
from hdptopics.run import search, sheets
from hdptopics.run.record import Record
from hdptopics.run.results import Step, Undone
from hdptopics.run.state import State


def label(state: State, topic: int, name: str | None) -> Step:
    topic, names = state.outline.resolve(topic), state.by_id("names")
    name = " ".join(str(name or "").encode(errors="replace").decode().split())
    action = f"label of topic {topic} as {state.called([name])}" if name else f"unlabelling of topic {topic}"
    state.store.begin("label", action)
    names.pop(topic, None)
    state.put_by_id("names", names | ({topic: name} if name else {}))
    labels = state.topics.labels
    state.put_json("table", [row | {"label": labels[row["id"]]} for row in state.table])
    sheets.remember(state, recoded=False)
    return Step(action, [row for row in state.table if row["id"] == topic])


def undo(state: State, step: int | None) -> Undone:
    history, parts = state.store.history(), state.record.parts
    last = next((entry for entry in reversed(history) if entry.undoable), None)
    if last is None:
        more = any(entry.kind not in ("fit", "undo") and not entry.undone for entry in history)
        limit = ": only the last steps are kept" if more else ""
        raise InputError(f"There is nothing to undo in {state.root.name}{limit}.")
    if step not in (None, last.step):
        raise InputError(f"The run has changed since: its last step is now the {last.action}.")
    for part in parts:
        if state.store.came_with(part.item("rows")) == last.step:
            state.store.unindex(search.entries(state.rows(part), part.first))
    state.store.take_back(last)
    state.record = Record.restore(state.json("record"))
    sheets.remember(state)
    return Undone(last.action, state.record.rows)
