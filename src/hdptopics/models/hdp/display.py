"""The progress line, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from hdptopics.core import compiling
from hdptopics.models.hdp.model import Progress


@contextmanager
def progress_line(verbose: bool) -> Iterator[Callable[[Progress], None]]:
    """Yields a function that shows a row of history."""
    if not verbose:
        yield lambda _: None
        return
    with (
        tqdm(
            desc="Learning", bar_format="{desc}, {elapsed}", mininterval=0.1 if sys.stderr.isatty() else 10
        ) as line,
        compiling.announced(),
    ):

        def show(row: Progress) -> None:
            line.set_description_str(
                f"Learning: {row.topics} topic{'s' * (row.topics != 1)}, score {row.score:.3f}", False
            )
            line.update()

        yield show
