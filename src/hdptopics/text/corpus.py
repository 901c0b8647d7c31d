"""Users' texts, checked and cut into blocks."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from hdptopics.blocks import Blocks, is_dask
from hdptopics.errors import InputError
from hdptopics.text.sample import size
from hdptopics.text.tokens import Document

MAX_CHARACTERS = 10_000_000  # in one text
BLOCK_CHARACTERS = 4_000_000
BLOCK_DOCUMENTS = 20_000


def text_blocks(texts: Any, threads: int = 1) -> Blocks[list[Document]]:
    """Any iterable is read once and kept. A Dask bag or series is read by workers in each pass."""
    if isinstance(texts, Blocks):
        return texts
    if is_dask(texts):
        from hdptopics.blocks.cluster import ClusterBlocks

        return ClusterBlocks(texts.to_delayed(), read, threads)
    return Blocks(read(texts), threads)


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
