"""Tell a waiting user that Numba is compiling."""

import sys
from contextlib import AbstractContextManager, suppress

from numba.core import event
from tqdm import tqdm

NOTICE = "Compiling for this machine. It takes a few seconds, and later runs skip it."


class _Notice(event.Listener):
    said = False

    def on_start(self, _: event.Event) -> None:
        if not _Notice.said:
            _Notice.said = True
            with suppress(OSError):  # nobody is listening
                tqdm.write(NOTICE, sys.stderr)

    def on_end(self, _: event.Event) -> None:
        pass


def announced() -> AbstractContextManager[None]:
    """Inside it, a process's first compilation is announced on standard error."""
    return event.install_listener("numba:compile", _Notice())
