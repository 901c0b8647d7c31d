"""The progress line, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from numba.core import event
from tqdm import tqdm

from hdptopics.estimator.model import Progress


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not _CompileNotice.said:
            _CompileNotice.said = True
            tqdm.write(
                "Compiling for this machine, on the first run only. It takes a few seconds.", sys.stderr
            )

    def on_end(self, _: event.Event) -> None:
        pass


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
        event.install_listener("numba:compile", _CompileNotice()),
    ):

        def show(row: Progress) -> None:
            line.set_description_str(
                f"Learning: {row.topics} topic{'s' * (row.topics != 1)}, score {row.score:.3f}", False
            )
            line.update()

        yield show
