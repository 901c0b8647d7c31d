"""The same maps and sums over blocks, on the partitions of a Dask bag or series."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import add
from typing import Any

import dask
import dask.array
from scipy.sparse import csr_matrix

from hdptopics.text.corpus import Block, Blocks, Result, read, stacked
from hdptopics.text.tokens import Document

FAN_IN = 4


class ClusterBlocks(Blocks[Block]):
    """Each part is a delayed list of blocks. What `map` makes stays on the workers; only sums come back."""

    def __init__(self, parts: list[Any]) -> None:
        self._parts = parts

    @staticmethod
    def of(texts: Any) -> "ClusterBlocks[list[Document]]":
        """The texts are read again for each pass, and so are never all in memory."""
        return ClusterBlocks([dask.delayed(_read)(part) for part in texts.to_delayed()])

    def __iter__(self) -> Iterator[Block]:
        for part in self._parts:
            yield from part.compute()

    def map(self, function: Callable[[Block], Result]) -> "ClusterBlocks[Result]":
        return ClusterBlocks(list(dask.persist(*self._each(_map, function))))

    def sum(self, function: Callable[[Block], Result]) -> Result:
        sums = self._each(_sum, function)
        while len(sums) > 1:
            sums = [dask.delayed(reduce)(add, sums[at : at + FAN_IN]) for at in range(0, len(sums), FAN_IN)]
        return sums[0].compute()

    def matrix(self) -> Any:
        """A Dask array with one CSR row block for each part that has rows."""
        shapes = dask.compute(*map(dask.delayed(_shape), self._parts))
        meta = csr_matrix((0, 0), dtype="int32")
        blocks = [
            dask.array.from_delayed(dask.delayed(stacked)(part), shape, meta=meta)
            for part, shape in zip(self._parts, shapes, strict=True)
        ]
        return dask.array.concatenate([block for block in blocks if block.shape[0]] or blocks[:1])

    def _each(self, step: Callable[..., Any], function: Callable[[Block], Result]) -> list[Any]:
        shared = dask.delayed([function], traverse=False)  # in a list it is data, and is sent once
        return [dask.delayed(step)(shared, part) for part in self._parts]


def _read(texts: Any) -> list[list[Document]]:
    return list(read(texts))


def _map(function: list[Callable[[Block], Result]], blocks: list[Block]) -> list[Result]:
    return list(map(function[0], blocks))


def _sum(function: list[Callable[[Block], Result]], blocks: list[Block]) -> Result:
    return reduce(add, map(function[0], blocks))


def _shape(blocks: list[csr_matrix]) -> tuple[int, int]:
    return sum(block.shape[0] for block in blocks), blocks[0].shape[1]
