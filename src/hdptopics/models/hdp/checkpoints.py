"""The file from which an interrupted `fit` goes on."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.models.hdp import saving
from hdptopics.models.hdp.model import Model

FilePath = str | os.PathLike[str]
SECONDS = 5  #: between writes, and at least twenty times as long as the last one took


def unfinished_fit(path: FilePath | None) -> Model | None:
    if not (path and Path(path).exists()):
        return None
    kind, arrays, meta, version = storage.read(path)
    if kind != "HDP" or not meta["unfinished"]:
        raise InputError(
            f"{path} holds a finished model, which a checkpoint would replace. Name another file."
        )
    return saving.restore(arrays, meta, version)


@contextmanager
def keeping(path: FilePath | None, write: Callable[[FilePath], None]) -> Iterator[Callable[[], None]]:
    """Yields a function that writes the file if it is due. Ctrl-C writes it too, and success removes it."""
    if not path:
        yield lambda: None
        return
    due = time.monotonic() + SECONDS

    def write_if_due() -> None:
        nonlocal due
        if (now := time.monotonic()) > due:
            write(path)
            due = time.monotonic() + max(SECONDS, 20 * (time.monotonic() - now))

    try:
        yield write_if_due
    except KeyboardInterrupt:
        write(path)
        raise
    Path(path).unlink(missing_ok=True)
