"""Tell a user's edits in an export from its own cells, though the run may have changed since.

The store keeps how each step changed the rows' topics and the labels, so any past export can be replayed.
"""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hdptopics.readers.part import key
from hdptopics.run.record import dumped
from hdptopics.run.state import State

_WHOLE = re.compile(r"(\d{1,15})(\.0*)?")  # pandas writes ids as 3.0 in a column that has blanks


class _Export(NamedTuple):
    topics: np.ndarray  # of the sheet's rows
    labels: dict[int, str]  # folded


def whole(cell: str) -> int:
    """The number in a cell, or -1."""
    found = _WHOLE.fullmatch(cell)
    return int(found[1]) if found else -1


def remember(state: State, *, recoded: bool = True) -> None:
    """Note what exports say from now on. Unless rows were `recoded`, only labels can have changed."""
    store, labels, moves = state.store, state.labels, np.empty((2, 0), np.int32)
    renamed = labels.items() - state.by_id("shown labels").items()
    store.put("shown labels", dumped(list(labels.items())), undoable=False)
    if recoded:
        topics = state.column("topic")
        earlier = np.frombuffer(
            store.get("shown topics") if "shown topics" in store.stamps else b"", np.int32
        )
        common = min(len(topics), len(earlier))
        places = np.r_[np.flatnonzero(topics[:common] != earlier[:common]), common : len(topics)]
        moves = np.array([np.diff(places, prepend=0), topics[places]], np.int32)  # gaps compress far better
        store.put("shown topics", topics.tobytes(), undoable=False)
    store.show(dumped(sorted(renamed)), zlib.compress(moves.tobytes(), 1))


def edits(state: State, rows: list[int], ids: list[str], names: list[str]) -> Iterator[tuple[int, int | str]]:
    """Each changed `topic` or `topic_label` cell, against the past export that the sheet is most like."""
    given, folded = np.array(list(map(whole, ids)), int), list(map(key, names))
    codes = {name: code for code, name in enumerate(dict.fromkeys(folded))}
    called = np.array([codes[name] for name in folded], int)

    def likeness(numbered: tuple[int, _Export]) -> tuple[int, int]:
        age, (topics, labels) = numbered
        of_topic = np.array([codes.get(labels.get(topic, ""), -1) for topic in range(-1, max(labels) + 1)])
        return int((topics == given).sum() + (of_topic[topics + 1] == called).sum()), age

    _, (topics, labels) = max(enumerate(_exports(state, np.array(rows, int) - 1)), key=likeness)
    counts = Counter(labels.values())
    known = {label: topic for topic, label in labels.items() if counts[label] == 1}
    for n, row in enumerate(rows):
        if ids[n] and (given[n] < 0 or given[n] != topics[n]):
            yield row, ids[n] if given[n] < 0 else int(given[n])
        if names[n] and folded[n] != labels.get(topics[n]):
            yield row, known.get(folded[n], names[n])


def _exports(state: State, places: np.ndarray) -> Iterator[_Export]:
    """After each step, oldest first."""
    every, labels = np.full(state.record.rows, -1), dict[int, str]()
    for renamed, moves in state.store.shown():
        gaps, topics = np.frombuffer(zlib.decompress(moves), np.int32).reshape(2, -1)
        moved = np.cumsum(gaps)
        still = moved < len(every)  # rows may have been taken back since
        every[moved[still]] = topics[still]
        labels = labels | {topic: key(label) for topic, label in json.loads(renamed)}
        yield _Export(every[places], labels)
