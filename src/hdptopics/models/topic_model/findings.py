"""The part of `TopicModel` that hands its coded rows to `findings` and `report`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.blocks.documents import Documents
from hdptopics.errors import InputError
from hdptopics.findings import CodedRows, Findings, Procedure, Summary, WordSample, columns
from hdptopics.findings.findings import Reader, frame
from hdptopics.models.topic_model.codebook import codebook_table
from hdptopics.models.topic_model.stability import REFITS, stability
from hdptopics.models.topic_model.using import TopicUse

if TYPE_CHECKING:
    from pandas import DataFrame

    from hdptopics.report import Report

Column = Iterable[Any] | None
UNLISTED = ("n_jobs", "verbose", "codebook")  # these change no result, or are described apart


class TopicFindings(TopicUse):
    """Where `texts` are left out, they are those of the last `fit` or `partial_fit`, with their weights."""

    language: str | None

    def findings(
        self,
        texts: Column = None,
        *,
        dates: Column = None,
        groups: Column = None,
        sample_weight: Column = None,
        stability: Mapping[int, float] | None = None,
    ) -> Findings:
        """Tables, figures and a methods section, from one pass over the texts."""
        summary, sample, quoted = Summary(), WordSample.empty(), dict[int, str]()
        if self._last is not None or any(
            given is not None for given in (texts, dates, groups, sample_weight)
        ):
            for rows, documents, block in self._coded(texts, dates, groups, sample_weight):
                summary += Summary.of(rows)
                sample += WordSample.of(documents.counts, self.words_)
                first = rows.numbers[0]
                quoted = {
                    row: quoted[row] if row < first else _text(block, row - first)
                    for row in summary.candidates.row.tolist()
                }
        coherence = sample.coherence(self.topics_.words)
        found = self.findings_from(summary, coherence, lambda rows: [(str(row), quoted[row]) for row in rows])
        return replace(found, stability=stability or {})

    def findings_from(
        self, summary: Summary, coherence: Mapping[int, float], read: Reader | None
    ) -> Findings:
        """The findings of rows that were summarised elsewhere."""
        parameters = self.get_params() | {
            "language": self.language_ or self.language,
            "encoder": self.encoder_,
        }
        procedure = Procedure(
            settings={name: _plain(value) for name, value in parameters.items() if name not in UNLISTED},
            encoder=None if self.encoder_ == "none" else self.encoder_description_,
            from_texts=bool(self._fitted().text.rules.grammars or self.language),
            from_neighbours=self._fitted().meaning is not None,
            subtopics=len(self.tree_.leaves.ids),
            vocabulary=sum(map(bool, self.words_)),
            updates=self.n_updates_,
            edits=self.edits_,
        )
        return Findings(self.topics_, summary, coherence, read, procedure, self.tree_.events)

    def topics(self, texts: Column = None, *, sample_weight: Column = None) -> "DataFrame":
        """A row for each topic, commonest first, with its words and the number of texts that it leads.

        After `partial_fit` it has counts only if `texts` are given, as the last batch is not the corpus.
        """
        if texts is None and sample_weight is None and self.n_updates_:
            return self.findings_from(Summary(), {}, None).table()
        return self.findings(texts, sample_weight=sample_weight).table()

    def top_words(self, n: int = 10, by: str = "relevance") -> dict[int, list[str]]:
        """Each topic's best words, by "relevance", "frex" or "probability"."""
        return self.topics_.ranked(by, n)

    def themes(self) -> "DataFrame":
        """The topics in a dozen or so groups: name, topics and share."""
        return frame(theme._asdict() for theme in self.topics_.themes)

    def examples(self, texts: Column = None, *, n: int = 3) -> "DataFrame":
        """Each topic's most typical texts: topic, label, row (from 0), share and text."""
        findings = self._of_rows(texts)
        return frame(
            {"topic": topic, "label": label, "row": found.row - 1, "share": found.share, "text": found.text}
            for topic, label in findings.topics.labels.items()
            for found in findings.examples(topic, n)
        )

    def coherence(self, texts: Column = None) -> dict[int, float]:
        """How much each topic's ten words occur together in the texts, as NPMI from -1 to 1."""
        return dict(self._of_rows(texts).coherence)

    def trends(
        self,
        dates: Iterable[Any],
        texts: Column = None,
        *,
        period: str | None = None,
        sample_weight: Column = None,
    ) -> "DataFrame":
        """Each topic's share in each period, with an interval, given a date or a year for each text."""
        return self.findings(texts, dates=dates, sample_weight=sample_weight).trend_table(period)

    def by_group(
        self, groups: Iterable[Any], texts: Column = None, *, sample_weight: Column = None
    ) -> "DataFrame":
        """Each topic's share in each group, with an interval, given a group for each text."""
        return self.findings(texts, groups=groups, sample_weight=sample_weight).group_table()

    def effects(
        self,
        by: Iterable[Any],
        texts: Column = None,
        *,
        adjust: Any = None,
        cluster: Column = None,
        baseline: object = None,
        sample_weight: Column = None,
    ) -> "DataFrame":
        """How each topic's share differs with `by`: a category, a number or a date for each text.

        `adjust` is a column, a list of columns or a DataFrame, to hold equal. `cluster` names each text's
        author, or whatever else makes texts alike. `baseline` is the category to compare the others with.
        """
        from hdptopics.findings.design import named_columns
        from hdptopics.findings.effects import effects

        rows = (rows for rows, _, _ in self._coded(texts, None, None, sample_weight))
        return effects(rows, *named_columns(by, adjust, cluster), self.topics_.labels, baseline)

    def stability(self, texts: Column = None, *, refits: int = REFITS) -> dict[int, float]:
        """For each topic, the share of refits, to resamples and with other seeds, in which it recurs."""
        return stability(self, (documents for documents, _ in self._documents(texts)), refits)

    def report(
        self,
        path: str | PathLike[str] | None = None,
        texts: Column = None,
        *,
        title: str = "Topics",
        text: bool = True,
        dates: Column = None,
        groups: Column = None,
        sample_weight: Column = None,
        stability: Mapping[int, float] | None = None,
    ) -> "Report":
        """The report, written to `path` if given. A notebook shows it. `text=False` quotes no document."""
        from hdptopics.report import Context, render

        found = self.findings(
            texts, dates=dates, groups=groups, sample_weight=sample_weight, stability=stability
        )
        page = render(
            found, Context(title, text, self.notes_, history=self.history_, joins=self.tree_.joins())
        )
        if path is not None:
            page.save(path)
        return page

    def export_codebook(self, texts: Column = None) -> "DataFrame":
        """The topics as a codebook, with their most typical `texts` as examples."""
        return self.codebook_from(self.findings(texts))

    def codebook_from(self, findings: Findings) -> "DataFrame":
        """The same, with the examples of rows that were summarised elsewhere."""
        return codebook_table(findings, self._fitted().categories)

    def _documents(self, texts: Column) -> Iterator[tuple[Documents, Any]]:
        reader = self._reader()
        if texts is None:
            return ((reader.decided(documents), block) for documents, block in self._batch())
        return ((reader.documents(block), block) for block in self._read(texts))

    def _of_rows(self, texts: Column) -> Findings:
        if texts is None and self._last is None:
            raise InputError("This model does not hold the texts that it learned from. Pass them as `texts`.")
        return self.findings(texts)

    def _coded(
        self, texts: Column, dates: Column, groups: Column, weights: Column
    ) -> Iterator[tuple[CodedRows, Documents, Any]]:
        """Each block coded, with its rows numbered from 1, and its documents and texts."""
        given: dict[str, Any] = {} if dates is None else {"dates": columns.days(dates)}
        given |= {} if groups is None else {"groups": columns.cells(groups)}
        given |= {} if weights is None else {"weights": columns.weights(weights)}
        done = 0
        for documents, block in self._documents(texts):
            part = slice(done, done := done + len(documents))
            if len(documents) and all(len(column) >= done for column in given.values()):
                coding = self.tree_.code(self.place(documents), documents.decisions)
                rows = CodedRows(coding, np.arange(part.start, done) + 1, weights=documents.weights)
                yield (
                    rows._replace(**{name: column[part] for name, column in given.items()}),
                    documents,
                    block,
                )
        for name, column in given.items():
            if len(column) != done:
                raise InputError(f"There are {done:,} texts but {len(column):,} {name}. Give one for each.")


def _text(block: Any, row: int) -> str:
    document = "" if block is None else block[row]
    return document if isinstance(document, str) else " ".join(document)


def _plain(value: Any) -> Any:
    """A parameter as JSON."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Iterable):
        return sorted(map(str, value))
    return getattr(value, "__name__", type(value).__name__)
