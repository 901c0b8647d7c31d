"""The same maps and sums on a Dask cluster: each part is one task, on one thread."""

import math
import operator
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import Any

import cloudpickle
import dask
import dask.array
import numpy as np
from dask.delayed import Delayed
from distributed import Client, KilledWorker
from scipy.sparse import csr_matrix

from hdptopics.blocks.local import Blocks, Executor, ahead, stacked
from hdptopics.errors import InputError

CONNECT_SECONDS = 4
WORKER_SECONDS = 20


class ClusterBlocks[Block](Blocks[Block]):
    """`read` turns each delayed part into blocks, inside the task that works on them.

    What `map` makes stays on the workers. `heights` are the parts' numbers of rows, where they are known.
    """

    remote = True

    def __init__(
        self,
        parts: Sequence[Delayed],
        read: Callable[[Any], Iterable[Block]] = iter,
        threads: int = 1,
        heights: Sequence[float] | None = None,
    ) -> None:
        self._parts, self._read, self._threads = parts, read, threads
        self._heights = heights or [math.nan] * len(parts)

    def __iter__(self) -> Iterator[Block]:
        for part in self._parts:
            yield from self._read(part.compute())

    def each[Result](self, function: Callable[[Block], Result]) -> Iterator[Result]:
        tasks = self._tasks(partial(_listed, function=function))
        for task in ahead((task.persist() for task in tasks), self._threads):
            yield from task.compute()

    def map[Result](self, function: Callable[[Block], Result]) -> ClusterBlocks[Result]:
        tasks = self._tasks(partial(_listed, function=function))
        kept = dask.persist(*tasks)
        dask.compute(*map(dask.delayed(len), kept))  # until they are made, `tasks` must hold their step
        return ClusterBlocks(kept, threads=self._threads)

    def reduce[Result](
        self, function: Callable[[Block], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        results = self._tasks(partial(Blocks.reduce, function=function, combine=combine))
        join = dask.delayed(partial(_combine, combine), name="combine", pure=False)
        while len(results) > 1:  # a fixed tree, so that neither workers nor timing can change a sum
            results = [
                *map(join, results[::2], results[1::2], strict=False),
                *results[len(results) // 2 * 2 :],
            ]
        return results[0].compute()

    def rows(self, function: Callable[[Block], np.ndarray], width: int) -> dask.array.Array:
        tasks = self._tasks(partial(Blocks.rows, function=function, width=width))
        return _array(tasks, [(height, width) for height in self._heights], np.empty((0, 0)))

    def matrix(self) -> dask.array.Array:
        """One CSR row block for each part that has rows."""
        tasks = self._tasks(_stacked)
        shapes = dask.compute(*(task.shape for task in tasks))
        filled = [at for at, shape in enumerate(shapes) if shape[0]] or [0]
        meta = csr_matrix((0, 0), dtype="int32")
        return _array([tasks[at] for at in filled], [shapes[at] for at in filled], meta)

    def _tasks(self, step: Callable[[Blocks[Block]], Any]) -> list[Delayed]:
        """`step` on each part's blocks, which are local to the worker that runs it."""
        sent, call = _sent(partial(_run, self._read, step)), dask.delayed(operator.call, pure=False)
        return [call(sent, part) for part in self._parts]


class Cluster(Executor):
    """The workers of the current Dask client."""

    remote = True

    def blocks[Item, Block](
        self, read: Callable[[Item], Iterable[Block]], items: Iterable[Item]
    ) -> Blocks[Block]:
        # As bytes, since Dask would search a tuple or a dataclass for tasks, and rebuild it.
        load = dask.delayed(_loads, name="item", pure=False)
        return ClusterBlocks([load(cloudpickle.dumps(item)) for item in items], read, self.threads)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` printed."
        ) from error
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")  # it is the model, which has to travel
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler has no workers. Start some: dask worker {address}") from None
        try:
            yield Cluster(sum(client.nthreads().values()))
        except FileNotFoundError as error:
            raise InputError(
                f"{error}. Workers must see the inputs and the output at the same paths."
            ) from error
        except KilledWorker as error:
            raise InputError("Workers keep dying on one part. Give them more memory.") from error


def _sent(step: object) -> Delayed:
    """A step with its model, as the result of a task that each worker fetches once.

    Scattered data would be lost with its worker; this can be made again from the scheduler's copy.
    Dask's warning about large graphs is meant for data that is embedded by mistake, or many times.
    """
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        return dask.delayed(_loads, pure=False)(cloudpickle.dumps(step)).persist()


def _loads(step: bytes) -> Any:
    """Ours, so that a new worker imports SciPy as it receives the task: in two threads, that can deadlock."""
    return pickle.loads(step)


def _run[Result, Block](
    read: Callable[[Any], Iterable[Block]], step: Callable[[Blocks[Block]], Result], part: Any
) -> Result:
    return step(Executor().blocks(read, [part]))


def _listed[Block, Result](blocks: Blocks[Block], function: Callable[[Block], Result]) -> list[Result]:
    return list(blocks.each(function))


def _stacked(blocks: Blocks[csr_matrix]) -> csr_matrix:
    return stacked(list(blocks))


def _combine[Result](combine: Callable[[Result, Result], Result], a: Result, b: Result) -> Result:
    """`combine` may write to its first argument, and a task may run twice."""
    return combine(copy(a), b)


def _array(tasks: list[Delayed], shapes: Sequence[tuple[float, int]], meta: Any) -> dask.array.Array:
    blocks = zip(tasks, shapes, strict=True)
    return dask.array.concatenate([dask.array.from_delayed(*block, meta=meta) for block in blocks])
