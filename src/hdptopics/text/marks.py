"""Where the counted words and phrases stand in a text as it was written."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from hdptopics.text.cleaning import fold, pattern, split_words
from hdptopics.text.preparation import Preparation
from hdptopics.text.tokens import Tokenizer

_WORD = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\xad\u200c\u200d]*(?:[-_&][\p{L}\p{N}][\p{L}\p{M}\p{N}]*)*"


def find(preparation: Preparation, text: str, tokenizer: Tokenizer | None) -> list[tuple[int, int, int]]:
    """(start, end, column) for each term that the text has counted; the longest term wins."""
    bag = preparation.rules.bag([text], tokenizer)
    pairs = zip(bag.terms, preparation.vocabulary.columns(bag.terms, bag.keys).tolist(), strict=True)
    columns = {fold(term): column for term, column in pairs if column >= 0}
    spans = list(_spans(text, preparation.rules.segment))
    words = [fold(text[start:end]).replace("\xad", "") for start, end in spans]
    found, at = [], 0
    while at < len(words):
        length = next((n for n in (3, 2) if " ".join(words[at : at + n]) in columns), 1)
        if (column := columns.get(" ".join(words[at : at + length]))) is not None:
            found.append((spans[at][0], spans[at : at + length][-1][1], column))
        at += length
    return found


def _spans(text: str, segment: bool) -> Iterator[tuple[int, int]]:
    for word in pattern(_WORD).finditer(text):
        pieces = split_words(word[0]) if segment and not word[0].isascii() else [word[0]]
        edges = list(accumulate(map(len, pieces), initial=word.start()))
        yield from pairwise(edges)
