"""The columns of the count matrix, and how they grow within a bound."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from hdptopics.errors import InputError
from hdptopics.text.bags import Bag

MAX_WORDS = 1_000_000
MAX_WAITING = 100_000
HALF_LIFE = 100_000  # documents, of a word's claim to its column


@dataclass(frozen=True)
class Tally:
    """How many documents hold each term. Past `bound` terms, the rarest are dropped."""

    spread: Counter[str]
    documents: int
    copies: int  # documents left out as surplus
    bound: int

    @classmethod
    def of(cls, bag: Bag, passage_words: int | None, max_words: int) -> Self:
        counts = bag.passages(passage_words).by_term()
        spread = Counter(dict(zip(bag.terms, np.diff(counts.indptr).tolist(), strict=True)))
        return cls(spread, counts.shape[1], int(bag.surplus().sum()), max(400_000, 4 * max_words))

    def __add__(self, other: Self) -> Self:
        spread = self.spread.copy()
        spread.update(other.spread)
        if len(spread) > self.bound:
            spread = _commonest(spread, self.bound // 2)
        return replace(
            self, spread=spread, documents=self.documents + other.documents, copies=self.copies + other.copies
        )


@dataclass(frozen=True)
class Vocabulary:
    stemmer: str | None = None  # a language code
    words: list[str] = field(default_factory=list)  # how each column is shown
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))  # its recent number of documents
    waiting: Counter[str] = field(default_factory=Counter)  # terms still too rare for a column
    documents: int = 0

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, term: object) -> bool:
        return self.columns([str(term)])[0] >= 0

    def columns(self, terms: list[str]) -> np.ndarray:
        """Each term's column, or -1. A word seen only inside a phrase counts as that phrase."""
        column = self._with_parts.get
        return np.array([column(key, -1) for key in self._keys(terms)], np.int32)

    def grown(self, tally: Tally, least: int, max_words: int) -> tuple["Vocabulary", np.ndarray]:
        """The vocabulary with the terms now seen in `least` documents, and the columns that changed hands."""
        weights = self.weights * 0.5 ** (tally.documents / HALF_LIFE)
        seen = self.waiting.copy()
        seen.update(tally.spread)
        terms = [term for term, spread in seen.items() if spread]
        keys = self._keys(terms)
        spread: dict[str, int] = {}
        shown: dict[str, str] = {}  # a stem is shown as its commonest form
        for term, key in zip(terms, keys, strict=True):
            if (column := self._index.get(key)) is not None:
                weights[column] += seen[term]
            elif key not in spread:
                spread[key], shown[key] = seen[term], term
            else:
                spread[key] += seen[term]
                shown[key] = min(shown[key], term, key=lambda form: (-seen[form], form))
        entrants = sorted(
            (key for key in spread if spread[key] >= least), key=lambda key: (-spread[key], key)
        )

        room = max(0, max_words - len(self.words))
        words = self.words + [shown[key] for key in entrants[:room]]
        evicted = []
        for key, column in zip(entrants[room:], np.argsort(weights, kind="stable").tolist(), strict=False):
            if spread[key] <= weights[column]:
                break
            words[column], weights[column] = shown[key], spread[key]
            evicted.append(column)
        for key in entrants[: room + len(evicted)]:
            del shown[key]
        weights = np.append(weights, [spread[key] for key in entrants[:room]])
        waiting = Counter({term: seen[term] for term, key in zip(terms, keys, strict=True) if key in shown})
        waiting, documents = _commonest(waiting, MAX_WAITING), self.documents + tally.documents
        return Vocabulary(self.stemmer, words, weights, waiting, documents), np.array(evicted, np.int64)

    def extended(self, words: Iterable[str]) -> "Vocabulary":
        """The vocabulary with a column more for each of these words."""
        words = self.words + list(words)
        if len(words) > MAX_WORDS:
            raise InputError(
                f"There are {len(words):,} words, and the limit is {MAX_WORDS:,}. Drop the rarest."
            )
        return replace(self, words=words, weights=np.append(self.weights, np.ones(len(words) - len(self))))

    def own_columns(self, terms: list[str]) -> np.ndarray:
        """Each term's column, or -1, with no phrase standing in for a word."""
        return np.array([self._index.get(key, -1) for key in self._keys(terms)], np.int32)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {key: column for column, key in enumerate(self._keys(self.words))}

    @cached_property
    def _with_parts(self) -> dict[str, int]:
        phrases = reversed(
            [(key.split(), column) for key, column in self._index.items() if " " in key.strip()]
        )
        return {part: column for parts, column in phrases for part in (parts[0], parts[-1])} | self._index

    def _keys(self, terms: list[str]) -> list[str]:
        if self.stemmer is None:
            return terms
        import Stemmer

        stem = Stemmer.Stemmer(self.stemmer, 0).stemWord  # one for each call, as threads cannot share it
        return [" ".join(map(stem, term.split(" "))) for term in terms]


def stemmer_for(code: str) -> str:
    import Stemmer

    try:
        Stemmer.Stemmer(code)
    except KeyError:
        raise InputError(f"There is no stemmer for the language {code!r}. Turn stemming off.") from None
    return code


def least_documents(batch: int, total: int) -> int:
    """How many documents a word needs: 2 in up to 3,000 documents, 5 in 30,000 and 17 in a million.

    A long history raises this only to 5, so that the words of a new theme still get in.
    """
    return max(2, round(batch ** (1 / 3) / 6), min(5, round(total ** (1 / 3) / 6)))


def _commonest(spread: Counter[str], n: int) -> Counter[str]:
    """Of equally common terms the latest stay, or a full list would shut out every new word."""
    if len(spread) <= n:
        return spread
    terms, counts = list(spread), np.fromiter(spread.values(), np.int64, len(spread))
    kept = np.sort(np.argsort(counts, kind="stable")[-n:])
    return Counter(dict(zip([terms[i] for i in kept.tolist()], counts[kept].tolist(), strict=True)))
