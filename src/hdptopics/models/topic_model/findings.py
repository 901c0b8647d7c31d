"""The part of `TopicModel` that hands its arrays to `findings` and `report`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.errors import InputError
from hdptopics.findings import Summary, Topics
from hdptopics.findings.examples import KEPT
from hdptopics.text.preparation import Counted

if TYPE_CHECKING:
    from pandas import DataFrame

    from hdptopics.report import Report

Column = Iterable[Any] | None


class TopicFindings(ABC):
    """Where `texts` are left out, they are those of the last `fit` or `partial_fit`."""

    hdp_: Any
    words_: Any
    language_: Any
    notes_: list[str]
    get_params: Callable[[], dict[str, Any]]

    @property
    @abstractmethod
    def labels_(self) -> dict[int, str]:
        """The user's labels, by live id."""

    @abstractmethod
    def marks(self, text: str) -> list[tuple[int, int, int]]: ...

    @abstractmethod
    def _counted(self, texts: Column) -> Iterator[tuple[Counted, Any]]:
        """Blocks of counts, each with its documents if they are known."""

    @abstractmethod
    def _holds_rows(self) -> bool: ...

    def topics(self) -> "DataFrame":
        """A row for each topic, largest first: id, label, share, words, frex and theme."""
        return _table(self._topics().table())

    def top_words(self, n: int = 10, by: str = "relevance") -> dict[int, list[str]]:
        """Each topic's best words, by "relevance", "frex" or "probability"."""
        return self._topics().ranked(by, n)

    def themes(self) -> "DataFrame":
        """The topics in a dozen or so groups: name, topics and share."""
        return _table(theme._asdict() for theme in self._topics().themes)

    def examples(self, texts: Column = None, *, n: int = 3) -> "DataFrame":
        """Each topic's most typical texts: topic, label, row (from 0), share and text."""
        if n > KEPT:
            raise InputError(f"n can be {KEPT} at most. For more, sort your texts by a column of transform.")
        summary = self._summary(texts)
        return self._labelled(
            {"topic": topic, "row": int(example.name) - 1, "share": example.share, "text": example.text}
            for topic in self._topics().ids
            for example in summary.examples(topic, n)
        )

    def coherence(self, texts: Column = None) -> dict[int, float]:
        """How much each topic's ten words occur together in the texts, as NPMI from -1 to 1."""
        return self._summary(texts).coherence(self._topics().words)

    def trends(self, dates: Iterable[Any], texts: Column = None, *, period: str | None = None) -> "DataFrame":
        """Each topic's share in each period, with an interval, given a date or a year for each text."""
        shares = self._summary(texts, dates=dates).trend(period)
        return self._labelled(shares.rows() if shares else ())

    def by_group(self, groups: Iterable[Any], texts: Column = None) -> "DataFrame":
        """Each topic's share in each group, with an interval, given a group for each text."""
        shares = self._summary(texts, groups=groups).by_group()
        return self._labelled(shares.rows() if shares else ())

    def report(
        self,
        path: str | PathLike[str] | None = None,
        texts: Column = None,
        *,
        dates: Column = None,
        groups: Column = None,
        title: str = "Topics",
        text: bool = True,
    ) -> "Report":
        """The report, written to `path` if given. A notebook shows it. `text=False` quotes no document."""
        from hdptopics.report import render

        documents = self._holds_rows() or any(given is not None for given in (texts, dates, groups))
        settings = self.get_params() | {"language": self.language_}
        unlisted = ("stop_words", "tokenizer", "n_jobs", "verbose")
        page = render(
            self._topics(),
            self._summary(texts, dates, groups) if documents else None,
            title=title,
            events=self.hdp_.events_,
            history=self.hdp_.history_,
            settings={k: v for k, v in settings.items() if v is not None and k not in unlisted},
            notes=self.notes_,
            marks=self.marks,
            text=text,
        )
        if path is not None:
            page.save(path)
        return page

    def _topics(self) -> Topics:
        hdp = self.hdp_
        return Topics(hdp.components_, hdp.topic_ids_, hdp.topic_sizes_, self.words_, self.labels_)

    def _labelled(self, rows: Iterable[dict[str, Any]]) -> "DataFrame":
        table = _table(rows)
        if len(table):
            labels = table["topic"].map(self._topics().labels)
            table.insert(list(table).index("topic") + 1, "label", labels)
        return table

    def _summary(self, texts: Column, dates: Column = None, groups: Column = None) -> Summary:
        hdp, summary, done = self.hdp_, Summary(), 0
        given = {} if dates is None else {"dates": _days(dates)}
        given |= {} if groups is None else {"groups": np.fromiter(groups, object)}
        for (matrix, _), documents in self._counted(texts):
            rows = slice(done, done := done + matrix.shape[0])
            if matrix.shape[0] and all(len(column) >= done for column in given.values()):
                block: dict[str, Any] = {name: column[rows] for name, column in given.items()}
                block["texts"] = documents and [d if isinstance(d, str) else " ".join(d) for d in documents]
                summary.add(hdp.topic_ids_, hdp.transform(matrix), matrix, self.words_, **block)
        for name, column in given.items():
            if len(column) != done:
                raise InputError(f"There are {done:,} texts but {len(column):,} {name}. Give one for each.")
        return summary


def _table(rows: Iterable[dict[str, Any]]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows))


def _days(dates: Iterable[Any]) -> np.ndarray:
    import pandas as pd

    written = pd.Series(list(dates)).convert_dtypes().astype("string").str.strip().str[:10].fillna("")
    odd = written[~written.str.fullmatch(r"(\d{4}(-\d\d){0,2})?")]
    try:
        if len(odd):
            raise ValueError(f"found {odd.iloc[0]!r}")
        return np.array(written.tolist(), "datetime64[D]")
    except ValueError as error:
        raise InputError(f"Dates must be dates, years or ISO text such as 2024-03-31 ({error}).") from None
