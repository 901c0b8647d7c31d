"""All that is known of a model's topics in a set of rows, for Python, the command and the report alike."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hdptopics.errors import InputError
from hdptopics.findings import methods
from hdptopics.findings.examples import KEPT, TypicalRow, varied
from hdptopics.findings.methods import Procedure
from hdptopics.findings.shares import Record, Shares, evidence, mean_shares, ratio
from hdptopics.findings.summary import Summary
from hdptopics.findings.sums import LED, LED_WEIGHT, UNSURE, Sums
from hdptopics.findings.topics import Topics
from hdptopics.findings.trends import Trend, trend

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from hdptopics.tree import Event

SHAKY = 0.5  # a topic that recurs in fewer refits than this may be an accident of the sample or the seed
FALSE_LEADS = 0.05  # bounds the chance of calling any topic commoner in a group, when none is

Reader = Callable[[list[int]], Sequence[tuple[str, str]]]


class Profile(NamedTuple):
    """The topics that are surely commoner in a group: each id, its share there, and its share elsewhere."""

    name: str
    documents: int
    topics: list[tuple[int, float, float]]


@dataclass(frozen=True)
class Findings:
    """Tables, examples, trends and groups. With `topics` alone, it has what the model says by itself."""

    topics: Topics
    summary: Summary = field(default_factory=Summary)
    coherence: Mapping[int, float] = field(default_factory=dict)
    read: Reader | None = None  #: gives the name and the text of the rows with these numbers
    procedure: Procedure = field(default_factory=Procedure)
    events: Sequence["Event"] = ()
    stability: Mapping[int, float] = field(default_factory=dict)

    def table(self) -> "DataFrame":
        """A row for each topic, commonest first."""
        return frame(self.topic_records())

    def trend_table(self, period: str | None = None) -> "DataFrame":
        return frame(self.trend_records(period))

    def group_table(self) -> "DataFrame":
        return frame(self.group_records())

    def topic_records(self) -> list[Record]:
        """The rows of `table`."""
        added = {"coherence": self.coherence} | self._counts() | {"stability": self.stability}
        records = [
            record | {name: column.get(record["id"]) for name, column in added.items() if column}
            for record in self.topics.table()
        ]
        return sorted(records, key=lambda record: -record.get("document_share", 0))

    def trend_records(self, period: str | None = None) -> list[Record]:
        shares = self.trend(period)
        return list(shares.records(self.topics.labels)) if shares else []

    def group_records(self) -> list[Record]:
        shares = self.groups()
        return list(shares.records(self.topics.labels)) if shares else []

    def examples(self, topic: int, n: int = 3) -> list[TypicalRow]:
        """The most typical rows that a topic leads, without near copies."""
        if n > KEPT:
            raise InputError(f"n can be {KEPT} at most. For more, sort your texts by a column of transform.")
        return varied(self._candidates.get(topic, []), n)

    def trend(self, period: str | None = None) -> Trend | None:
        """Shares over time, if any row has a date. By default the period follows from the span."""
        summary = self.summary
        return trend(self._aligned(summary.dates), summary.span, period) if len(summary.span) else None

    def groups(self) -> Shares | None:
        """Shares in each group, if any row has one."""
        sums = self._aligned(self.summary.groups)
        return Shares.of(sums, sums.keys.tolist()) if len(sums.keys) else None

    def profiles(self) -> list[Profile]:
        """What marks out each group, largest group and largest excess first."""
        sums, profiles = self._aligned(self.summary.groups), []
        everywhere, documents = sums.overall, sums.documents
        for row in np.argsort(-documents, kind="stable") if len(sums.keys) > 1 else ():
            inside, outside = sums.cells[:, row], everywhere - sums.cells[:, row]
            here, elsewhere = mean_shares(inside), mean_shares(outside)
            sure = (here > elsewhere) & (evidence(inside, outside) > np.log(len(sums.ids) / FALSE_LEADS))
            order = np.argsort(elsewhere - here)
            leads = [(int(sums.ids[n]), float(here[n]), float(elsewhere[n])) for n in order[sure[order]]]
            profiles.append(Profile(sums.keys[row], int(documents[row]), leads))
        return profiles

    def figure(self, name: str, topics: Sequence[int] | None = None) -> "Figure":
        """A Matplotlib figure of the "topics", "trends" or "groups", for these ids or else the commonest."""
        from hdptopics.findings.figures import figure

        return figure(self, name, topics)

    def methods(self) -> list[str]:
        """Paragraphs for a methods section, which say what was done."""
        return methods.paragraphs(self)

    def references(self) -> list[str]:
        """The works that `methods` cites."""
        return methods.references(self.methods())

    def _aligned(self, sums: Sums) -> Sums:
        return sums.over(np.sort(self.topics.ids))

    def _counts(self) -> dict[str, Mapping[int, float]]:
        if not self.summary.documents:
            return {}
        sums = self._aligned(self.summary.updates)
        cells = sums.overall
        counts = {
            "documents": cells[LED].astype(int),
            "document_share": ratio(cells[LED_WEIGHT], cells[LED_WEIGHT].sum()),
            "unsure": cells[UNSURE].astype(int),
        }
        if self.summary.weighted:  # weights stand for cases, so each counts as that, whatever its length
            counts |= {"weighted_documents": cells[LED_WEIGHT], "share": mean_shares(cells)}
        ids = sums.ids.tolist()
        return {name: dict(zip(ids, column.tolist(), strict=True)) for name, column in counts.items()}

    @cached_property
    def _candidates(self) -> dict[int, list[TypicalRow]]:
        topics, _, rows, shares = (column.tolist() for column in self.summary.candidates)
        texts = self.read(rows) if self.read and rows else [(str(row), "") for row in rows]
        found: dict[int, list[TypicalRow]] = {}
        for topic, row, share, (name, text) in zip(topics, rows, shares, texts, strict=True):
            found.setdefault(topic, []).append(TypicalRow(row, name, share, text))
        return found


def frame(records: Iterable[Record]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(list(records))
