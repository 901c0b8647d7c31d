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
        wanted = set(columns.tolist())
        for name, share, text, _ in summary.examples(topic, EXAMPLES):
            spans = sorted((a, b) for a, b, column in (marks(text) if marks else ()) if column in wanted)
            example = {"name": str(name), "share": round(share, 3), "pieces": _pieces(text, spans)}
            shown.setdefault(topic, []).append(example)
    return shown


def _pieces(text: str, spans: list[tuple[int, int]]) -> list[str]:
    start, end = _window(text, [begin for begin, _ in spans])
    cuts = [start]
    for span in spans:
        if cuts[-1] <= span[0] and span[1] <= end:
            cuts += span
    pieces = [text[a:b] for a, b in pairwise([*cuts, end])]
    pieces[0] = ("…" if start else "") + pieces[0]
    pieces[-1] += "…" if end < len(text) else ""
    return pieces


def _window(text: str, marked: list[int]) -> tuple[int, int]:
    """The stretch with the most marks, cut at spaces. The opening wins unless another has twice as many."""

    def marks_from(start: int) -> int:
        return bisect_left(marked, start + LENGTH) - bisect_left(marked, start)

    start = max((max(position - LEAD_IN, 0) for position in marked), key=marks_from, default=0)
    if marks_from(start) < 2 * marks_from(0):
        start = 0
    if start:
        start = text.find(" ", start, start + LEAD_IN) + 1 or start
    space = text.find(" ", start + LENGTH, start + LENGTH + LEAD_IN)
    return start, space if space > 0 else min(len(text), start + LENGTH + LEAD_IN)
