"""The run's database: named items, each with a version for every step that changed it, and a word index.

A step is one transaction. Undoing it deletes its versions, which uncovers the earlier ones. The database is
in write-ahead mode, so a reader sees one whole step and waits for nobody.
"""

import errno
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from hdptopics.errors import InputError
from hdptopics.run.results import Entry

UNDO_STEPS = 100
UNDO_MODELS = 5  # of those, how many may have changed the model, since each keeps a copy of it
BUSY_SECONDS = 30  # only for the moment in which another process folds the log into the database

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE steps (
    step INTEGER PRIMARY KEY, time TEXT, kind TEXT, action TEXT, undone INTEGER, undoable INTEGER
);
CREATE TABLE items (name TEXT, step INTEGER, stamp INTEGER, data BLOB);
CREATE UNIQUE INDEX versions ON items (name, step, stamp);
CREATE TABLE shown (step INTEGER PRIMARY KEY, labels BLOB, topics BLOB);
CREATE VIRTUAL TABLE words USING fts5(
    text, content='', columnsize=0, tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
);
COMMIT;
"""
_CAUSES = {
    sqlite3.SQLITE_FULL: errno.ENOSPC,
    sqlite3.SQLITE_IOERR: errno.EIO,
    sqlite3.SQLITE_READONLY: errno.EACCES,
    sqlite3.SQLITE_CANTOPEN: errno.EACCES,
    sqlite3.SQLITE_BUSY: errno.EBUSY,
}


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged. Restore the folder from a copy, or fit again.")


def stamp(data: bytes | memoryview) -> int:
    """A number that stands for the contents: their length and CRC-32."""
    return len(data) << 32 | zlib.crc32(data)


class Store:
    """The database as one transaction sees it."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._run, self._run_many = connection.execute, connection.executemany
        self.path = path
        self._look()

    def _look(self) -> None:
        latest = self._run("SELECT name, stamp, max(step) FROM items GROUP BY name")
        self.stamps: dict[str, int] = {name: found for name, found, _ in latest}
        self.step: int = self._run("SELECT coalesce(max(step), 0) FROM steps").fetchone()[0]

    def get(self, name: str) -> bytes:
        query = "SELECT data FROM items WHERE name = ? ORDER BY step DESC LIMIT 1"
        found = self._run(query, [name]).fetchone()
        if found is None or stamp(found[0]) != self.stamps[name]:
            raise damaged(self.path)
        return found[0]

    def put(self, name: str, data: bytes | memoryview, *, undoable: bool = True) -> None:
        """An item that is not `undoable` belongs to no step, and has one version."""
        new, step = stamp(data), self.step if undoable else 0
        if self.stamps.get(name) != new:
            self._run("DELETE FROM items WHERE name = ? AND step = ?", [name, step])
            self._run("INSERT INTO items VALUES (?, ?, ?, ?)", [name, step, new, data])
            self.stamps[name] = new

    def came_with(self, name: str) -> int:
        """The step that last changed an item."""
        return self._run("SELECT max(step) FROM items WHERE name = ?", [name]).fetchone()[0]

    def versions(self, name: str) -> list[bytes]:
        """Every version that `undo` could still bring back."""
        return [data for [data] in self._run("SELECT data FROM items WHERE name = ?", [name])]

    def begin(self, kind: str, action: str, *, undoable: bool = True) -> None:
        self.step += 1
        time, action = datetime.now(UTC).isoformat("T", "seconds"), action.encode(errors="replace").decode()
        self._run("INSERT INTO steps VALUES (?, ?, ?, ?, 0, ?)", [self.step, time, kind, action, undoable])

    def forget(self) -> None:
        """Close the steps that are too old to undo, and drop the versions that only they would uncover."""
        limits = {"steps WHERE undoable": UNDO_STEPS, "items WHERE name = 'model'": UNDO_MODELS}
        for steps, most in limits.items():
            too_old = f"SELECT step FROM {steps} ORDER BY step DESC LIMIT 1 OFFSET ?"
            self._run(f"UPDATE steps SET undoable = 0 WHERE undoable AND step <= ({too_old})", [most])
        self._run(
            "DELETE FROM items WHERE rowid IN (SELECT old.rowid FROM items old JOIN items new USING (name) "
            "WHERE old.step < new.step AND new.step < (SELECT min(step) FROM steps WHERE undoable))"
        )

    def take_back(self, entry: Entry) -> None:
        self._run("DELETE FROM items WHERE step = ?", [entry.step])
        self._run("UPDATE steps SET undone = 1, undoable = 0 WHERE step = ?", [entry.step])
        self.begin("undo", f"undo of the {entry.action}", undoable=False)
        self._look()

    def history(self) -> list[Entry]:
        steps = self._run("SELECT * FROM steps ORDER BY step")
        return [
            Entry(step, time, kind, action, bool(was), bool(can))
            for step, time, kind, action, was, can in steps
        ]

    def is_sound(self) -> bool:
        return self._run("PRAGMA quick_check").fetchone()[0] == "ok"

    def clear(self) -> None:
        for table in ("steps", "items", "shown"):
            self._run(f"DELETE FROM {table}")
        self._run("INSERT INTO words (words) VALUES ('delete-all')")
        self._look()

    def show(self, labels: bytes, topics: bytes) -> None:
        """Keep, for good, how this step changed what exports say."""
        self._run("INSERT INTO shown VALUES (?, ?, ?)", [self.step, labels, topics])

    def shown(self) -> Iterator[tuple[bytes, bytes]]:
        return self._run("SELECT labels, topics FROM shown ORDER BY step")

    def index(self, texts: Iterable[tuple[int, str]]) -> None:
        self._run_many("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)

    def unindex(self, texts: Iterable[tuple[int, str]]) -> None:
        self._run_many("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", texts)

    def matches(self, query: str) -> str:
        """The rows that match an FTS5 query, between commas: far faster than fetching them one by one."""
        return self._run("SELECT group_concat(rowid) FROM words(?)", [query]).fetchone()[0] or ""


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    if not path.is_file():
        raise damaged(path)
    with _explained(path):
        try:
            connection = _connect(path, "mode=rw")
        except sqlite3.OperationalError as error:
            # A read-only or full disk cannot start a log. With nothing in one, the file alone is whole.
            log = Path(f"{path}-wal")
            if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY or (log.exists() and log.stat().st_size):
                raise
            connection = _connect(path, "immutable=1")
        with closing(connection):
            connection.execute("BEGIN")
            yield Store(connection, path)


@contextmanager
def writing(path: Path) -> Iterator[Store]:
    """Commit if the block succeeds. The caller holds the run's lock."""
    with _explained(path), closing(_connect(path, "mode=rw")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield (opened := Store(connection, path))
        opened.forget()
        connection.execute("COMMIT")


def create(path: Path) -> None:
    with _explained(path), closing(sqlite3.connect(path)) as connection:
        connection.executescript(_SCHEMA)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", timeout=BUSY_SECONDS, uri=True)
    connection.isolation_level = None
    try:
        connection.execute("SELECT count(*) FROM sqlite_schema")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors about the file into those that users are told of."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _CAUSES:
            raise OSError(_CAUSES[code], os.strerror(_CAUSES[code]), str(path)) from error
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "no such table" in str(error):
            raise damaged(path) from error
        raise
