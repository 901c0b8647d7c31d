"""One pass over coded rows, kept as bounded sums that add."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hdptopics.findings import columns
from hdptopics.findings.examples import Candidates
from hdptopics.findings.sums import UNSURE, Sums, Terms
from hdptopics.findings.trends import UNITS, add_dated

if TYPE_CHECKING:
    from hdptopics.tree import Coding

MOST_GROUPS = 1000  # the smallest of any more are pooled
OTHER_GROUPS = "(other groups)"
RECENT_UPDATES = 100  # earlier ones are pooled


class CodedRows(NamedTuple):
    """A block of rows: their topics, and what else is known of each."""

    coding: "Coding"
    numbers: np.ndarray  #: by which a row's text can be asked for
    dates: np.ndarray | None = None  #: `datetime64`, with NaT where missing
    groups: columns.Column | None = None  #: as the rows spell them
    weights: np.ndarray | None = None
    update: int | np.ndarray = 0  #: the update that brought each

    def weighing(self) -> np.ndarray:
        """The weights, or ones."""
        return np.ones(len(self.numbers)) if self.weights is None else np.asarray(self.weights, np.float64)


@dataclass(frozen=True)
class Summary:
    """Shares and counts by update, date and group, and the numbers of the most typical rows.

    It holds no row's text, and its size does not grow with the corpus. `a + b` summarises the rows of both,
    which must be coded alike: once topics have split or merged, code the rows again.
    Rows without a topic are counted in `unassigned`, and are left out of all else.
    """

    unassigned: int = 0
    weighted: bool = False
    updates: Sums = field(default_factory=lambda: Sums.empty("int64"))
    dates: Sums = field(default_factory=lambda: Sums.empty(UNITS[0]))
    spellings: Sums = field(default_factory=lambda: Sums.empty("object"))
    span: np.ndarray = field(default_factory=lambda: np.empty(0, UNITS[0]))  #: the first and the last day
    candidates: Candidates = field(default_factory=Candidates)

    @classmethod
    def of(cls, rows: CodedRows) -> "Summary":
        coding, weights = rows.coding, rows.weighing()
        terms = Terms(coding, weights)
        block = cls(
            unassigned=int((coding.topic < 0).sum()),
            weighted=bool((weights != 1).any()),
            updates=terms.by(*np.unique(np.broadcast_to(rows.update, len(weights)), return_inverse=True)),
            candidates=Candidates.of(coding, np.asarray(rows.numbers, np.int64)),
        )
        if rows.dates is not None:
            dated = terms.by(*np.unique(np.asarray(rows.dates).astype(UNITS[0]), return_inverse=True))
            dated = dated.take(~np.isnat(dated.keys))
            block = replace(block, dates=dated, span=dated.keys)
        if rows.groups is not None:
            spelled = terms.by(*columns.distinct(rows.groups))
            block = replace(block, spellings=spelled.take(spelled.keys != ""))
        return cls() + block  # which bounds it

    def __add__(self, other: "Summary") -> "Summary":
        days = np.concatenate([self.span, other.span])
        return Summary(
            self.unassigned + other.unassigned,
            self.weighted or other.weighted,
            _pool_old_updates(self.updates + other.updates),
            add_dated(self.dates, other.dates),
            _pool_small_groups(self.spellings + other.spellings),
            np.array([days.min(), days.max()]) if len(days) else days,
            self.candidates.joined(other.candidates),
        )

    @property
    def documents(self) -> int:
        """How many rows have topics."""
        return int(self.updates.documents.sum())

    @property
    def undated(self) -> int:
        """How many of those have no date."""
        return self.documents - int(self.dates.documents.sum())

    @property
    def unsure(self) -> int:
        return int(self.updates.cells[UNSURE].sum())

    @property
    def groups(self) -> Sums:
        """The sums of each group, under its commonest spelling."""
        return _by_name(self.spellings)

    def export(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Numeric arrays and JSON, for `restore`."""
        arrays = {f"candidates.{name}": column for name, column in self.candidates._asdict().items()}
        meta = {"unassigned": self.unassigned, "weighted": self.weighted, "span": _listed(self.span)}
        for name, sums in {"updates": self.updates, "dates": self.dates, "spellings": self.spellings}.items():
            arrays |= {f"{name}.ids": sums.ids, f"{name}.cells": np.ascontiguousarray(sums.cells)}
            meta[name] = [str(sums.keys.dtype), _listed(sums.keys)]
        return arrays, meta

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> "Summary":
        def sums(name: str) -> Sums:
            dtype, keys = meta[name]
            return Sums(np.array(keys, dtype), arrays[f"{name}.ids"], arrays[f"{name}.cells"])

        return cls(
            meta["unassigned"],
            meta["weighted"],
            sums("updates"),
            sums("dates"),
            sums("spellings"),
            np.array(meta["span"], UNITS[0]),
            Candidates(*(arrays[f"candidates.{name}"] for name in Candidates._fields)),
        )


def _listed(keys: np.ndarray) -> list[str]:
    return [str(key) for key in keys]


def _by_name(spellings: Sums) -> Sums:
    return spellings.pooled(columns.group_names(spellings.keys, spellings.documents))


def _pool_small_groups(spellings: Sums) -> Sums:
    if len(spellings.keys) <= MOST_GROUPS:
        return spellings
    groups = _by_name(spellings)
    keys = groups.keys.copy()
    if len(keys) > MOST_GROUPS:
        keys[np.argsort(-groups.documents, kind="stable")[MOST_GROUPS - 1 :]] = OTHER_GROUPS
    return groups.pooled(keys)


def _pool_old_updates(updates: Sums) -> Sums:
    if len(updates.keys) <= RECENT_UPDATES:
        return updates
    return updates.pooled(np.maximum(updates.keys, updates.keys[-RECENT_UPDATES]))
