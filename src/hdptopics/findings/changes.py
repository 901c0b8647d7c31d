"""What one batch changed: topics that are new, growing, split, merged or quiet."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hdptopics.findings.lineage import Event, others
from hdptopics.findings.shares import mean_shares, surely_larger
from hdptopics.findings.summary import Summary
from hdptopics.findings.tally import BLENDED, Tally

KINDS = ("new", "growing", "split", "merged", "quiet")
GROWING_RATIO = 1.5  # in a large batch, far smaller changes are significant but are not news
QUIET_RATIO = 3
BASELINE_DOCUMENTS = 1000
BASELINE_BATCHES = 4


class Change(NamedTuple):
    """`before` and `after` are mean shares, in the recent past and in the batch, where they are known.

    `others` holds the topic that this one split from, or the one that was merged into it.
    """

    kind: str
    topic: int
    others: list[int]
    before: float | None
    after: float | None

    def sentence(self) -> str:
        """The change in words, to follow the topic's name."""
        if self.kind == "merged":
            return f"took in topic {self.others[0]}"
        origin = [f"split from topic {other}" for other in self.others]
        size = [] if self.after is None else [f"{self.after:.1%} of the new documents"]
        earlier = [] if self.before is None else [f"{self.before:.1%} before"]
        return ", ".join(origin + size + earlier)


def compare(past: Summary, batch: Summary, events: Iterable[Event]) -> list[Change]:
    """The changes that a batch brought, by kind and then by size. `past` must have followed the events."""
    now = batch.updates.sums.sum(axis=1)
    after = dict(zip(batch.updates.ids.tolist(), mean_shares(now).tolist(), strict=True))
    changes: list[Change] = []
    for event in events:
        kind, topic = "new" if event.kind == "born" else event.kind, int(event.topic)
        if kind == "merged":  # a retired topic is no longer news in its own right
            changes = [change for change in changes if change.topic not in others(event)]
        changes.append(Change(kind, topic, others(event), None, after.get(topic)))
    if past.documents and batch.documents:
        then = _baseline(past.updates.over(batch.updates.ids), batch.documents)
        changes += _shifts(batch.updates.ids, then, now)
    return sorted(changes, key=lambda c: (KINDS.index(c.kind), -abs((c.after or 0) - (c.before or 0))))


def _baseline(updates: Tally, batch_size: int) -> np.ndarray:
    """Statistics x topics over the latest updates, so that a lasting change soon stops being announced."""
    enough = max(BASELINE_DOCUMENTS, BASELINE_BATCHES * batch_size)
    count = np.searchsorted(np.cumsum(updates.documents[::-1]), enough) + 1
    sums = updates.sums[:, -count:]
    return (sums * (sums[BLENDED] == 0)).sum(axis=1)  # losing a part to a split is not going quiet


def _shifts(ids: np.ndarray, then: np.ndarray, now: np.ndarray) -> list[Change]:
    before, after = mean_shares(then), mean_shares(now)
    found = {
        "growing": surely_larger(now, then) & (after >= GROWING_RATIO * before),
        "quiet": surely_larger(then, now) & (before >= QUIET_RATIO * after),
    }
    return [
        Change(kind, int(ids[column]), [], float(before[column]), float(after[column]))
        for kind, hits in found.items()
        for column in np.flatnonzero(hits)
    ]
