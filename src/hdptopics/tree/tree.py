"""Topics as one level of a tree over the subtopics, with the user's names and decisions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from hdptopics.errors import InputError
from hdptopics.tree import coding, joining
from hdptopics.tree.joining import members, numbered
from hdptopics.tree.lineage import NEW, Event, Lineage, Succession, inherit

MOST_THEMES = 14
FEWEST_TO_GROUP = 20  #: fewer topics than this are easier to read as one list


class Leaves(NamedTuple):
    """The subtopics, as the tree needs them. Arrays are in the order of `ids`, which rise."""

    ids: np.ndarray
    sizes: np.ndarray
    links: csr_array  #: symmetric: how much each two belong together, in proportion to both their sizes
    families: np.ndarray  #: the topics that learning gave them; the tree passes through this level
    heirs: np.ndarray  #: for each id so far, the place in `ids` of the subtopic that stands for it


@dataclass(frozen=True)
class Tree:
    leaves: Leaves
    homes: np.ndarray  #: each leaf's topic
    lineage: Lineage
    names: Mapping[int, str] = field(default_factory=dict)  #: the user's
    shaped: frozenset[int] = frozenset()  #: topics that the user merged, split or taught

    @cached_property
    def ids(self) -> np.ndarray:
        return np.unique(self.homes)

    @property
    def events(self) -> tuple[Event, ...]:
        return self.lineage.events

    @property
    def fixed(self) -> frozenset[int]:
        """The topics that only the user may merge or split."""
        return self.shaped.union(self.names)

    @cached_property
    def members(self) -> csr_array:
        """Topics x leaves."""
        return members(np.searchsorted(self.ids, self.homes))

    @property
    def sizes(self) -> np.ndarray:
        return self.members @ self.leaves.sizes

    @property
    def most_topics(self) -> int:
        return int(self._units.max()) + 1

    def resolve(self, topic: int) -> int:
        """The live id that an id now stands for."""
        return self.lineage.resolve(topic)

    def code(self, placement: coding.Placement, decisions: np.ndarray | None = None) -> coding.Coding:
        """Rows' topics, from a placement of any age. `decisions` has the user's topic for each, or -1."""
        decided = np.full(placement.shares.shape[0], -1)
        if decisions is not None:
            given = decisions >= 0
            decided[given] = np.searchsorted(self.ids, self.lineage.successors()[decisions[given]])
        columns, heirs = np.searchsorted(self.ids, self.homes), self.leaves.heirs
        coded = coding.code(placement, self.ids, columns[heirs], self._centrality[heirs], decided)
        live = np.append(self.leaves.ids[heirs], -1)
        return coded._replace(subtopic=live[coded.subtopic])

    def joins(self) -> list[tuple[int, int, float]]:
        """The order in which the topics would join, up to one: the id kept, the other, and their strength."""
        ids, order = self.ids.tolist(), self._joins(numbered(self.homes), self._aloof)
        return [(ids[kept], ids[gone], strength) for kept, gone, strength in order]

    def themes(self) -> list[np.ndarray]:
        """A level of about 1.2 √topics groups, for browsing. Each lists places in `ids`."""
        n_topics = len(self.ids)
        n_themes = min(MOST_THEMES, round(1.2 * n_topics**0.5)) if n_topics >= FEWEST_TO_GROUP else 1
        groups = joining.cut(self._joins(numbered(self.homes)), n_topics, n_themes)
        return [np.flatnonzero(groups == theme) for theme in range(n_themes)]

    def named(self, topic: int, name: str | None) -> Self:
        topic, name = self.resolve(topic), "" if name is None else str(name).strip()
        others = {other: label for other, label in self.names.items() if other != topic}
        return replace(self, names=others | ({topic: name} if name else {}))

    def merged(self, topics: Iterable[int]) -> Self:
        """The topics as one, under the id of the largest."""
        given = list(topics)
        live = sorted(set(map(self.resolve, given)))
        if len(live) < 2:
            raise InputError(f"Topics {' and '.join(map(str, given))} are already one topic.")
        tree = self._grouped(numbered(np.where(np.isin(self.homes, live), live[0], self.homes)))
        return replace(tree, shaped=tree.shaped | {tree.resolve(live[0])})

    def split(self, topic: int) -> Self:
        """A topic of several leaves as two, the larger of which keeps the id."""
        topic = self.resolve(topic)
        inside = np.flatnonzero(self.homes == topic)
        links, none = self.leaves.links[inside][:, inside].toarray(), np.zeros(len(inside), int)
        order = joining.joins(links, self.leaves.sizes[inside], self.leaves.families[inside], none)
        groups = self.homes.copy()
        groups[inside[joining.cut(order, len(inside), 2) == 1]] = -1
        tree = self._grouped(numbered(groups))
        return replace(tree, shaped=tree.shaped | {topic, self.lineage.next_id})

    def regrouped(self, n_topics: int) -> Self:
        """Exactly this many topics. Fixed ones stay whole, and take in others only where they must."""
        least = max(len(self.names), 1)
        if not least <= n_topics <= self.most_topics:
            kept = ", since each name is kept" if n_topics < len(self.names) else ""
            raise InputError(
                f"These texts can give from {least} to {self.most_topics} topics{kept}, not {n_topics}."
            )
        groups = joining.cut(self._joins(self._units, self._aloof), self.most_topics, n_topics)
        return self._grouped(groups[self._units], frozenset(self.names))

    def renumbered(self) -> Self:
        """With ids from 0, largest topic first, and no past."""
        homes = inherit(np.full(len(self.homes), NEW), numbered(self.homes), self.leaves.sizes, 0)
        ids = dict(zip(self.homes.tolist(), homes.tolist(), strict=True))
        names = {ids[topic]: name for topic, name in self.names.items()}
        return type(self)(
            self.leaves, homes, Lineage(len(self.ids)), names, frozenset(map(ids.__getitem__, self.shaped))
        )

    def followed(self, leaves: Leaves, homes: np.ndarray, lineage: Lineage) -> Self:
        """The tree over other leaves. In a merge, a topic with no name takes the other's."""
        live = lineage.successors().tolist()
        names = {live[topic]: name for topic, name in self.names.items()}
        names |= {topic: name for topic, name in self.names.items() if live[topic] == topic}
        return type(self)(leaves, homes, lineage, names, frozenset(live[topic] for topic in self.shaped))

    def export(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        ids, sizes, links, families, heirs = self.leaves
        arrays = {"ids": ids, "sizes": sizes, "families": families, "heirs": heirs, "homes": self.homes}
        arrays |= {"links.data": links.data, "links.indices": links.indices, "links.indptr": links.indptr}
        next_id, events, update = self.lineage
        names, shaped = list(self.names.items()), sorted(self.shaped)
        return arrays, {
            "next_id": next_id,
            "events": events,
            "update": update,
            "names": names,
            "shaped": shaped,
        }

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> Self:
        ids, parts = arrays["ids"], (arrays[f"links.{part}"] for part in ("data", "indices", "indptr"))
        links = csr_array(tuple(parts), (len(ids), len(ids)))
        links.check_format()
        leaves = Leaves(ids, arrays["sizes"], links, arrays["families"], arrays["heirs"])
        events = (Event(kind, topic, tuple(parents), *rest) for kind, topic, parents, *rest in meta["events"])
        lineage = Lineage(meta["next_id"], tuple(events), meta["update"])
        tree = cls(leaves, arrays["homes"], lineage, dict(meta["names"]), frozenset(meta["shaped"]))
        by_leaf = (leaves.sizes, leaves.families, tree.homes, np.unique(leaves.heirs))
        if any(part.shape != ids.shape for part in by_leaf) or not np.array_equal(
            by_leaf[-1], range(len(ids))
        ):
            raise ValueError("its subtopics do not fit together")
        if set(lineage.successors().tolist()) != set(tree.homes[leaves.heirs].tolist()):
            raise ValueError("its topics do not match its events")
        return tree

    @cached_property
    def _units(self) -> np.ndarray:
        """Each leaf's unit in regrouping: itself, or all of a fixed topic."""
        alone = self.lineage.next_id + np.arange(len(self.homes))
        return numbered(np.where(np.isin(self.homes, list(self.fixed)), self.homes, alone))

    @property
    def _aloof(self) -> np.ndarray:
        """A name is worth more than two merges, so that two named topics are the last to join."""
        return np.isin(self.homes, list(self.fixed)) + 2 * np.isin(self.homes, list(self.names))

    @cached_property
    def _centrality(self) -> np.ndarray:
        """From a half to 1: how much of each leaf's links go to the rest of its topic."""
        links = self.leaves.links.tocoo()
        inner = (self.homes[links.row] == self.homes[links.col]) & (links.row != links.col)
        to_topic = np.bincount(links.row, links.data * inner, len(self.homes))
        return 0.5 + 0.5 * to_topic / (self.leaves.links.sum(axis=1) + 1e-9)

    def _joins(self, units: np.ndarray, aloof: np.ndarray | None = None) -> Iterator[joining.Join]:
        """The joins of some groups of leaves."""
        adder, one_leaf = members(units), np.unique(units, return_index=True)[1]
        links = (adder @ self.leaves.links @ adder.T).toarray()
        ranks = np.zeros(len(one_leaf), int) if aloof is None else aloof[one_leaf]
        return joining.joins(links, adder @ self.leaves.sizes, self.leaves.families[one_leaf], ranks)

    def _grouped(self, groups: np.ndarray, first: frozenset[int] = frozenset()) -> Self:
        sizes, next_id = self.leaves.sizes, self.lineage.next_id
        homes = inherit(self.homes, groups, sizes, next_id, first)
        return self.followed(
            self.leaves, homes, self.lineage.after(Succession.of(self.homes, homes, sizes, next_id))
        )
