"""Open what the user named, and copy its rows into parts."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from hdptopics.blocks import Executor
from hdptopics.errors import InputError
from hdptopics.findings import columns
from hdptopics.readers import Counts, Dates, Options, Table, is_counts
from hdptopics.readers.part import key
from hdptopics.readers.source import open_source
from hdptopics.run import parts, repeats
from hdptopics.run.parts import Rows
from hdptopics.run.results import Input, Inputs, Preview, Reading, Roles
from hdptopics.run.roles import given_roles, settled_roles

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_NAMED = 5  # inputs, in the history and in an alert

log = logging.getLogger("hdptopics")


@dataclass(frozen=True)
class Staged:
    """A part in a scratch file, where a cluster's workers can read it."""

    path: Path
    keys: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    def read(self) -> Rows:
        return Rows.read(self.path)


class Batch:
    """The documents of one call. A run's `usual` roles supply the columns that the user did not name.

    Unless the model is `learning` from them, they need no weights.
    """

    def __init__(
        self, inputs: Inputs, reading: Reading, usual: Roles | None = None, *, learning: bool = True
    ) -> None:
        given, names = given_roles(reading), _listed(inputs)
        self.source = _open(names, reading, given)
        self.columns: list[str] = getattr(self.source, "columns", [])
        self.words: list[str] | None = getattr(self.source, "words", None)
        self.roles, self._dates = Roles(), None
        if usual and bool(usual.text) != (self.words is None):
            kind = "texts" if usual.text else "count files"
            raise InputError(f"This run was fitted to {kind}, so it needs {kind} here too.")
        if self.words is None:
            self.roles = settled_roles(self.source, given, usual or Roles(), learning=learning)
        if not self.roles.id and "file" in self.columns and all(map(_is_folder, names)):
            self.roles = replace(self.roles, id="file")
        if self.roles.date:
            self._dates = self.source.dates(self.roles.date, self.roles.date_order)
            self.roles = replace(self.roles, date_order=self._dates.order)
        if self.roles.weight:
            columns.weights(self.source.texts(self.roles.weight), self.roles.weight)

    def skip_known(self, known: dict[str, str]) -> list[str]:
        """Leave out, and name, the inputs that have a `known` fingerprint or that repeat another."""
        given, self.source = self.source.sources, self.source.without(known)
        first = self.fingerprints | known
        kept = set(map(id, self.source.sources))
        skipped = [source for source in given if id(source) not in kept]
        for source in skipped:
            earlier = first[source.fingerprint]
            same = "" if earlier == source.name else f", as {earlier}"
            log.info(f"Skipped {source.name}: the run has it already{same}.")
        return [source.name for source in skipped]

    @property
    def fingerprints(self) -> dict[str, str]:
        return {source.fingerprint: source.name for source in self.source.sources}

    def names(self, most: int = MOST_NAMED) -> str:
        names = [Path(source.name).resolve().name for source in self.source.sources]
        return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

    def stage(self, folder: Path, workers: Executor) -> list[list[Staged]]:
        """Write the rows to `folder`, and give the parts of each input."""
        opened = self.source.opened
        pieces = [(n, piece) for n, (_, own) in enumerate(opened) for piece in own]
        staged: list[list[Staged]] = [[] for _ in opened]
        copy = _Copier(folder, self.roles, self._dates, self.words)
        for (n, _), written in zip(
            pieces, workers.map(copy, list(enumerate(p for _, p in pieces))), strict=True
        ):
            staged[n] += written
        return staged


