"""Maps and sums over blocks on this machine. `cluster` has the same two classes for Dask."""

import operator
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import vstack

from hdptopics.blocks.spill import Kept
from hdptopics.errors import InputError

AHEAD = 2  #: tasks for each thread that may be begun before their results are asked for


class Blocks[Block]:
    """Blocks that can be read again and again. An iterator is read at once, and its blocks are kept.

    No result depends on the number of threads or workers.
    """

    remote = False

    def __init__(self, blocks: Iterable[Block], threads: int = 1) -> None:
        self._blocks = Kept(blocks) if isinstance(blocks, Iterator) else blocks
        self._threads = threads

    def __iter__(self) -> Iterator[Block]:
        return iter(self._blocks)

    def each[Result](self, function: Callable[[Block], Result]) -> Iterator[Result]:
        """The result for each block, in order. Only a few are made before they are asked for."""
        if self._threads == 1:
            yield from map(function, self)
            return
        pool = ThreadPoolExecutor(self._threads)
        try:
            for future in ahead((pool.submit(function, block) for block in self), self._threads):
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)

    def map[Result](self, function: Callable[[Block], Result]) -> Blocks[Result]:
        """The results, kept for further passes."""
        return Blocks(self.each(function), self._threads)

    def reduce[Result](
        self, function: Callable[[Block], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        """The results as one. `combine` takes the earlier blocks' result first, and may write to it."""
        results = self.each(function)
        try:
            total = next(results)
        except StopIteration:
            raise InputError(
                "There are no documents: the input is empty, or a generator that is used up."
            ) from None
        for result in results:
            total = combine(total, result)
            del result  # it may be as large as the model, and the next one is about to be made
        return total

    def sum[Result](self, function: Callable[[Block], Result]) -> Result:
        return self.reduce(function, operator.add)

    def rows(self, function: Callable[[Block], np.ndarray], width: int) -> Any:
        """Results that have `width` numbers for each row of their block, as one array."""
        parts = list(self.each(function))
        return parts[0] if len(parts) == 1 else np.vstack([np.empty((0, width)), *parts])

    def matrix(self) -> Any:
        """Blocks of counts as `HDP` takes them: one matrix if they are all in memory."""
        return stacked(list(self)) if isinstance(self._blocks, Kept) and self._blocks.in_memory else self


@dataclass(frozen=True)
class Executor:
    """Who works through items that stand for data, such as the parts of a run: threads of this process."""

    threads: int = 1
    remote = False

    def blocks[Item, Block](
        self, read: Callable[[Item], Iterable[Block]], items: Iterable[Item]
    ) -> Blocks[Block]:
        """The blocks that `read` gives for each item. They are read afresh in each pass."""
        return Blocks(_Read(read, list(items)), self.threads)

    def map[Item, Result](self, step: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The result of `step` for each item, in order."""
        return self.blocks(_alone, items).each(step)


@dataclass(frozen=True)
class _Read[Item, Block]:
    read: Callable[[Item], Iterable[Block]]
    items: list[Item]

    def __iter__(self) -> Iterator[Block]:
        return chain.from_iterable(map(self.read, self.items))


def _alone[Item](item: Item) -> list[Item]:
    return [item]


def ahead[Item](tasks: Iterable[Item], threads: int) -> Iterator[Item]:
    """The tasks in order, each given out once enough later ones are drawn to keep the threads busy."""
    waiting: deque[Item] = deque()
    for task in tasks:
        waiting.append(task)
        if len(waiting) > AHEAD * threads:
            yield waiting.popleft()
    while waiting:
        yield waiting.popleft()


def stacked(blocks: list[Any]) -> Any:
    """CSR blocks as one matrix."""
    return blocks[0] if len(blocks) == 1 else vstack(blocks, format="csr")
