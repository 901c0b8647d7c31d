"""Everything that can be said about topics from the model alone."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hdptopics.errors import InputError
from hdptopics.findings.similarity import similarities
from hdptopics.findings.words import candidates, distinct_names, frex, relevance

RANKINGS = ("relevance", "frex", "probability")
SEARCHED_WORDS = 10_000


class Theme(NamedTuple):
    """A branch of the tree above the topics. `topics` are ids, largest first, and `share` is their sum."""

    name: str
    topics: list[int]
    share: float


class Topics:
    """The words, labels and themes of a model's topics as they are now, each worked out on first use.

    Parameters
    ----------
    components : topics x words, the weight of each word in each topic (λ)
    ids, sizes : each topic's permanent id, and its number of tokens
    words : the word of each column
    labels : the user's own names, by id
    phrases : automatic labels, by id; a topic with none is labelled by three words
    branches : the rows in each theme
    totals : the sum of each row of the components, if some columns have been left out
    """

    def __init__(
        self,
        components: np.ndarray,
        ids: Sequence[int] | np.ndarray,
        sizes: np.ndarray,
        words: Sequence[str] | np.ndarray,
        labels: Mapping[int, str] | None = None,
        phrases: Mapping[int, str] | None = None,
        branches: Sequence[Sequence[int] | np.ndarray] = (),
        totals: np.ndarray | None = None,
    ) -> None:
        self.ids = [int(topic) for topic in ids]
        self.vocabulary = words
        self.own_labels = dict(labels or {})
        self._phrases = dict(phrases or {})
        self._branches = [np.asarray(rows) for rows in branches] or [np.arange(len(self.ids))]
        self._components = np.asarray(components)
        self._totals = self._components.sum(axis=1) if totals is None else totals
        self._shares = np.asarray(sizes, np.float64) / (np.sum(sizes) or 1)
        self.shares = dict(zip(self.ids, self._shares.tolist(), strict=True))

    def ranked(self, by: str = "relevance", n: int = 10) -> dict[int, list[str]]:
        """Each topic's best `n` words, by "relevance", "frex" or "probability"."""
        return {topic: self._spell(columns) for topic, columns in self.columns(by, n).items()}

    def columns(self, by: str = "relevance", n: int = 10) -> dict[int, np.ndarray]:
        """The columns of the words that `ranked` gives."""
        if by not in RANKINGS:
            raise InputError(f"Words can be ranked by {', '.join(RANKINGS)}; not by {by!r}.")
        ranking = {}
        for topic, (columns, score) in zip(self.ids, self._candidates, strict=True):
            if by == "relevance":
                score = relevance(score, self.word_shares[columns])
            elif by == "frex":
                score = frex(score, self._in_all_topics[columns])
            ranking[topic] = columns[np.argsort(-score, kind="stable")[:n]]
        return ranking

    def probabilities(self, row: int | slice, columns: np.ndarray) -> np.ndarray:
        """p(w|k) for some rows and columns of the components."""
        return self._components[row, columns] / self._totals[row, None]

    @cached_property
    def word_shares(self) -> np.ndarray:
        """p(w): each word's share of the whole corpus."""
        return self._components.sum(axis=0) / self._totals.sum()

    @cached_property
    def commonest(self) -> np.ndarray:
        """The columns of the words that topics can be searched for."""
        return np.argsort(-self.word_shares, kind="stable")[:SEARCHED_WORDS]

    @cached_property
    def words(self) -> dict[int, list[str]]:
        """Each topic's ten most relevant words."""
        return self.ranked()

    @cached_property
    def labels(self) -> dict[int, str]:
        """The user's label, or else a phrase, or else three words. On a clash, the older keeps the better."""
        labels, taken = dict(self.own_labels), {label.casefold() for label in self.own_labels.values()}
        for topic, phrase in sorted(self._phrases.items()):
            if topic not in labels and phrase.casefold() not in taken:
                labels[topic] = phrase
                taken.add(phrase.casefold())
        unnamed = sorted(set(self.ids) - set(labels))
        names = distinct_names((self.words[topic] for topic in unnamed), labels.values())
        labels |= dict(zip(unnamed, names, strict=True))
        return {topic: labels[topic] for topic in self.ids}

    @cached_property
    def similarity(self) -> np.ndarray:
        """Topics x topics: how alike their words are, from -1 to 1."""
        return similarities(self.probabilities(slice(None), self._leading).astype(np.float32))

    @cached_property
    def themes(self) -> list[Theme]:
        """The topics in a dozen or so named groups, largest first."""
        groups = [rows[np.argsort(-self._shares[rows], kind="stable")] for rows in self._branches]
        groups.sort(key=lambda rows: -self._shares[rows].sum())
        names = distinct_names(map(self._theme_words, groups)) if len(groups) > 1 else ["All topics"]
        return [
            Theme(name, [self.ids[row] for row in rows], float(self._shares[rows].sum()))
            for name, rows in zip(names, groups, strict=True)
        ]

    def table(self, summary: Any = None) -> list[dict[str, Any]]:
        """One row a topic, largest first."""
        columns: dict[str, Mapping[int, Any]] = {
            "label": self.labels,
            "share": self.shares,
            "words": {topic: ", ".join(words) for topic, words in self.words.items()},
            "frex": {topic: ", ".join(words) for topic, words in self.ranked("frex").items()},
            "theme": {topic: theme.name for theme in self.themes for topic in theme.topics},
        }
        if summary is not None and summary.documents:
            columns |= {"coherence": summary.coherence(self.words), "documents": summary.led(self.ids)}
        order = sorted(self.ids, key=lambda topic: (-self.shares[topic], topic))
        return [{"id": topic} | {name: column[topic] for name, column in columns.items()} for topic in order]

    def export(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and JSON for `restore`, with the words that some topic shows and the commonest others."""
        kept = np.union1d(self._leading, self.commonest)
        arrays = {"components": self._components[:, kept], "totals": self._totals}
        return arrays | {"shares": self._shares}, {
            "ids": self.ids,
            "words": self._spell(kept),
            "phrases": list(self._phrases.items()),
            "branches": [rows.tolist() for rows in self._branches],
        }

    @classmethod
    def restore(
        cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any], labels: Mapping[int, str]
    ) -> Self:
        """What was exported, under the user's present `labels`."""
        topics = arrays["components"], meta["ids"], arrays["shares"], meta["words"]
        return cls(*topics, labels, dict(meta["phrases"]), meta["branches"], arrays["totals"])

    @cached_property
    def _in_all_topics(self) -> np.ndarray:
        return (1 / self._totals).astype(self._components.dtype) @ self._components

    @cached_property
    def _candidates(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each topic's most probable columns, and their probabilities."""
        tops = map(candidates, self._components)
        return [(columns, self.probabilities(row, columns)) for row, columns in enumerate(tops)]

    @cached_property
    def _leading(self) -> np.ndarray:
        """The columns that matter to at least one topic."""
        return np.unique(np.concatenate([columns for columns, _ in self._candidates]))

    def _theme_words(self, rows: np.ndarray) -> list[str]:
        # Weights flatter than the shares stop the largest topic from naming the whole theme.
        members = self._components[np.ix_(rows, self._leading)] / self._totals[rows, None]
        shared = np.average(members, axis=0, weights=np.sqrt(self._shares[rows]) + 1e-9)
        top = candidates(shared)
        score = relevance(shared[top], self.word_shares[self._leading[top]])
        return self._spell(self._leading[top[np.argsort(-score, kind="stable")]])

    def _spell(self, columns: np.ndarray) -> list[str]:
        return [str(self.vocabulary[column]) for column in columns]
