"""What a page says beyond the findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Context:
    title: str = "Topics"
    text: bool = True  #: if false, no row's text or name is in the page
    notes: Sequence[str] = ()
    credit: str = ""
    history: Sequence[Any] = ()  #: the model's `documents`, `topics` and `score` in each round
    joins: Sequence[tuple[int, int, float]] = ()  #: the order in which the topics would join
    alerts: Sequence[Any] = ()  #: a run's alerts: the newest update first, and within it the most striking
    update: int = 0  #: the number of the latest update
    effects: Sequence[Mapping[str, Any]] = ()  #: the rows of effects.csv
