"""Locks that end with their process, and scratch folders that the next command clears after a kill."""

import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

PREFIX = ".partial-"
STARTING_SECONDS = 60  # far more than it takes to make a folder and lock it
POLL_SECONDS = 0.1  # SQLite does not notice Ctrl-C while it waits


@contextmanager
def lock(path: Path, waiting: Callable[[], object] | None = None) -> Iterator[bool]:
    """Hold the lock, calling `waiting` once if it is taken. With no `waiting`, yield False instead.

    The lock is SQLite's own on an empty file, which works on every system and between threads too.
    """
    path.touch()  # where we may not write, this names the cause and SQLite does not
    with closing(sqlite3.connect(path, timeout=POLL_SECONDS if waiting else 0)) as connection:
        held = _take(connection)
        if waiting and not held:
            waiting()
            while not (held := _take(connection)):
                pass
        yield held


def _take(connection: sqlite3.Connection) -> bool:
    try:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


@contextmanager
def scratch(parent: Path, home: Path | None = None) -> Iterator[Path]:
    """A folder in `parent`. After a kill, a `sweep` of `parent` or of `home` removes it."""
    sweep(parent)
    folder = parent.absolute() / (PREFIX + secrets.token_hex(6))
    folder.mkdir()
    with ExitStack() as stack:
        if home:
            with suppress(OSError):  # a run may be read-only
                (pointer := home / f"{folder.name}.path").write_bytes(bytes(parent.absolute()))
                stack.callback(pointer.unlink, missing_ok=True)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with suppress(sqlite3.OperationalError):  # some network drives have no locks; then nobody sweeps
            stack.enter_context(lock(folder / "lock"))
        (folder / "files").mkdir()
        yield folder / "files"


def sweep(parent: Path) -> None:
    """Remove the scratch folders of dead processes: those in `parent`, and those that it points to."""
    for found in parent.glob(f"{PREFIX}*"):
        with suppress(OSError, sqlite3.OperationalError):
            pointer = found.suffix == ".path"
            folder = Path(os.fsdecode(found.read_bytes()), found.stem) if pointer else found
            if _abandoned(folder):
                shutil.rmtree(folder)
            if pointer and not folder.exists():
                found.unlink()


def _abandoned(folder: Path) -> bool:
    if not (folder / "files").is_dir():  # it is made once the lock is held
        return folder.is_dir() and time.time() - folder.stat().st_mtime > STARTING_SECONDS
    with lock(folder / "lock") as free:
        return free
