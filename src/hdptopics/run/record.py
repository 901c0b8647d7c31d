"""The small facts of a run, which are stored as JSON."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.run.results import Records, Roles


class Part(NamedTuple):
    """`first` rows come before it in the run, and it arrived with `update`."""

    first: int
    rows: int
    update: int

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.rows)

    def item(self, kind: str) -> str:
        return f"{kind}/{self.first}"


@dataclass
class Record:
    roles: Roles  # as chosen for the fit, and so the default for later inputs
    credit: str = ""
    columns: list[str] = field(default_factory=list)  # the rows' own, over all inputs
    parts: list[Part] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # fingerprint: name
    skipped_inputs: list[str] = field(default_factory=list)
    repeated_rows: int = 0
    statuses: dict[str, dict[str, int]] = field(default_factory=dict)  # for each part, its rows with each
    notes: list[str] = field(default_factory=list)
    pending: list[int] = field(default_factory=list)  # decided rows that the model has not learned from
    subtopics: int = 0  # the most columns that a stored placement has

    @property
    def rows(self) -> int:
        return self.parts[-1].span.stop if self.parts else 0

    def export(self) -> dict[str, Any]:
        return vars(self) | {"roles": vars(self.roles)}

    @classmethod
    def restore(cls, fields: dict[str, Any]) -> Record:
        parts = [Part(*part) for part in fields["parts"]]
        return cls(**{**fields, "roles": Roles.restore(fields["roles"]), "parts": parts})


class Outline(NamedTuple):
    """What readers need of the model and its tree, in a form that needs no library."""

    successors: list[int]  # for each id so far, the live one that stands for it
    events: Records
    joins: list[tuple[int, int, float]]
    most_topics: int
    update: int
    encoder: str
    rounds: Records  # of learning

    def resolve(self, topic: int) -> int:
        if topic not in range(len(self.successors)):
            raise InputError(f"There is no topic {topic!r}: ids run from 0 to {len(self.successors) - 1}.")
        return self.successors[int(topic)]


class Style(NamedTuple):
    """The report's options. They are no step's doing, so `undo` never brings back text that was hidden."""

    title: str
    with_text: bool

    def changed(self, title: str | None, with_text: bool | None) -> Style:
        return Style(title or self.title, self.with_text if with_text is None else with_text)


def dumped(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=lambda number: number.item()).encode()
