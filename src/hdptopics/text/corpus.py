"""Texts read once into blocks, and maps and sums over those blocks in bounded memory."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from itertools import islice
from operator import add
from typing import Any, Generic, TypeVar

from scipy.sparse import csr_matrix, vstack

from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.text.sample import size
from hdptopics.text.tokens import Document

Block = TypeVar("Block")
Result = TypeVar("Result")

MAX_CHARACTERS = 10_000_000  # in one text
BLOCK_CHARACTERS = 4_000_000
BLOCK_DOCUMENTS = 20_000
BLOCKS_IN_MEMORY = 12
MAX_THREADS = 4  # more would only wait for the interpreter, each holding a block


def read(texts: Iterable[Any]) -> Iterator[list[Document]]:
    """Check the texts and cut them into blocks. There is always one block, if only an empty one."""
    if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or _is_table(texts):
        raise InputError(
            f"Expected a list or a column of texts, not a {type(texts).__name__}. "
            "Pass [text] for one text and table[name] for a column; HDP takes counts."
        )
    block: list[Document] = []
    room = BLOCK_CHARACTERS
    for number, text in enumerate(texts, 1):
        if room <= 0 or len(block) == BLOCK_DOCUMENTS:
            yield block
            block, room = [], BLOCK_CHARACTERS
        block.append(text if type(text) is str else _document(text, number))
        characters = size(block[-1])
        if characters > MAX_CHARACTERS:
            raise InputError(
                f"Text {number:,} is over the limit of {MAX_CHARACTERS:,} characters. Cut it up."
            )
        room -= characters
    yield block


def _is_table(texts: object) -> bool:
    return hasattr(texts, "columns") or hasattr(texts, "tocsr")


def _document(value: Any, number: int) -> Document:
    if hasattr(value, "as_py"):  # a cell of an Arrow column
        value = value.as_py()
    if isinstance(value, bytes | bytearray | Mapping):
        raise InputError(f"Text {number:,} is {type(value).__name__}; expected a string or a list of words.")
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, Iterable):
        return "" if str(value) in ("None", "nan", "<NA>", "NaT") else str(value)
    tokens = tuple(value)
    if not all(isinstance(token, str) for token in tokens):
        raise InputError(f"Text {number:,} is a list of something other than words. For counts, use HDP.")
    return tuple(filter(str.strip, tokens))


def stacked(blocks: list[csr_matrix]) -> csr_matrix:
    return blocks[0] if len(blocks) == 1 else vstack(blocks, format="csr")


class Blocks(Generic[Block]):
    """Blocks that can be read again and again. All but the first few wait in a private temporary file."""

    def __init__(self, blocks: Iterable[Block], threads: int = 1) -> None:
        self._threads = min(threads, MAX_THREADS)
        blocks = iter(blocks)
        self._first = list(islice(blocks, BLOCKS_IN_MEMORY))
        self._offsets: list[int] = []
        self._lock = threading.Lock()
        for block in blocks:
            if not self._offsets:
                self._file = tempfile.TemporaryFile(prefix="hdptopics-")  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._offsets.append(self._file.tell())
            pickle.dump(block, self._file, pickle.HIGHEST_PROTOCOL)

    def __iter__(self) -> Iterator[Block]:
        yield from self._first
        for offset in self._offsets:
            with self._lock:
                self._file.seek(offset)
                block = pickle.load(self._file)
            yield block

    def map(self, function: Callable[[Block], Result]) -> "Blocks[Result]":
        return Blocks(self._results(function), self._threads)

    def sum(self, function: Callable[[Block], Result]) -> Result:
        """Results are added in the order of the blocks."""
        return reduce(add, self._results(function))

    def matrix(self) -> Any:
        """Blocks of counts, as `HDP` takes them."""
        return self if self._offsets else stacked(self._first)

    def _results(self, function: Callable[[Block], Result]) -> Iterator[Result]:
        blocks = iter(self)
        with Threads(min(self._threads, len(self._first))) as threads:
            while batch := list(islice(blocks, 2 * self._threads)):
                yield from threads.map(function, batch)
