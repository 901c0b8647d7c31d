"""The same steps on a Dask cluster, whose workers see the inputs and the output at the same paths."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array
import dask.bag
from distributed import Client, Future, KilledWorker
from scipy.sparse import csr_matrix

from hdptopics.errors import InputError
from hdptopics.run.parts import Part
from hdptopics.run.workers import T, Workers

CONNECT_SECONDS = 4
WORKER_SECONDS = 20
TASKS_A_THREAD = 3  # submitted ahead; their results wait on the workers


class Cluster(Workers):
    def __init__(self, client: Client) -> None:
        self._client = client

    def map(self, step: Callable[[Any], T], items: Sequence[Any]) -> Iterator[T]:
        # As the result of a task, the step and its model are sent once, and outlive a lost worker.
        shared = self._client.submit(_loads, pickle.dumps(step), pure=False)
        ahead = TASKS_A_THREAD * sum(self._client.nthreads().values())
        waiting: deque[Future] = deque()
        for item in items:
            waiting.append(self._client.submit(partial(_call, item), shared, pure=False))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def texts(self, parts: Sequence[Part], folder: Path) -> dask.bag.Bag:
        return dask.bag.from_delayed([dask.delayed(part.texts)(folder) for part in parts])

    def counts(self, parts: Sequence[Part], folder: Path, words: list[str]) -> dask.array.Array:
        shared, meta = dask.delayed(words, traverse=False), csr_matrix((0, 0))
        blocks = [(dask.delayed(part.matrix)(folder, shared)[0], (part.rows, len(words))) for part in parts]
        return dask.array.concatenate([dask.array.from_delayed(*block, meta=meta) for block in blocks])

    def learned(self, model: object) -> None:
        """Those counts would all have to pass through the driver."""


def _loads(step: bytes) -> Any:
    """Ours, so that a new worker does its imports as it receives the task, and not in two threads at once."""
    return pickle.loads(step)


def _call(item: Any, step: Callable[[Any], T]) -> T:
    return step(item)


@contextmanager
def cluster(address: str) -> Iterator[Cluster]:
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
            yield Cluster(client)
        except FileNotFoundError as error:
            raise InputError(f"{error}. Workers must see the inputs and --out at the same paths.") from error
        except KilledWorker as error:
            raise InputError("Workers keep dying on one part. Give them more memory.") from error
