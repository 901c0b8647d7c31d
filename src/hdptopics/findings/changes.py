"""What one batch changed: topics that are new, growing, split, merged or quiet."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hdptopics.findings.lineage import Event, others
from hdptopics.findings.summary import Summary
from hdptopics.findings.tally import BLENDED, SCORED, SQUARES, TOTAL, Tally

KINDS = ("new", "growing", "split", "merged", "quiet")
FALSE_ALARMS = 0.05  # the chance that a batch like the recent past has any topic called growing or quiet
LEAST_RATIO = 1.5  # in a large batch, far smaller changes are significant but are not news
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
    after = dict(
        zip(batch.updates.ids.tolist(), (now[TOTAL] / np.maximum(now[SCORED], 1)).tolist(), strict=True)
    )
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
    """Test each topic's total share as a count of independent lumps, of the size seen in its documents.

    If the rate is unchanged, the batch's part of all the lumps is binomial, with its part of the documents as
    the chance. Unlike a t-test, this holds for a small topic that most documents lack.
    """
    from scipy.special import betainc

    testable = (then[SCORED] > 0) & (then[SQUARES] + now[SQUARES] > 0)
    ids, then, now = ids[testable], then[:, testable], now[:, testable]
    lump = (then[SQUARES] + now[SQUARES]) / (then[TOTAL] + now[TOTAL])
    old, new = then[TOTAL] / lump + 1e-12, now[TOTAL] / lump + 1e-12
    chance = now[SCORED] / (now[SCORED] + then[SCORED])
    before, after = then[TOTAL] / then[SCORED], now[TOTAL] / now[SCORED]
    level = FALSE_ALARMS / (2 * max(len(ids), 1))
    found = {
        "growing": (betainc(new, old + 1, chance) < level) & (after >= LEAST_RATIO * before),
        "quiet": (betainc(old, new + 1, 1 - chance) < level) & (before >= LEAST_RATIO * after),
    }
    return [
        Change(kind, int(ids[column]), [], float(before[column]), float(after[column]))
        for kind, hits in found.items()
        for column in np.flatnonzero(hits)
    ]
