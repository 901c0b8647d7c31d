"""Shards on this machine: one block after another, each on all threads."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from hdptopics.blocks.blocks import canonical, evened, is_matrix
from hdptopics.blocks.corpus import Result, Shared, Task
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.state import Floats


class LocalShards:
    def __init__(self, counts: Any, threads: Threads) -> None:
        self._matrix = canonical(counts) if is_matrix(counts) else None
        self._source, self._threads = counts, threads
        self._n_rows: int | None = None

    def blocks(self) -> Iterator[csr_array]:
        n_rows = 0
        for block in evened(map(canonical, self._source) if self._matrix is None else [self._matrix]):
            n_rows += block.shape[0]
            yield block
        if self._n_rows not in (None, n_rows):
            raise InputError(
                f"The counts had {self._n_rows:,} rows, and {n_rows:,} when read again. "
                "They must not change, and a generator can be read only once: "
                "pass a list, or an object whose __iter__ starts afresh."
            )
        self._n_rows = n_rows

    def reduce(
        self, task: Task[Shared, Result], shared: Shared, combine: Callable[[Result, Result], Result]
    ) -> Result:
        results = (task(block, shared, self._threads) for block in self.blocks())
        combined = next(results, None)
        if combined is None:
            raise InputError("There are no documents: the input is empty, or a generator that is used up.")
        for result in results:
            combined = combine(combined, result)
            del result  # it may be as large as the model, and the next one is about to be made
        return combined

    def rows(self, task: Task[Shared, Floats], shared: Shared, width: int) -> Floats:
        parts = [task(block, shared, self._threads) for block in self.blocks()]
        return parts[0] if len(parts) == 1 else np.vstack([np.empty((0, width)), *parts])
