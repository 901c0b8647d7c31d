"""Which words describe a topic, and a short name made of them."""

from collections.abc import Iterable, Sequence

import numpy as np

CANDIDATES = 100  # every ranking reorders a topic's most probable words, so a rare word cannot lead one
RELEVANCE_WEIGHT = 0.6  # λ of Sievert and Shirley (2014)
ROOT_LETTERS = 7  # words that agree this far are taken for forms of one word
FREX_WEIGHT = 0.7  # of exclusivity against frequency


def candidates(weights: np.ndarray) -> np.ndarray:
    """The columns of one topic's most probable words, best first, without those that have only the prior."""
    top = np.argpartition(-weights, min(CANDIDATES, len(weights)) - 1)[:CANDIDATES]
    top = top[np.lexsort((top, -weights[top]))]
    excess = weights[top] - weights.min()
    return top[(excess >= 1e-3 * excess[0]) | (weights[top] >= 2)]


def relevance(in_topic: np.ndarray, in_corpus: np.ndarray) -> np.ndarray:
    """λ log p(w|k) + (1 - λ) log(p(w|k) / p(w))."""
    return np.log(in_topic) - (1 - RELEVANCE_WEIGHT) * np.log(in_corpus)


def frex(in_topic: np.ndarray, in_all_topics: np.ndarray) -> np.ndarray:
    """The weighted harmonic mean of a word's quantiles in exclusivity, p(w|k) / Σ_j p(w|j), and in p(w|k)."""
    return 1 / (FREX_WEIGHT / _quantiles(in_topic / in_all_topics) + (1 - FREX_WEIGHT) / _quantiles(in_topic))


def _quantiles(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(values), values, side="right") / len(values)


def distinct_names(rankings: Iterable[Sequence[str]], taken: Iterable[str] = (), size: int = 3) -> list[str]:
    """Name each list of words by its first few, so that no two names hold the same words in any order."""
    used = {frozenset(name.split(", ")) for name in taken}
    names: list[str] = []
    for ranking in rankings:
        words = _without_echoes(ranking)
        options = [words[:size]] + [[*words[: size - 1], word] for word in words[size:]]
        numbered = [*words[:size], f"#{len(names) + 1}"]
        choice = next((option for option in options if frozenset(option) not in used), numbered)
        used.add(frozenset(choice))
        names.append(", ".join(choice))
    return names


def _without_echoes(ranking: Sequence[str], limit: int = 6) -> list[str]:
    """Drop words that repeat an earlier one: "taxes" after "tax", or "york" after "new york"."""
    kept: list[str] = []
    for word in ranking:
        if not any(echoes(word, other) for other in kept):
            kept.append(word)
        if len(kept) == limit:
            break
    return kept


def echoes(one: str, other: str) -> bool:
    """Whether two phrases have a word, or forms of one, in common."""
    return any(_same_root(a, b) for a in one.split() for b in other.split())


def _same_root(one: str, other: str) -> bool:
    if one[:ROOT_LETTERS] == other[:ROOT_LETTERS]:
        return True
    short, long = sorted((one, other), key=len)
    root = short[:-1] if len(short) > 4 else short
    ending = long[len(root) :]
    return len(root) >= 3 and long.startswith(root) and ending.isalpha() and len(ending) <= 3
