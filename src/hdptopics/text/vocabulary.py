"""The columns of the count matrix, and how they grow within a bound."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hdptopics.errors import InputError
from hdptopics.text import kernels
from hdptopics.text.terms import TermCounts
from hdptopics.text.tokens import keys_of

MAX_WORDS = 1_000_000
MAX_WAITING = 100_000
HALF_LIFE = 100_000  # documents, of a word's claim to its column


@dataclass(frozen=True)
class Vocabulary:
    stemmer: str | None = None  # a language code
    words: list[str] = field(default_factory=list)  # for each column: how it is shown,
    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # the hash of its term or stem,
    weights: np.ndarray = field(default_factory=lambda: np.zeros(0))  # and its recent number of documents
    waiting: TermCounts = field(default_factory=TermCounts.empty)  # terms still too rare for a column
    negations: frozenset[str] = frozenset()  # a term that starts or ends with one denies its other words

    def __len__(self) -> int:
        return len(self.words)

    def columns(self, terms: Iterable[str], keys: np.ndarray) -> np.ndarray:
        """Each term's column, or -1. A word seen only inside a phrase counts as that phrase."""
        known, table, columns = self._index
        return columns[kernels.found_in(table, known, self._stems(terms, keys))]

    def own_columns(self, terms: list[str]) -> np.ndarray:
        """Each term's column, or -1, with no phrase standing in for a word."""
        return kernels.look_up(self._stems(terms, keys_of(terms)), self.keys)

    def grown(
        self, tally: TermCounts, least: Callable[[np.ndarray, np.ndarray], np.ndarray], max_words: int
    ) -> tuple[Vocabulary, np.ndarray]:
        """The vocabulary with the batch's terms that now recur, and the columns that changed hands.

        `least` gives the number of texts that each term needs, from the terms and their hashes.
        """
        seen = self.waiting + tally
        stems = self._stems(seen.terms, seen.keys)
        columns = kernels.look_up(stems, self.keys)
        weights = self.weights * 0.5 ** (tally.documents / HALF_LIFE)
        weights += np.bincount(columns + 1, seen.spread, len(self) + 1)[1:]

        # Each new stem is put forward by its commonest form.
        spread = seen.texts(stems)
        forms = np.flatnonzero((columns < 0) & (kernels.look_up(seen.keys, tally.keys) >= 0))
        forms = forms[spread[forms] >= least(seen.terms[forms], seen.keys[forms])]
        forms = forms[np.lexsort((seen.keys[forms], -seen.spread[forms], -spread[forms]))]
        entrants = forms[kernels.number(stems[forms])[1]]

        # They take the free columns, and then those of words with a weaker claim.
        free = min(len(entrants), max(0, max_words - len(self)))
        weakest = np.argsort(weights, kind="stable")[: len(entrants) - free]
        evicted = weakest[spread[entrants[free : free + len(weakest)]] > weights[weakest]]
        entrants, places = entrants[: free + len(evicted)], np.append(len(self) + np.arange(free), evicted)
        words, keys, weights = (
            np.pad(old, (0, free)) for old in (np.array(self.words, object), self.keys, weights)
        )
        words[places], keys[places], weights[places] = seen.terms[entrants], stems[entrants], spread[entrants]
        waiting = seen.only((columns < 0) & (kernels.look_up(stems, stems[entrants]) < 0))
        waiting = waiting.commonest(MAX_WAITING)
        return replace(self, words=words.tolist(), keys=keys, weights=weights, waiting=waiting), evicted

    def denies(self, term: str) -> bool:
        words = term.split(" ")
        return len(words) > 1 and (words[0] in self.negations or words[-1] in self.negations)

    def extended(self, words: list[str]) -> Vocabulary:
        """The vocabulary with a column more for each of these words."""
        if (size := len(self) + len(words)) > MAX_WORDS:
            raise InputError(f"There are {size:,} words, and the limit is {MAX_WORDS:,}. Drop the rarest.")
        keys = np.append(self.keys, self._stems(words, keys_of(words)))
        weights = np.append(self.weights, np.ones(len(words)))
        return replace(self, words=self.words + words, keys=keys, weights=weights)

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Keys, their hash table and their columns, with a last entry for all other keys."""
        phrases = [
            (column, word.split(" "))
            for column, word in enumerate(self.words)
            if " " in word and not self.denies(word)
        ]
        ends = [end for _, words in phrases for end in (words[0], words[-1])]
        columns = np.append(np.arange(len(self)), np.repeat([column for column, _ in phrases], 2))
        keys, firsts = np.unique(np.append(self.keys, self._stems(ends, keys_of(ends))), return_index=True)
        return keys, kernels.table_of(keys, 2 * len(keys)), np.append(columns[firsts], -1).astype(np.int32)

    def _stems(self, terms: Iterable[str], keys: np.ndarray) -> np.ndarray:
        if self.stemmer is None:
            return keys
        stem = stemmer(self.stemmer)
        return keys_of([" ".join(map(stem, term.split(" "))) for term in terms])


def stemmer(code: str) -> Any:
    """A new stemming function, as threads cannot share one."""
    import Stemmer

    try:
        return Stemmer.Stemmer(code, 0).stemWord
    except KeyError:
        raise InputError(f"There is no stemmer for the language {code!r}. Turn stemming off.") from None


def least_documents(batch: int, total: int) -> int:
    """How many documents a word needs: 2 in up to 3,000 documents, 5 in 30,000 and 17 in a million.

    A long history raises this only to 5, so that the words of a new theme still get in.
    """
    return max(2, round(batch ** (1 / 3) / 6), min(5, round(total ** (1 / 3) / 6)))
