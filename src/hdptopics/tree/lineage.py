"""Permanent ids: when things are grouped anew, each group inherits the id of what it mostly holds."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from hdptopics.errors import InputError

NEW = -1  #: in place of an id, for what had none


class Event(NamedTuple):
    """A lasting change in the set of topics.

    - born: `topic` is a subject that earlier documents did not have. It has no parents.
    - split: `topic` is new, and was cut from its parent, which lives on.
    - merged: `topic` is the first of its two parents, and took in the second, whose id is retired.
    """

    kind: str
    topic: int
    parents: tuple[int, ...]
    gain: float  #: the evidence, in nats
    update: int


class Succession(NamedTuple):
    """What became of some ids."""

    parents: dict[int, int]  #: for each new id, the old one that it took most from, or `NEW`
    heirs: dict[int, int]  #: for each retired id, the one that took most of it

    @classmethod
    def of(cls, old: np.ndarray, new: np.ndarray, weights: np.ndarray, next_id: int) -> Succession:
        """From each item's id before and after."""
        live, parents, heirs = set(np.unique(new).tolist()), dict[int, int](), dict[int, int]()
        for before, after in _overlaps(old, new, weights):
            if after >= next_id and parents.get(after, NEW) == NEW:
                parents[after] = before
            if before != NEW and before not in live:
                heirs.setdefault(before, after)
        return cls(dict(sorted(parents.items())), heirs)


def inherit(
    old: np.ndarray, groups: np.ndarray, weights: np.ndarray, next_id: int, first: Collection[int] = ()
) -> np.ndarray:
    """Each item's id, given its `old` one and its group, numbered from 0. The ids in `first` choose first."""
    ids, taken = np.full(groups.max() + 1, NEW), {NEW}
    for before, group in sorted(_overlaps(old, groups, weights), key=lambda pair: pair[0] not in first):
        if before not in taken and ids[group] == NEW:
            ids[group] = before
            taken.add(before)
    largest_first = np.argsort(-np.bincount(groups, weights), kind="stable")
    fresh = largest_first[ids[largest_first] == NEW]
    ids[fresh] = next_id + np.arange(len(fresh))
    return ids[groups]


def _overlaps(old: np.ndarray, new: np.ndarray, weights: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of an old and a new label that items have, the weightiest first."""
    n_labels = new.max() + 1
    pairs, inverse = np.unique((old + 1) * n_labels + new, return_inverse=True)
    pairs = pairs[np.argsort(-np.bincount(inverse, weights), kind="stable")]
    return list(zip((pairs // n_labels - 1).tolist(), (pairs % n_labels).tolist(), strict=True))


class Lineage(NamedTuple):
    next_id: int = 0
    events: tuple[Event, ...] = ()
    update: int = 0  #: how many there have been

    def after(self, succession: Succession, gains: Mapping[int, float] | None = None) -> Lineage:
        """The lineage with these changes. Topics with `gains` are born, wherever their first rows had been.

        The first topics are where the story starts, not events in it.
        """
        gains = gains or {}
        events = [
            Event("born", topic, (), gains.get(topic, 0.0), self.update)
            if parent == NEW or topic in gains
            else Event("split", topic, (parent,), 0.0, self.update)
            for topic, parent in succession.parents.items()
        ]
        events += [
            Event("merged", heir, (heir, gone), 0.0, self.update) for gone, heir in succession.heirs.items()
        ]
        next_id = self.next_id + len(succession.parents)
        return self._replace(next_id=next_id, events=(*self.events, *events) if self.next_id else ())

    def successors(self) -> np.ndarray:
        """For each id so far, the live id that stands for it."""
        live = np.arange(self.next_id)
        for event in reversed(self.events):
            if event.kind == "merged":
                live[event.parents[1]] = live[event.topic]
        return live

    def resolve(self, topic: int) -> int:
        if topic not in range(self.next_id):
            raise InputError(f"There is no topic {topic!r}: ids so far run from 0 to {self.next_id - 1}.")
        return int(self.successors()[int(topic)])
