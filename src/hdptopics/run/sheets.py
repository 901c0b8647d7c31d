"""Tell a user's edits in an export from its own cells, though the run may have changed since."""

import json
import re
import zlib
from collections.abc import Iterator

import numpy as np

from hdptopics.readers.part import key
from hdptopics.run.store import Store

_WHOLE = re.compile(r"(\d{1,15})(\.0*)?")  # pandas writes ids as 3.0 in a column that has blanks


def whole(cell: str) -> int:
    """The number in a cell, or -1."""
    found = _WHOLE.fullmatch(cell)
    return int(found[1]) if found else -1


def edits(store: Store, rows: list[int], ids: list[str], names: list[str]) -> Iterator[tuple[int, int | str]]:
    """Each changed `topic` or `topic_label` cell, against the past export that the sheet is most like."""
    given, labels = np.array(list(map(whole, ids)), int), np.array(list(map(key, names)), object)
    candidates = ((n, *export) for n, export in enumerate(_exports(store, np.array(rows, int) - 1)))
    _, topics, called, known = max(
        candidates, key=lambda c: ((c[1] == given).sum() + (c[2] == labels).sum(), c[0])
    )
    for n, row in enumerate(rows):
        if ids[n] and (given[n] < 0 or given[n] != topics[n]):
            yield row, ids[n] if given[n] < 0 else int(given[n])
        if names[n] and labels[n] != called[n]:
            yield row, known.get(labels[n], names[n])


def _exports(store: Store, places: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, dict[str, int]]]:
    """For each step, oldest first: the topics of these rows, their labels, and each unique label's id."""
    topics = np.full(len(places), -1)
    for stored, column in store.shown():
        if column is not None:
            every = np.frombuffer(zlib.decompress(column), np.int32)
            topics = np.append(every, -1)[np.minimum(places, len(every))]
        labels = {topic: key(label) for topic, label in json.loads(stored)}
        called = np.array([labels.get(topic, "") for topic in range(max(labels) + 2)], object)
        unique = {label: topic for topic, label in labels.items() if (called == label).sum() == 1}
        yield topics, called[topics], unique
