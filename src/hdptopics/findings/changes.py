"""What a batch says of the world (new, growing and quiet topics), and what the model did to itself."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hdptopics.findings.shares import evidence, lump, mean_shares, ratio, weight
from hdptopics.findings.summary import Summary
from hdptopics.findings.sums import LED, TOTAL, Sums

if TYPE_CHECKING:
    from hdptopics.tree import Event

BASELINE_ROWS = 4000
BASELINE_UPDATES = 14  # so that a daily feed's weekly rhythm is in it
FALSE_ALARMS = 0.03  # bounds the chance that a batch like the earlier ones has any rise, or any fall
GROWING_RATIO = 1.5  # in a large batch, far smaller changes are significant but are not news
QUIET_RATIO = 3
FEWEST_DOCUMENTS = 3


class Change(NamedTuple):
    """An alert: a topic that is "new", "growing" or "quiet"."""

    kind: str
    topic: int
    update: int
    documents: int  #: the rows of the batch that the topic leads
    before: float  #: its mean share in the earlier rows
    after: float  #: and in the batch
    score: float  #: the log-likelihood ratio of a change, which rises with both its size and its surprise
    examples: list[int]  #: the numbers of its most typical rows in the batch, best first

    def sentence(self) -> str:
        """The change in words, to follow the topic's name."""
        count = f"{self.documents:,} document{'' if self.documents == 1 else 's'}"
        earlier = "" if self.kind == "new" else f", {self.before:.1%} before"
        return f"{count}, {self.after:.1%} of the new ones{earlier}"


class Refinement(NamedTuple):
    """`topic` was "split" from the `others`, or they were "merged" into it."""

    kind: str
    topic: int
    others: list[int]

    def sentence(self) -> str:
        return (
            f"{'took in' if self.kind == 'merged' else 'split from'} topic {', '.join(map(str, self.others))}"
        )


def refinements(events: Iterable["Event"]) -> list[Refinement]:
    return [
        Refinement(event.kind, event.topic, [parent for parent in event.parents if parent != event.topic])
        for event in events
        if event.kind != "born"
    ]


def baseline(sizes: Sequence[int] | np.ndarray) -> np.ndarray:
    """Which earlier rows to compare a batch with, counted from 0, given how many each update brought.

    They are from the latest updates, in parts as equal as can be, and evenly spread within each, since a
    file may be sorted by subject.
    """
    sizes = np.asarray(sizes, np.int64)
    count = max(BASELINE_UPDATES, int(np.searchsorted(np.cumsum(sizes[::-1]), BASELINE_ROWS)) + 1)
    starts, sizes = (np.cumsum(sizes) - sizes)[-count:], sizes[-count:]
    rows, room = [np.empty(0, np.int64)], BASELINE_ROWS
    for done, update in enumerate(np.argsort(sizes)):
        taken = min(sizes[update], room // (len(sizes) - done))
        rows.append(starts[update] + np.arange(taken) * sizes[update] // max(taken, 1))
        room -= taken
    return np.sort(np.concatenate(rows))


def compare(
    earlier: Summary, batch: Summary, events: Sequence["Event"], announced: Iterable[Change] = ()
) -> list[Change]:
    """The news in one update's batch, greatest first.

    `earlier` has the `baseline` rows, placed and coded by the same model as the batch. `events` are all of
    the tree's, and `announced` holds the changes of earlier updates.
    """
    if not (batch.documents and earlier.documents):
        return []
    ids, update = batch.updates.ids, int(batch.updates.keys[-1])
    past, now = earlier.updates.over(ids), batch.updates.overall
    before, after = mean_shares(past.overall), mean_shares(now)
    scores = evidence(now, past.overall) / _clumping(past)
    sure = scores > np.log(len(ids) / FALSE_ALARMS)
    risen = (after >= GROWING_RATIO * before) & (now[LED] >= FEWEST_DOCUMENTS)
    born = np.isin(ids, [event.topic for event in events if (event.kind, event.update) == ("born", update)])
    found = {
        "new": born & risen & (scores > -np.log(FALSE_ALARMS)),  # the model has tested it already
        "growing": ~born & risen & sure,
        "quiet": (_usual_shares(past) > QUIET_RATIO * after) & (before > after) & sure,
    }
    changes = [
        Change(
            kind,
            int(ids[column]),
            update,
            int(now[LED, column]),
            float(before[column]),
            float(after[column]),
            float(scores[column]),
            [] if kind == "quiet" else batch.candidates.rows(ids[column]),
        )
        for kind, hits in found.items()
        for column in np.flatnonzero(hits)
    ]
    recent = [change for change in announced if change.update >= past.keys[0]]
    fresh = [change for change in changes if not any(_repeats(change, old, events) for old in recent)]
    return sorted(fresh, key=lambda change: -change.score)


def _clumping(past: Sums) -> np.ndarray:
    """How many times more each topic's total varied between updates than independent rows would make it.

    One story brings many rows. A few updates say little of one topic, so it is no lower than that of all.
    """
    expected = weight(past.cells) * mean_shares(past.overall)
    excess = ((past.cells[TOTAL] - expected) ** 2).sum(axis=0)
    chance = (expected * (1 - ratio(weight(past.cells), weight(past.overall)))).sum(axis=0) * lump(
        past.overall
    )
    if len(past.keys) < 2 or not chance.any():
        return np.ones(len(past.ids))
    own = ratio(excess, chance)
    return np.maximum(own, max(1, np.median(own[chance > 0])))


def _usual_shares(past: Sums) -> np.ndarray:
    """The share that each topic reached in the updates that brought three quarters of the rows."""
    return np.quantile(mean_shares(past.cells), 0.25, axis=0, weights=past.documents, method="inverted_cdf")


def _repeats(change: Change, old: Change, events: Sequence["Event"]) -> bool:
    """Whether `change` is only `old` going on, or a burst ending. A further great rise is another event."""
    if change.kind == "new" or change.topic not in _heirs(old, events):
        return False
    if change.kind == "quiet":
        return True
    return change.after < QUIET_RATIO * max(old.before, old.after)


def _heirs(change: Change, events: Sequence["Event"]) -> set[int]:
    """The topics that hold the rows of an earlier change."""
    heirs = {change.topic}
    for event in events:
        if event.update >= change.update and heirs.intersection(event.parents):
            heirs.add(event.topic)
    return heirs
