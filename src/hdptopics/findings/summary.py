"""One pass over scored documents, kept as bounded sums that add."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from scipy import sparse

from hdptopics.findings.cooccurrence import Sample, codes, coherence
from hdptopics.findings.examples import FEWEST_WORDS, Example, best, excerpt, promising, reassigned
from hdptopics.findings.lineage import Event, others
from hdptopics.findings.shares import Shares
from hdptopics.findings.tally import LED, Tally
from hdptopics.findings.trends import UNITS, Trend, add_dated, trend

MOST_GROUPS = 1000  # the smallest of any more are pooled
OTHER_GROUPS = "(other groups)"
RECENT_UPDATES = 100  # earlier ones are pooled
TALLIES = ("updates", "dates", "groups")

Column = Sequence[Any] | np.ndarray


@dataclass
class Summary:
    """Examples, co-occurrence, and shares by date, group and update, keyed by topic id.

    Its size does not grow with the corpus, and `a + b` summarises a's documents followed by b's.
    Documents without a topic are counted in `unassigned` and are left out of all else.
    """

    unassigned: int = 0
    updates: Tally = field(default_factory=lambda: Tally.empty("int64"))
    dates: Tally = field(default_factory=lambda: Tally.empty(UNITS[0]))
    groups: Tally = field(default_factory=lambda: Tally.empty("object"))
    span: np.ndarray = field(default_factory=lambda: np.empty(0, UNITS[0]))
    sample: Sample = field(default_factory=Sample.empty)
    kept: dict[int, list[Example]] = field(default_factory=dict)

    @property
    def documents(self) -> int:
        """How many documents have topics."""
        return int(self.updates.documents.sum())

    @property
    def undated(self) -> int:
        """How many of those have no date."""
        return self.documents - int(self.dates.documents.sum())

    def add(
        self,
        ids: Column,
        shares: np.ndarray,
        counts: sparse.csr_array,
        words: Column,
        *,
        texts: Column | None = None,
        names: Column | None = None,
        dates: Column | None = None,
        groups: Column | None = None,
        update: int | np.ndarray = 0,
    ) -> None:
        """Take in a block: rows x `ids` shares, rows x `words` counts, and one value a row in the rest."""
        counts = sparse.csr_array(counts) > 0
        lengths = np.diff(counts.indptr)
        rows = np.flatnonzero(lengths)
        ids, shares = np.asarray(ids, np.int64), np.asarray(shares)[rows].astype(np.float64)
        block = Summary(unassigned=len(lengths) - len(rows), sample=Sample.of(counts[rows], words))
        block.updates = Tally.of(np.broadcast_to(update, len(lengths))[rows], ids, shares)
        if dates is not None:
            days = np.asarray(dates).astype(UNITS[0])[rows]
            known = ~np.isnat(days)
            block.dates = Tally.of(days[known], ids, shares[known])
            block.span = block.dates.keys
        if groups is not None:
            keys = np.array([_group_name(group) for group in groups], object)[rows]
            block.groups = Tally.of(keys[keys != ""], ids, shares[keys != ""])
        for topic, column in zip(ids.tolist(), shares.T, strict=True):
            found = promising(column, lengths[rows], self.kept.get(topic, []))
            block.kept[topic] = [
                Example(
                    row + 1 if names is None else str(names[row]),
                    share,
                    "" if texts is None else excerpt(texts[row]),
                    int(lengths[row]),
                )
                for row, share in zip(rows[found].tolist(), column[found].tolist(), strict=True)
            ]
        vars(self).update(vars(self + block))

    def __add__(self, other: "Summary") -> "Summary":
        kept, before = dict(self.kept), self.documents + self.unassigned
        for topic, found in other.kept.items():
            if found:
                later = [e._replace(name=e.name + before) if isinstance(e.name, int) else e for e in found]
                kept[topic] = best(kept.get(topic, []) + later)
        days = np.concatenate([self.span, other.span])
        return Summary(
            self.unassigned + other.unassigned,
            _pool_old_updates(self.updates + other.updates),
            add_dated(self.dates, other.dates),
            _pool_small_groups(self.groups + other.groups),
            np.array([days.min(), days.max()]) if len(days) else days,
            self.sample + other.sample,
            kept,
        )

    def follow(
        self, events: Iterable[Event], ids: Column, transform: Callable[[list[str]], np.ndarray]
    ) -> None:
        """Bring the past in line with new merges and splits. `transform` scores texts under today's `ids`."""
        unsettled, involved = [], set()
        for event in events:
            for other in others(event):
                for name in TALLIES:
                    tally = getattr(self, name)
                    changed = (
                        tally.split(other) if event.kind == "split" else tally.merged(event.topic, other)
                    )
                    setattr(self, name, changed)
                unsettled += [example for example in self.kept.pop(other, []) if example.text]
                involved |= {event.topic, other}
        if unsettled:
            heirs = np.isin(ids, list(involved))
            shares = transform([example.text for example in unsettled])[:, heirs]
            for topic, found in reassigned(unsettled, shares, np.asarray(ids)[heirs].tolist()).items():
                self.kept[topic] = best(self.kept.get(topic, []) + found)

    def examples(self, topic: int, n: int = 3) -> list[Example]:
        """A topic's best documents. Texts of a word or two are given only when it has no others."""
        found = self.kept.get(topic, [])
        return ([example for example in found if example.length >= FEWEST_WORDS] or found)[:n]

    def led(self, ids: Iterable[int]) -> dict[int, int]:
        """In how many documents each topic had the largest share when they were scored."""
        counts = dict(zip(self.updates.ids.tolist(), self.updates.sums[LED].sum(axis=0), strict=True))
        return {topic: int(counts.get(topic, 0)) for topic in ids}

    def coherence(self, words: Mapping[int, Sequence[str]]) -> dict[int, float]:
        """The NPMI of each topic's words."""
        scores = coherence(self.sample.matrix(), [codes(top) for top in words.values()])
        return dict(zip(words, scores.tolist(), strict=True))

    def trend(self, period: str | None = None) -> Trend | None:
        """Shares over time, if any document has a date. By default the period follows from the span."""
        return trend(self.dates, self.span, period) if len(self.span) else None

    def by_group(self) -> Shares | None:
        """Shares in each group, if any document has one."""
        return Shares.of(self.groups, self.groups.keys.tolist()) if len(self.groups.keys) else None

    def export(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Numeric arrays and JSON, for `restore`. They include the text of the examples."""
        parts = {name: getattr(self, name) for name in (*TALLIES, "sample")}
        arrays = {f"{name}.{key}": array for name, part in parts.items() for key, array in vars(part).items()}
        meta = {
            "unassigned": self.unassigned,
            "dates": arrays.pop("dates.keys").astype(str).tolist(),
            "groups": arrays.pop("groups.keys").tolist(),
            "span": self.span.astype(str).tolist(),
            "examples": {str(topic): [list(e) for e in found] for topic, found in self.kept.items()},
        }
        return {name: np.ascontiguousarray(array) for name, array in arrays.items()}, meta

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> "Summary":
        dates = np.array(meta["dates"], "datetime64" if meta["dates"] else UNITS[0])
        stored = {**arrays, "dates.keys": dates, "groups.keys": np.array(meta["groups"], object)}
        kinds = dict.fromkeys(TALLIES, Tally) | {"sample": Sample}
        parts: dict[str, Any] = {
            name: kind(*(stored[f"{name}.{part.name}"] for part in fields(kind)))
            for name, kind in kinds.items()
        }
        kept = {int(topic): [Example(*e) for e in found] for topic, found in meta["examples"].items()}
        return cls(meta["unassigned"], span=np.array(meta["span"], UNITS[0]), kept=kept, **parts)


def _group_name(value: object) -> str:
    """Missing values, however they are spelled in Python, have the empty name."""
    text = str(value).strip()
    return "" if not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT") else text


def _pool_small_groups(groups: Tally) -> Tally:
    if len(groups.keys) <= MOST_GROUPS:
        return groups
    keys = groups.keys.copy()
    keys[np.argsort(-groups.documents, kind="stable")[MOST_GROUPS - 1 :]] = OTHER_GROUPS
    return groups.pooled(keys)


def _pool_old_updates(updates: Tally) -> Tally:
    if len(updates.keys) <= RECENT_UPDATES:
        return updates
    return updates.pooled(np.maximum(updates.keys, updates.keys[-RECENT_UPDATES]))
