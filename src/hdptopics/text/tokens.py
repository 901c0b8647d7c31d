"""A block of documents as arrays of tokens."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hdptopics.errors import InputError
from hdptopics.text import kernels
from hdptopics.text.cleaning import clean, fold

Document = str | tuple[str, ...]
Tokenizer = Callable[[str], Iterable[str]]


class Tokens(NamedTuple):
    words: np.ndarray  # the distinct words of this block
    ids: np.ndarray  # for each token: its index in `words`,
    hashes: np.ndarray  # its word's hash,
    gaps: np.ndarray  # and what separates it from the token before (see `kernels`)
    starts: np.ndarray  # each document's first token, and then the number of tokens

    def owners(self) -> np.ndarray:
        """The document of each token."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def phrase(self, place: int, length: int) -> str:
        return " ".join(self.words[self.ids[place : place + length]])


def tokenise(
    documents: Sequence[Document], segment: bool = False, tokenizer: Tokenizer | None = None
) -> Tokens:
    """Texts are cleaned and cut into words. Token lists, and a tokenizer's tokens, are taken as they are."""
    if tokenizer is not None:
        documents = [_call(tokenizer, each) if isinstance(each, str) else each for each in documents]
    prose = (clean(each, segment, 1) if isinstance(each, str) else "\0".join(each) for each in documents)
    encoded = [text.encode(errors="replace") for text in prose]
    data = np.frombuffer(b"\0".join([*encoded, b""]), np.uint8)
    limits = np.cumsum([len(text) + 1 for text in encoded], dtype=np.int64)
    ready = np.array([not isinstance(each, str) for each in documents], bool)
    hashes, gaps, begins, sizes, starts = kernels.scan(data, limits, ready)
    ids, firsts = kernels.number(hashes)
    words = kernels.spell(data, begins[firsts], sizes[firsts]).tobytes().decode().split("\0")[:-1]
    return Tokens(np.array(words, object), ids, hashes, gaps, starts)


def spellings(words: Iterable[str]) -> frozenset[str]:
    """Stop words in the forms that tokens have: "Don't" gives "don't" and "don"."""
    words = [fold(word).strip() for word in words]
    return frozenset([*words, *tokenise([word for word in words if " " not in word]).words])


def keys_of(terms: Iterable[str]) -> np.ndarray:
    """The hash of each word or phrase."""
    return tokenise([tuple(term.replace("\0", " ") or " " for term in terms)]).hashes


def missing_tokenizer(text: str) -> list[str]:
    """Stands in a loaded model for the tokenizer that its file could not hold."""
    raise InputError("This model had its own tokenizer. Open it with load(path, tokenizer=...).")


def _call(tokenizer: Tokenizer, text: str) -> tuple[str, ...]:
    tokens = tokenizer(text) if text.strip() else ()
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise InputError(f"The tokenizer must return a list of words, not {type(tokens).__name__}.")
    return tuple(word for word in map(str, tokens) if word.strip())
