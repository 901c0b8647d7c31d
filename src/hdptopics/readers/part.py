"""The one mechanism under all tables: values become text, rows become blocks, blocks get their names."""

import datetime
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from hdptopics.errors import InputError
from hdptopics.readers import limits

BLOCK_CHARACTERS = 1 << 21

Row = Sequence[str]
Rows = Callable[[], Iterator[Row]]
Block = tuple[int, list[pa.Array]]  # the number of rows, and the columns that were asked for


def key(name: str) -> str:
    """What is left of a column's name when case and padding are ignored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """Call a blank name "column 3", and a repeated one "answer (2)"."""
    taken: dict[str, str] = {}
    copies: dict[str, int] = {}
    for number, written in enumerate(names, 1):
        name = base = " ".join(written.encode(errors="replace").decode().split()) or f"column {number}"
        while key(name) in taken:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        taken[key(name)] = name
    return tuple(taken.values())


def cell(value: Any) -> str:
    """A typed value as a person would have written it."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float():
            return "" if value != value else repr(value).removesuffix(".0")
        case datetime.datetime():
            return re.sub(r" 00:00:00$", "", value.isoformat(" "))
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() if all(isinstance(item, str) for item in value):
            return ", ".join(value)
        case list() if all(isinstance(item, str) or _is_styled(item) for item in value):
            return "".join(item if isinstance(item, str) else cell(item["text"]) for item in value)
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _is_styled(item: Any) -> bool:
    """A piece of a message in Telegram's exports, such as a word in bold."""
    return isinstance(item, dict) and item.keys() >= {"type", "text"}


def strings(texts: Sequence[str]) -> pa.Array:
    """An Arrow array, made from buffers because `pyarrow.array` imports pandas."""
    pieces: Sequence[str | bytes] = texts
    if (joined := "".join(texts)).isascii():
        data = joined.encode()
    else:
        pieces = encoded = [text.encode(errors="replace") for text in texts]  # JSON can hold half a character
        data = b"".join(encoded)
    offsets = np.fromiter(chain([0], map(len, pieces)), np.int32, len(texts) + 1).cumsum(dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(data))


def joined(columns: Sequence[pa.Array]) -> pa.Array:
    """One text for each row: its cells that are not blank, with an empty line between them."""
    if len(columns) == 1:
        return columns[0]
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    return strings(["\n\n".join(filter(str.strip, cells)) for cells in rows])


def gather(name: str, rows: Rows, positions: Sequence[int], wanted: Sequence[int]) -> Iterator[Block]:
    """Turn rows of equal length into blocks of columns; column `i` is at `positions[i]` in a row."""
    remaining = rows()
    for first in remaining:
        cells: list[str] = []  # one flat list spares the garbage collector
        width, size = len(first), 0
        overhead = 16 * width + 64  # short cells cost more than their characters
        for row in chain([first], remaining):
            cells += row
            size += (characters := len("".join(row))) + overhead
            if characters > limits.CELL:
                raise InputError(f"{name} has a row of over {limits.CELL:,} characters, which is the limit.")
            if size >= BLOCK_CHARACTERS:
                break
        yield len(cells) // width, [strings(cells[positions[i] :: width]) for i in wanted]


@dataclass(frozen=True)
class Part:
    """A piece of a table that can be pickled and read by itself, wherever its file is visible."""

    names: tuple[str, ...]  # its own columns
    read: Callable[[Sequence[int]], Iterator[Block]]
    texts: tuple[str, ...] = ()  # the columns that make a document, where the format says so
    date: str | None = None  # and the one that dates it
    columns: tuple[str, ...] = ()  # the columns of the whole table

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Batches of text without nulls. A column that only other inputs have is blank."""
        columns = list(columns or self.columns)
        own = {key(name): i for i, name in enumerate(self.names)}
        found = [own.get(key(name)) for name in columns]
        wanted = sorted({i for i in found if i is not None})
        for rows, arrays in self.read(wanted):
            read = dict(zip(wanted, arrays, strict=True))
            yield pa.RecordBatch.from_arrays(
                [strings([""] * rows) if i is None else read[i] for i in found], columns
            )


def part_of(
    name: str, columns: Sequence[str], rows: Rows, texts: tuple[str, ...] = (), date: str | None = None
) -> Part:
    """The part whose rows have one cell for each of `columns`."""
    return Part(tuple(columns), partial(gather, name, rows, range(len(columns))), texts, date)