@dataclass(frozen=True)
class _Copier:
    folder: Path
    roles: Roles
    dates: Dates | None
    words: list[str] | None

    def __call__(self, numbered: tuple[int, Any]) -> list[Staged]:
        number, piece = numbered
        staged: list[Staged] = []
        for rows in (cut for block in piece.blocks() for cut in self._rows(block).cut()):
            staged.append(Staged(self.folder / f"{number}-{len(staged)}", repeats.keys(rows, self.roles.id)))
            staged[-1].path.write_bytes(rows.pack())
        return staged

    def _rows(self, block: Any) -> Rows:
        if self.words is not None:
            return Rows.of_counts(block, self.words)
        table = pa.table(block)
        if self.dates:
            table = table.append_column(parts.DATE, pa.array(self.dates(block[self.roles.date]), pa.date32()))
        if self.roles.weight:
            table = table.append_column(parts.WEIGHT, pa.array(columns.numbers(block[self.roles.weight])))
        return Rows(table, self.roles)


def without_repeats(inputs: list[list[Staged]], known: np.ndarray) -> Iterator[Staged]:
    """The parts of each input in turn, less the rows that are `known` or that an earlier input has."""
    for staged in filter(None, inputs):
        keys = np.concatenate([part.keys for part in staged])
        fresh = ~repeats.repeated(keys, known)
        known = np.concatenate([known, keys[fresh]])
        for part, kept in zip(staged, np.split(fresh, np.cumsum(list(map(len, staged)))), strict=False):
            if not kept.all():
                part.path.write_bytes(part.read()[np.flatnonzero(kept)].pack())
            if kept.any():
                yield Staged(part.path, part.keys[kept])


def preview(inputs: Inputs, n: int, reading: Reading) -> Preview:
    table = Table(_listed(inputs), _options(reading))
    first = next(table.blocks(), None) or pa.record_batch({name: [] for name in table.columns})
    try:
        text = table.text_columns()
    except InputError:
        text = []
    return Preview(table.columns, text[0] if len(text) == 1 else None, first[:n].to_pandas(), table.notes)


def read_table(table: Input, usual_sheet: str, sheet: str | None = None) -> "DataFrame":
    """A table of the user's, such as a codebook, with every cell as text and its headings folded.

    Among several sheets, the `usual_sheet` of our own workbooks is taken unless another is named.
    """
    try:
        opened = Table([table], Options(sheet=sheet or usual_sheet))
    except InputError:  # it has no such sheet; any other fault comes up again
        opened = Table([table], Options(sheet=sheet))
    for note in opened.notes:
        log.info(note)
    schema = pa.schema(dict.fromkeys(opened.columns, pa.string()))
    return pa.Table.from_batches(opened.blocks(), schema).to_pandas().rename(columns=key)


def word_list(path: PathLike[str]) -> list[str]:
    """The words in a file, one a line or between commas."""
    lines = open_source(Path(path), Options()).lines()
    return [word for line in lines for cell in re.split(r"[,;\t]", line) if (word := cell.strip().strip('"'))]


def _listed(inputs: Any) -> list[Any]:
    if getattr(inputs, "ndim", None) == 1 and hasattr(inputs, "to_frame"):  # a Series
        return [inputs.to_frame(inputs.name or "text")]
    return [inputs] if isinstance(inputs, str | PathLike) or hasattr(inputs, "columns") else list(inputs)


def _is_folder(name: object) -> bool:
    return isinstance(name, str | PathLike) and Path(name).is_dir()


def _options(reading: Reading) -> Options:
    if unknown := reading.keys() - Reading.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    given: dict[str, Any] = {option.name: reading.get(option.name) for option in fields(Options)}
    return Options(**given)


def _open(names: list[Any], reading: Reading, given: Roles) -> Any:
    options, vocab = _options(reading), reading.get("vocab")
    counts = is_counts(names, options)
    if counts and given != Roles():
        raise InputError(
            "A count file has no columns, so leave out `text=`, `id=`, `date=`, `group=` and `weight=`."
        )
    if vocab and not counts:
        raise InputError("`vocab=` names the words of a count file, but this input holds texts.")
    source = Counts(names, options, Path(vocab) if vocab else None) if counts else Table(names, options)
    for note in source.notes:
        log.info(note)
    return source
