"""Several inputs, read as one."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, Self

from hdptopics.errors import InputError
from hdptopics.readers.source import Source


class Inputs:
    """Several sources read as one, each with the parts that it is read in."""

    def __init__(self, inputs: Sequence[Any]) -> None:
        if not inputs:
            raise InputError("There is no input. Name a file, a folder, or - for standard input.")
        self.notes: list[str] = []
        self.opened: list[tuple[Any, list[Any]]] = []  #: each source, with its parts

    def _filled(self, sources: list[Source]) -> list[Source]:
        """Leave out, with a note, the files of no bytes, which are in no format."""
        empty = [source for source in sources if not source.head(1)]
        self.notes += [f"{source.name} is empty." for source in empty]
        return [source for source in sources if source not in empty]

    @property
    def sources(self) -> list[Any]:
        return [source for source, _ in self.opened]

    @property
    def parts(self) -> list[Any]:
        """Small picklable pieces, in order, each of which reads its own `blocks()`."""
        return [part for _, parts in self.opened for part in parts]

    def without(self, fingerprints: Iterable[str]) -> Self:
        """The same inputs, less those with one of these fingerprints and those that repeat another."""
        seen, rest = set(fingerprints), copy.copy(self)
        rest.opened = []
        for source, parts in self.opened:
            if source.fingerprint not in seen:
                seen.add(source.fingerprint)
                rest.opened.append((source, parts))
        return rest
