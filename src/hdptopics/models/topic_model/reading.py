"""Texts to `Documents`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from hdptopics.blocks.documents import UNDECIDED, Documents
from hdptopics.core.threads import Threads
from hdptopics.encoders import Encoder
from hdptopics.errors import InputError
from hdptopics.text import kernels
from hdptopics.text.preparation import Counted, Preparation
from hdptopics.text.tokens import Document, Tokenizer

STEP = 1000  #: texts that a contextual encoder reads between two reports of progress
Callback = Callable[[str, int, int | None], object]


def keys_of(texts: Sequence[Document]) -> np.ndarray:
    """A hash of each text, whatever its case and spacing."""
    words = ((text if isinstance(text, str) else " ".join(text)).lower().split() for text in texts)
    digests = (blake2b(" ".join(each).encode(errors="replace"), digest_size=8).digest() for each in words)
    return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64)


class Known(NamedTuple):
    """Something of each of some texts, by their keys."""

    keys: np.ndarray
    values: np.ndarray

    def fill(self, keys: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Write into `values` those that are known, and say which they are."""
        found = kernels.look_up(keys, self.keys)
        values[found >= 0] = self.values[found[found >= 0]]
        return found >= 0


@dataclass(frozen=True)
class Reader:
    text: Preparation
    tokenizer: Tokenizer | None
    encoder: Encoder
    vectors: tuple[Known, ...] = ()  #: these are not encoded again
    decisions: tuple[Known, ...] = ()
    threads: int = 1

    def documents(
        self, texts: list[Document], counted: Counted | None = None, vectors: np.ndarray | None = None,
        callback: Callback | None = None,
    ) -> Documents:  # fmt: skip
        """With a vector, a text of rare words can have a topic. Pass whatever is at hand already."""
        documents = Documents.of(*(counted or self.text.count(texts, self.tokenizer)))
        keys, status = keys_of(texts), documents.status
        if self.encoder.dimensions:
            status = np.where(status == "only rare words", "ok", status)
        if vectors is None:
            vectors = self.encoded(texts, keys, status == "ok", callback)
        return self.decided(replace(documents, status=status, vectors=vectors, keys=keys))

    def decided(self, documents: Documents) -> Documents:
        """With what the user has said of these texts."""
        decisions = np.full(len(documents), UNDECIDED)
        for known in self.decisions:
            known.fill(documents.keys, decisions)
        return replace(documents, decisions=decisions)

    def given(self, vectors: Known | None) -> Reader:
        """With vectors that the user has made."""
        if vectors is None:
            return self
        if (
            self.encoder.name not in ("function", "vectors")
            or vectors.values.shape[1] != self.encoder.dimensions
        ):
            raise InputError(
                f"This model learned with {self.encoder.description} "
                f"({self.encoder.dimensions} numbers a text), and cannot run with these vectors."
            )
        return replace(self, vectors=(*self.vectors, vectors))

    def encoded(
        self, texts: list[Document], keys: np.ndarray, wanted: np.ndarray, callback: Callback | None = None
    ) -> np.ndarray:
        """The vectors of the `wanted` texts, each distinct one being encoded once."""
        vectors, waiting = np.zeros((len(texts), self.encoder.dimensions), np.int8), wanted.copy()
        if not self.encoder.dimensions:
            return vectors
        for known in self.vectors:
            waiting &= ~known.fill(keys, vectors)
        rows = np.flatnonzero(waiting)
        numbers, firsts = kernels.number(keys[rows])
        prose, parts = self.text.rules.prose([texts[row] for row in rows[firsts]], self.tokenizer), []
        step = STEP if self.encoder.model else max(len(prose), 1)
        with Threads(self.threads) as threads:
            for done in range(0, len(prose), step):
                parts.append(self.encoder.encode(prose[done : done + step], threads))
                if callback:
                    callback("Encoding", done + len(parts[-1]), len(prose))
        vectors[rows] = np.vstack([vectors[:0], *parts])[numbers]
        return vectors
