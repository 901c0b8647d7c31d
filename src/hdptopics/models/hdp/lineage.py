"""Permanent ids. Inference names topics by tags; only those that outlast an update get an id."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hdptopics.errors import InputError
from hdptopics.inference.state import Move, Posterior


class Event(NamedTuple):
    """A lasting change in the set of topics.

    - born: `topic` is new, and has no parents.
    - split: `topic` is new, and was cut from its parent, which lives on.
    - merged: `topic` is the first of its two parents, and took in the second, whose id is retired.
    """

    kind: str
    topic: int
    parents: tuple[int, ...]
    gain: float  #: the evidence in nats; for a merge, the little that keeping both would have gained
    update: int


class Lineage(NamedTuple):
    ids: dict[int, int]  #: of each live tag
    next_id: int
    events: tuple[Event, ...]

    def after(self, moves: Iterable[Move], posterior: Posterior, update: int) -> Lineage:
        """The lineage once these moves have led to this posterior. New ids go to the larger topics first."""
        ids, events = dict(self.ids), []
        origins: dict[int, tuple[int | None, float]] = {}  # each new tag's parent id, and its gain
        for kind, tag, other, gain in moves:
            if kind != "merged":
                origins[tag] = (ids.get(other, origins.get(other, (None, gain))[0]), gain)
            elif other in ids and tag in ids:
                events.append(Event(kind, ids[tag], (ids[tag], ids.pop(other)), gain, update))
            elif other in ids:
                ids[tag] = ids.pop(other)
        next_id, arrivals = self.next_id, []
        for tag in posterior.tags[np.argsort(-posterior.sizes, kind="stable")].tolist():
            if tag not in ids:
                parent, gain = origins.get(tag, (None, 0.0))
                origin = ("born", ()) if parent is None else ("split", (parent,))
                arrivals.append(Event(origin[0], next_id, origin[1], gain, update))
                ids[tag], next_id = next_id, next_id + 1
        # The first topics are where the story starts, not events in it.
        return Lineage(ids, next_id, (*self.events, *arrivals, *events) if self.ids else ())

    def is_whole(self) -> bool:
        """Whether every id so far is live, or was retired once into one that then still lived."""
        held = set(self.ids.values())
        for event in reversed(self.events):
            if event.kind == "merged":
                _, gone = event.parents
                if gone in held or event.topic not in held:
                    return False
                held.add(gone)
        return len(held) == self.next_id and held == set(range(self.next_id))

    def resolve(self, topic: int) -> int:
        """The live id that holds this topic now."""
        if topic not in range(self.next_id):
            raise InputError(f"There is no topic {topic!r}: ids so far run from 0 to {self.next_id - 1}.")
        for event in self.events:
            if event.kind == "merged" and event.parents[1] == topic:
                topic = event.topic
        return int(topic)


NO_TOPICS = Lineage({}, 0, ())
