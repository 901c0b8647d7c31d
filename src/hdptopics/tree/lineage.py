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

    ids: np.ndarray  #: of each group
    parents: dict[int, int]  #: for each new id, the old one that it took most from, or `NEW`
    heirs: dict[int, int]  #: for each retired id, the one that took most of it


def inherit(
    old: np.ndarray, groups: np.ndarray, weights: np.ndarray, next_id: int, first: Collection[int] = ()
) -> Succession:
    """Ids for groups numbered from 0, given each item's `old` id. The ids in `first` choose first."""
    n_groups = groups.max() + 1
    pairs, inverse = np.unique((old + 1) * n_groups + groups, return_inverse=True)
    shared = np.bincount(inverse, weights)
    before, after = pairs // n_groups - 1, pairs % n_groups
    order = np.lexsort((-shared, ~np.isin(before, list(first))))
    ids, went, came = np.full(n_groups, NEW), dict[int, int](), dict[int, int]()
    taken = {NEW}
    for one, group in zip(before[order].tolist(), after[order].tolist(), strict=True):
        went.setdefault(one, group)
        if one != NEW:
            came.setdefault(group, one)
        if one not in taken and ids[group] == NEW:
            ids[group] = one
            taken.add(one)
    largest_first = np.argsort(-np.bincount(groups, weights), kind="stable")
    fresh = largest_first[ids[largest_first] == NEW]
    ids[fresh] = next_id + np.arange(len(fresh))
    parents = {int(ids[group]): came.get(group, NEW) for group in fresh.tolist()}
    return Succession(ids, parents, {one: int(ids[group]) for one, group in went.items() if one not in taken})


class Lineage(NamedTuple):
    next_id: int = 0
    events: tuple[Event, ...] = ()
    update: int = 0  #: how many there have been

    def after(self, succession: Succession, gains: Mapping[int, float] | None = None) -> "Lineage":
        """The lineage with these changes. The first topics are where the story starts, not events in it."""
        events = [
            Event("born", topic, (), (gains or {}).get(topic, 0.0), self.update)
            if parent == NEW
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
