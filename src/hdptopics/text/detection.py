"""Which languages a sample has, and which of them each text is in. Both go by function words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.text import kernels, languages
from hdptopics.text.languages import Grammar
from hdptopics.text.negation import STOP
from hdptopics.text.tokens import Tokens

MAX_CLUES = 2000
TELLING = 4  # different function words; fewer may be names, or subjects in another language


class LanguageEvidence:
    """How often each text of a sample has the function words of each listed language."""

    def __init__(self, tokens: Tokens, copies: np.ndarray) -> None:
        users, self._codes = _users(), languages.codes()
        words = list(map(str.lower, tokens.words))
        listed = [at for at, word in enumerate(words) if word in users]
        self._lists = np.zeros((len(listed), len(self._codes)), np.float32)
        for row, at in enumerate(listed):
            self._lists[row, users[words[at]]] = 1
        self._counts = _counts(tokens, np.array(listed, int))
        self._held = _held(self._counts)
        self._hits = self._held @ self._lists
        self._sizes, self._copies = np.diff(tokens.starts), copies
        foreign = np.flatnonzero(~np.fromiter(map(str.isascii, words), bool, len(words))[tokens.ids])
        self._ascii = 2 * np.diff(np.searchsorted(foreign, tokens.starts)) < self._sizes
        self._words = {words[at] for at in listed}

    def detect(self, known: Sequence[str]) -> list[str]:
        """The languages beyond those known, the largest first."""
        found = [self._codes.index(code) for code in known]
        while (best := self._next(found) if found else self._first()) is not None:
            found.append(best)
        return [self._codes[at] for at in found[len(known) :]]

    def english(self) -> float:
        """The share of texts in English. One with no function word is in the main language."""
        found = list(dict.fromkeys(self._codes.index(code) for code in [*self.detect(()), "en"]))
        hits = self._hits[:, found]
        english = (hits.argmax(axis=1) == found.index(0)) & self._ascii
        return float(self._copies @ english / max(1, self._copies @ (self._sizes > 0)))

    def _first(self) -> int | None:
        totals = self._counts.sum(axis=0).A1
        mass = np.einsum("w,wl->l", totals, self._lists)
        best = int(mass.argmax())
        denials = self._words.intersection(languages.negations(self._codes[best]))  # as in "pas propre"
        varied = self._lists[:, best].sum() >= 3 or denials
        return best if varied and mass[best] >= 0.05 * self._sizes.sum() else None

    def _next(self, found: list[int]) -> int | None:
        """A language that explains some texts far better than those found, or a good part of them."""
        new = self._lists * ~self._lists[:, found].any(axis=1, keepdims=True)
        rows = np.flatnonzero(self._held @ new.max(axis=1) >= 2)  # no other text can be a witness
        held, hits, sizes = self._held[rows], self._hits[rows], self._sizes[rows, None]
        distinct = held @ new
        ahead = hits >= hits[:, found].max(axis=1, keepdims=True) + 2
        witnesses = (ahead | (distinct > TELLING)) & (self._counts[rows] @ new >= 0.12 * sizes)
        variety = ((held.T @ witnesses.astype(np.float32) > 0) * new).sum(axis=0)
        enough = (self._copies[rows] @ witnesses >= max(2, len(self._sizes) / 2000)) & (variety >= TELLING)
        weights = (distinct * witnesses).sum(axis=0) * enough
        return int(weights.argmax()) if weights.any() else None


def choose(tokens: Tokens, grammars: Sequence[Grammar]) -> tuple[np.ndarray, np.ndarray]:
    """Each text's grammar, and each token's roles. The first grammar wins a tie.

    A text that is partly in another of the languages loses its function words too.
    """
    roles = np.array(
        [grammar.roles(tokens.keys) for grammar in grammars] or [np.zeros(len(tokens.keys), np.uint16)]
    )
    if len(grammars) < 2:
        return np.zeros(len(tokens.starts) - 1, np.int64), roles[0].take(tokens.ids)
    stops = (roles & STOP > 0).astype(np.float32)
    votes = stops + [kernels.look_up(tokens.keys, grammar.clues) >= 0 for grammar in grammars]
    used = np.flatnonzero(votes.any(axis=0))
    counts, owners = _counts(tokens, used), tokens.owners()
    chosen = (_held(counts) @ votes[:, used].T).argmax(axis=1)
    found = roles[chosen[owners], tokens.ids]
    for other in roles:
        places = np.flatnonzero(
            (other & STOP > 0)[tokens.ids] & (found & STOP == 0) & (tokens.forms == kernels.PLAIN)
        )
        firsts = places[kernels.number(tokens.hashes[places] + owners[places].astype(np.uint64))[1]]
        distinct, total = (np.bincount(owners[each], minlength=len(chosen)) for each in (firsts, places))
        partly = (distinct >= TELLING) & (total >= 0.1 * np.diff(tokens.starts))
        places = places[partly[owners[places]]]
        found[places] |= other[tokens.ids[places]]
    return chosen, found


def with_clues(tokens: Tokens, grammars: Sequence[Grammar]) -> tuple[Grammar, ...]:
    """Give a grammar that has none the commonest words of the texts that are plainly its own.

    They settle texts such as "car insurance", whose only function word is French.
    """
    if all(len(grammar.clues) for grammar in grammars):
        return tuple(grammars)
    held = _held(_counts(tokens, np.arange(len(tokens.keys))))
    hits = held @ np.array([grammar.roles(tokens.keys) & STOP > 0 for grammar in grammars], np.float32).T
    found = []
    for number, grammar in enumerate(grammars):
        others = np.delete(hits, number, axis=1).max(axis=1, initial=0)
        own = (hits[:, number] >= others + 2) | ((others == 0) & (number == 0))
        spread = held.T @ own.astype(np.float32)
        commonest = np.argsort(-spread, kind="stable")[:MAX_CLUES]
        clues = np.sort(tokens.keys[commonest[spread[commonest] >= 3]])
        found.append(grammar if len(grammar.clues) else replace(grammar, clues=clues))
    return tuple(found)


def _counts(tokens: Tokens, words: np.ndarray) -> csr_matrix:
    """Texts x these words, as they stand free: the "d" of "I'd" is not French."""
    columns = np.full(len(tokens.keys), -1)
    columns[words] = np.arange(len(words))
    places = np.flatnonzero((columns[tokens.ids] >= 0) & (tokens.forms != kernels.BOUND))
    rows = kernels.counted(columns[tokens.ids[places]], np.searchsorted(places, tokens.starts), len(words))
    return csr_matrix(rows, shape=(len(tokens.starts) - 1, len(words)))


def _held(counts: csr_matrix) -> csr_matrix:
    """Ones in place of the counts. SciPy's `sign` would sort them first."""
    return csr_matrix((np.ones_like(counts.data), counts.indices, counts.indptr), counts.shape)


@cache
def _users() -> dict[str, list[int]]:
    """For each function word, the languages that have it. A letter of ASCII tells nothing."""
    users = defaultdict(list)
    for number, code in enumerate(languages.codes()):
        for word in languages.stop_words(code):
            if len(word) > 1 or not word.isascii():
                users[word].append(number)
    return dict(users)
