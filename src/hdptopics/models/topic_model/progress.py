"""How far encoding has come, for a caller and on standard error."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from tqdm import tqdm

from hdptopics.models.topic_model.reading import Callback


@contextmanager
def shown(verbose: bool, callback: Callback | None) -> Iterator[Callback]:
    """Yields a callback that calls this one, and draws a bar if `verbose`."""
    with ExitStack() as bars:

        @cache
        def bar(stage: str, total: int | None) -> tqdm:
            return bars.enter_context(tqdm(desc=stage, total=total, unit=" texts", leave=False, delay=1))

        def report(stage: str, done: int, total: int | None) -> None:
            if verbose:
                bar(stage, total).update(done - bar(stage, total).n)
                if done == total:
                    bar(stage, total).close()
            if callback:
                callback(stage, done, total)

        yield report
