"""Open what the user named, settle what its columns are for, and copy its rows into parts."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from hdptopics.errors import InputError
from hdptopics.readers import Counts, Dates, Options, Table, is_counts
from hdptopics.readers.part import key
from hdptopics.readers.source import open_source
from hdptopics.run import parts, seen
from hdptopics.run.manifest import Manifest
from hdptopics.run.parts import Part, Roles
from hdptopics.run.workers import Workers

log = logging.getLogger("hdptopics")


@dataclass(frozen=True)
class Request:
    """Input files, and all that the user said about them."""

    inputs: Sequence[str | Path]
    roles: Roles = field(default_factory=Roles)
    options: Options = field(default_factory=Options)
    vocab: str | Path | None = None


class Batch:
    """The documents that one command was given. A `run` supplies the columns that the user did not name."""

    def __init__(self, request: Request, run: Manifest | None = None) -> None:
        self.source: Any = _open(request)
        for note in self.source.notes:
            log.info(note)
        self.columns: list[str] = getattr(self.source, "columns", [])
        self.words: list[str] | None = getattr(self.source, "words", None)
        self.roles, self.dates = Roles(), None
        if run and (run.roles.text is None) != (self.words is not None):
            kind = "count files" if run.roles.text is None else "texts"
            raise InputError(f"This run was fitted to {kind}, so it needs {kind} here too.")
        if self.words is None:
            self.roles = _roles(self.source, request, run.roles if run else Roles())
        if self.roles.date:
            self.dates = self.source.dates(self.roles.date, self.roles.date_order)
            self.roles = replace(self.roles, date_order=self.dates.order)

    def skip_repeats(self, known: dict[str, str]) -> list[str]:
        """Leave out, and name, the inputs that have a `known` fingerprint or that repeat another."""
        given, self.source = self.source.sources, self.source.without(known)
        first = self.fingerprints | known
        kept = set(self.source.sources)
        skipped = [source for source in given if source not in kept]
        for source in skipped:
            earlier = first[source.fingerprint]
            same = "" if earlier == source.name else f", as {earlier}"
            log.info(f"Skipped {source.name}: the run has it already{same}.")
        return [source.name for source in skipped]

    @property
    def fingerprints(self) -> dict[str, str]:
        return {source.fingerprint: source.name for source in self.source.sources}

    def copy(
        self, folder: Path, workers: Workers, step: int = 0, first: int = 0, known: seen.Seen | None = None
    ) -> list[Part]:
        """Write the rows to `folder`, less those that are `known`. They follow `first` earlier rows."""
        folder.mkdir(exist_ok=True)
        pieces = [(f"part-{step:06d}-{number:06d}", piece) for number, piece in enumerate(self.source.parts)]
        copied = []
        for written in workers.map(partial(_copy, folder, self.roles, self.dates, self.words, known), pieces):
            for name, rows in written:
                copied.append(Part(name, rows, first, 0, self.roles))
                first += rows
        return copied


def _open(request: Request) -> Any:
    if is_counts(request.inputs, request.options):
        if request.roles != Roles():
            raise InputError("A count file has no columns, so leave out --text, --id, --date and --group.")
        return Counts(request.inputs, request.options, request.vocab)
    if request.vocab:
        raise InputError("--vocab names the words of a count file, but this input holds texts.")
    return Table(request.inputs, request.options)


def _roles(table: Table, request: Request, usual: Roles) -> Roles:
    present = set(map(key, table.columns))
    found: dict[str, str | None] = {}
    for role in ("text", "id", "date", "group"):
        given, default = getattr(request.roles, role), getattr(usual, role)
        name = given or (default if default and key(default) in present else None)
        found[role] = table.column(name) if name else None
        if default and not name and role != "text":
            log.info(f"There is no column {default!r}, so these rows have no {role}; --{role} names another.")
    if not found["text"]:
        found["text"] = table.text_column()
        if len(table.columns) > 1:
            log.info(f"The texts are taken from the column {found['text']!r}; --text names another.")
    if not found["id"] and "file" in present and all(Path(name).is_dir() for name in request.inputs):
        found["id"] = table.column("file")
    return Roles(**found, date_order=request.roles.date_order or usual.date_order)


def _copy(
    folder: Path,
    roles: Roles,
    dates: Dates | None,
    words: list[str] | None,
    known: seen.Seen | None,
    piece: tuple[str, Any],
) -> list[tuple[str, int]]:
    prefix, blocks = piece[0], piece[1].blocks()
    if words is not None:
        return parts.write((parts.count_rows(block, words) for block in blocks), folder, prefix)
    tables = (parts.text_rows(block, dates(block[roles.date]) if dates else None) for block in blocks)
    return parts.write((known.fresh(table, roles) for table in tables) if known else tables, folder, prefix)


def word_list(path: str) -> list[str]:
    """The words in a file, one a line or between commas."""
    cells = (cell for line in open_source(path, Options()).lines() for cell in re.split(r"[,;\t]", line))
    return [word for cell in cells if (word := cell.strip().strip('"'))]
