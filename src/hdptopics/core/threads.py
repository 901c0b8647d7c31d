"""Run kernels on Python threads. Work is cut the same way for any thread count, so results are too."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self


class Threads:
    """A pool that lives for one `with` block. `Threads(1)` needs no block and runs in the caller."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count - 1) if count > 1 else None

    def map[Item, Result](self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Results in the order of the items. The caller works too, which saves a wake-up on short jobs."""
        waiting = deque(enumerate(items))
        results: list[Any] = [None] * len(waiting)

        def work() -> None:
            try:
                while True:
                    try:
                        index, item = waiting.popleft()
                    except IndexError:
                        return
                    results[index] = function(item)
            finally:
                waiting.clear()  # after a failure or Ctrl-C, the others stop too

        helpers = [self._pool.submit(work) for _ in range(min(self.count, len(results)) - 1) if self._pool]
        work()
        for helper in helpers:
            if not helper.cancel():  # one that has not woken yet is not worth the wait
                helper.result()
        return results

    def together(self, *jobs: Callable[[], Any]) -> list[Any]:
        """The results of different jobs, which may use the pool themselves."""
        return self.map(lambda job: job(), jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
