"""A bounded sample of a corpus, which is the same however the corpus is ordered or cut into blocks."""

import re
from collections import Counter
from dataclasses import dataclass
from math import ceil
from operator import itemgetter
from typing import Any, Self
from zlib import crc32

from hdptopics.text.tokens import Document

MAX_PIECES = 20_000
MAX_CHARACTERS = 3_000_000
_OWN_PIECES = 30  # of one text, so that it cannot fill the sample
_PIECE_TOKENS = 500
_PIECE = re.compile(r".{1,3000}\S{0,300}", re.DOTALL)


@dataclass(frozen=True)
class TextSample:
    """The distinct pieces of text with the smallest hashes. A document is one piece, unless it is long."""

    copies: Counter[tuple[int, Document]]  # by hash and piece, in the order of the hashes

    @classmethod
    def of(cls, documents: list[Document]) -> Self:
        pieces = [piece for each in documents for piece in ([each] if size(each) <= 3000 else _pieces(each))]
        return cls._trimmed(Counter(zip(map(_hash, pieces), pieces, strict=True)))

    def __add__(self, other: Self) -> Self:
        return self._trimmed(self.copies + other.copies)

    @property
    def pieces(self) -> list[Document]:
        return [piece for _, piece in self.copies]

    @classmethod
    def _trimmed(cls, copies: Counter[tuple[int, Document]]) -> Self:
        kept: Counter[tuple[int, Document]] = Counter()
        room = MAX_CHARACTERS
        for key in sorted(copies, key=itemgetter(0))[:MAX_PIECES]:
            if room < 0:
                break
            kept[key] = copies[key]
            room -= size(key[1])
        return cls(kept)


def size(document: Document) -> int:
    """Characters, or for a token list about as many as its text would have."""
    return len(document) if isinstance(document, str) else 6 * len(document)


def _pieces(document: Document) -> list[Any]:
    if isinstance(document, str):
        pieces = _PIECE.findall(document)
    else:
        pieces = [document[at : at + _PIECE_TOKENS] for at in range(0, len(document), _PIECE_TOKENS)]
    return pieces[:: ceil(len(pieces) / _OWN_PIECES)]


def _hash(piece: Document) -> int:
    return crc32((piece if isinstance(piece, str) else " ".join(piece)).encode(errors="replace"))
