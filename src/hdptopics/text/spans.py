"""Where a text's tokens stand in the text as it was written."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise

from hdptopics.text.cleaning import fold, pattern, split_words

Span = tuple[int, int]

_WORD = (
    r"[a-zA-Z](?:\+\+|#)(?!\p{L})|[a-zA-Z]+[nN]['’´][tT]\b"
    r"|[\p{L}\p{N}][\p{L}\p{M}\p{N}\xad\u200c\u200d]*(?:[-_&\u2010\u2011][\p{L}\p{N}][\p{L}\p{M}\p{N}]*)*"
)
_SAME = str.maketrans({"\xad": None, "'": None, "ı": "i", "\u2010": "-"})


def locate(text: str, words: Iterable[str], segment: bool) -> list[Span | None]:
    """The span of each word, in order. It is None for a word that cleaning respelled."""
    spans, places = list(_spans(text, segment)), defaultdict(list)
    for place, (start, end) in enumerate(spans):
        places[fold(text[start:end]).translate(_SAME)].append(place)
    found: list[Span | None] = []
    at = 0
    for word in words:
        own = places.get(word.lower().translate(_SAME), [])
        index = bisect_left(own, at)
        if index == len(own):
            found.append(None)
        else:
            found.append(spans[own[index]])
            at = own[index] + 1
    return found


def without(text: str, spans: list[Span | None], unwanted: Iterable[bool]) -> str:
    """The text less each run of unwanted words, with what stands between them and the punctuation after."""
    kept, at = [], 0
    located = [(span, drop) for span, drop in zip(spans, unwanted, strict=True) if span]
    for drop, run in groupby(located, key=lambda each: each[1]):
        if drop:
            own = [span for span, _ in run]
            kept.append(text[at : own[0][0]])
            at = pattern(r"\p{P}*").match(text, own[-1][1]).end()
    return " ".join([*kept, text[at:]])


def _spans(text: str, segment: bool) -> Iterator[Span]:
    for word in pattern(_WORD).finditer(text):
        if segment and not word[0].isascii():
            yield from pairwise(accumulate(map(len, split_words(word[0])), initial=word.start()))
        else:
            yield word.span()
