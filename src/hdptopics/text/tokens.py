"""A block of documents as arrays of tokens."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdptopics.errors import InputError
from hdptopics.text import kernels
from hdptopics.text.cleaning import clean, fold

Document = str | tuple[str, ...]
Tokenizer = Callable[[str], Iterable[str]]


class Tokens(NamedTuple):
    words: np.ndarray  # the distinct words of this block,
    keys: np.ndarray  # and their hashes
    ids: np.ndarray  # for each token: its index in `words`,
    hashes: np.ndarray  # its word's hash,
    gaps: np.ndarray  # what separates it from the token before,
    forms: np.ndarray  # and whether it is a plain word (see `kernels`)
    starts: np.ndarray  # each document's first token, and then the number of tokens

    def plain(self) -> Tokens:
        """Without numbers, codes and single letters, which count as punctuation."""
        kept, gaps = np.flatnonzero(self.forms == kernels.PLAIN), kernels.plain_gaps(self.gaps, self.forms)
        ids, hashes, forms = self.ids[kept], self.hashes[kept], self.forms[kept]
        return Tokens(self.words, self.keys, ids, hashes, gaps, forms, self.plain_starts())

    def plain_starts(self) -> np.ndarray:
        return self.starts - np.searchsorted(np.flatnonzero(self.forms != kernels.PLAIN), self.starts)

    def among(self, keys: np.ndarray) -> np.ndarray:
        """For each token, whether its hash is one of these."""
        if not len(keys):
            return np.zeros(len(self.ids), bool)
        return (kernels.look_up(self.keys, keys) >= 0).take(self.ids)

    def owners(self) -> np.ndarray:
        """The document of each token."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def phrase(self, place: int, length: int) -> str:
        return " ".join(self.words[self.ids[place : place + length]])


def tokenise(
    documents: Sequence[Document], segment: bool = False, tokenizer: Tokenizer | None = None, version: int = 2
) -> Tokens:
    """Texts are cleaned and cut into words. Token lists, and a tokenizer's tokens, are taken as they are."""
    if tokenizer is not None:
        documents = [_call(tokenizer, each) if isinstance(each, str) else each for each in documents]
    cleaned = clean([each if isinstance(each, str) else "" for each in documents], segment, version)
    ready = np.array([not isinstance(each, str) for each in documents], bool)
    for row in np.flatnonzero(ready).tolist():
        cleaned[row] = "\0".join(documents[row])
    encoded = [text.encode(errors="replace") for text in cleaned]
    data = np.frombuffer(b"\0".join([*encoded, b""]), np.uint8)
    limits = np.cumsum([len(text) + 1 for text in encoded], dtype=np.int64)
    hashes, gaps, forms, begins, sizes, starts = kernels.scan(data, limits, ready)
    ids, firsts = kernels.number(hashes)
    words = kernels.spell(data, begins[firsts], sizes[firsts]).tobytes().decode().split("\0")[:-1]
    return Tokens(np.array(words, object), hashes[firsts], ids, hashes, gaps, forms, starts)


def spellings(words: Iterable[str]) -> frozenset[str]:
    """A user's words and phrases in the forms that tokens have: "L'été" gives "l'été" and "l été"."""
    words = [word.strip() for word in words]
    tokens = tokenise(words)
    cut = (tokens.phrase(start, end - start) for start, end in pairwise(tokens.starts))
    return frozenset([*map(fold, words), *cut]) - {""}


def cased_keys(words: Iterable[str]) -> np.ndarray:
    """The hashes of words as they are and with capitals, since ready-made tokens keep their case."""
    return keys_of({case(word) for word in words for case in (str, str.capitalize, str.upper)})


def keys_of(terms: Iterable[str]) -> np.ndarray:
    """The hash of each word or phrase."""
    data = "\0".join([*(term.replace("\0", " ") or " " for term in terms), ""]).encode(errors="replace")
    return kernels.scan(np.frombuffer(data, np.uint8), np.array([len(data)], np.int64), np.ones(1, bool))[0]


def missing_tokenizer(text: str) -> list[str]:
    """Stands in a loaded model for the tokenizer that its file could not hold."""
    raise InputError("This model had its own tokenizer. Open it with load(path, tokenizer=...).")


def _call(tokenizer: Tokenizer, text: str) -> tuple[str, ...]:
    tokens = tokenizer(text) if text.strip() else ()
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise InputError(f"The tokenizer must return a list of words, not {type(tokens).__name__}.")
    return tuple(word for word in map(str, tokens) if word.strip())
