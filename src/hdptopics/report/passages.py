"""Example documents as the page shows them: the telling part, with the topic's words marked."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from hdptopics.findings import Summary, Topics

Marks = Callable[[str], Iterable[tuple[int, int, int]]]  # a text's modelled words: start, end, column

EXAMPLES = 4
MARKED_WORDS = 30
LENGTH = 520  # characters
LEAD_IN = 80


def passages(topics: Topics, summary: Summary, marks: Marks | None) -> dict[int, list[dict[str, Any]]]:
    """Each topic's examples. `pieces` are plain and marked text in turn."""
    shown: dict[int, list[dict[str, Any]]] = {}
    for topic, columns in topics.columns(n=MARKED_WORDS).items():
        wanted, words = set(columns.tolist()), [str(topics.vocabulary[column]) for column in columns]
        for name, share, whole, _ in summary.examples(topic, EXAMPLES):
            start, end = _window(whole, words)
            text = "…" * (start > 0) + whole[start:end] + "…" * (end < len(whole))
            spans = sorted((a, b) for a, b, column in (marks(text) if marks else ()) if column in wanted)
            example = {"name": str(name), "share": round(share, 3), "pieces": _pieces(text, spans)}
            shown.setdefault(topic, []).append(example)
    return shown


def _pieces(text: str, spans: list[tuple[int, int]]) -> list[str]:
    cuts = [0]
    for span in spans:
        if cuts[-1] <= span[0]:
            cuts += span
    return [text[a:b] for a, b in pairwise([*cuts, len(text)])]


def _window(text: str, words: list[str]) -> tuple[int, int]:
    """The opening, cut at a space, unless a later stretch brings in twice as many of the words."""
    firsts = sorted(position for position in map(text.lower().find, words) if position >= 0)

    def words_from(start: int) -> int:
        return bisect_left(firsts, start + LENGTH) - bisect_left(firsts, start)

    start = max((max(position - LEAD_IN, 0) for position in firsts), key=words_from, default=0)
    if words_from(start) < 2 * words_from(0):
        start = 0
    if start:
        start = text.find(" ", start, start + LEAD_IN) + 1 or start
    space = text.find(" ", start + LENGTH, start + LENGTH + LEAD_IN)
    return start, space if space > 0 else min(len(text), start + LENGTH + LEAD_IN)
