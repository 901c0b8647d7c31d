"""One name for a group, however its rows spell it: "North", "north " and "NORTH." are the same."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import pyarrow.compute as pc

from hdptopics.findings.summary import MOST_GROUPS
from hdptopics.readers.part import key
from hdptopics.run.parts import Part
from hdptopics.run.workers import Workers


def learn(known: dict[str, str], parts: Sequence[Part], folder: Path, workers: Workers) -> None:
    """Add to `known` each new group's commonest spelling in the first part that has it."""
    for spellings in workers.map(partial(_spellings, folder), [part for part in parts if part.roles.group]):
        for spelling in spellings:
            if len(known) < MOST_GROUPS:
                known.setdefault(_key(spelling), spelling.strip())


def named(cells: list[str], known: dict[str, str]) -> list[str]:
    names = {cell: known.get(_key(cell), _key(cell)) for cell in set(cells)}
    return [names[cell] for cell in cells]


def _key(spelling: str) -> str:
    return key(spelling).removesuffix(".")


def _spellings(folder: Path, part: Part) -> Iterable[str]:
    counts = pc.value_counts(part.read(folder, [str(part.roles.group)])[0]).to_pylist()
    return [entry["values"] for entry in sorted(counts, key=lambda entry: -entry["counts"])]
