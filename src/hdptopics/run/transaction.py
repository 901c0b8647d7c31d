"""Change several files of a folder together, or not at all.

New contents are first written to a scratch folder. A commit then only renames and appends, after listing
what it will do in a journal. Deleting the journal is the moment at which the change happens: whoever finds
one, be it this process after an error or the next after a kill, takes the listed steps back.
"""

import json
import os
import shutil
from pathlib import Path

from hdptopics.core import storage

JOURNAL = "journal.json"


class Transaction:
    """Pending changes to `root`, whose lock the caller holds. Names are paths relative to it, with `/`."""

    def __init__(self, root: Path, scratch: str) -> None:
        self.root = root.absolute()  # the paths that it gives out may go to other processes
        self.scratch = scratch
        self._sources: dict[str, str | None] = {}
        self._shelves: dict[str, str] = {}
        self._tails: list[str] = []

    def new(self, name: str) -> Path:
        """Where to write the file or folder that will take the place of `name`."""
        self._sources[name] = f"{self.scratch}/new/{name}"
        return self.temporary(f"new/{name}")

    def tail(self, name: str) -> Path:
        """Where to write bytes that will be added to the end of `name`."""
        self._tails.append(name)
        return self.temporary(f"tail/{name}")

    def temporary(self, name: str) -> Path:
        """A path that lasts as long as the transaction."""
        path = self.root / self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def move(self, source: str, name: str) -> None:
        self._sources[name] = source

    def remove(self, name: str) -> None:
        self._sources[name] = None

    def shelve(self, name: str, shelf: str) -> None:
        """If `name` is replaced or removed, keep what it holds now at `shelf`."""
        self._shelves[name] = shelf

    def pending(self, name: str) -> Path:
        """Where to read what `name` will hold after the commit."""
        for target, source in self._sources.items():
            if source and f"{name}/".startswith(f"{target}/"):
                return self.root / (source + name.removeprefix(target))
        return self.root / name

    def commit(self) -> None:
        moves = self._moves()
        lengths = {name: (self.root / name).stat().st_size for name in self._tails}
        for path in self.temporary("new").rglob("*"):
            if path.is_file():
                _append(path, None)
        for name, source in self._sources.items():
            if source and (self.root / name).exists():  # what the user made private stays private
                shutil.copymode(self.root / name, self.root / source)
        journal = self.temporary(JOURNAL)
        with storage.atomic(journal) as path:
            path.write_text(json.dumps({"moves": moves, "lengths": lengths}), encoding="utf-8")
        for name in self._tails:
            _append(self.root / name, self.temporary(f"tail/{name}"))
        for source, target in moves:
            (self.root / target).parent.mkdir(parents=True, exist_ok=True)
            (self.root / source).rename(self.root / target)
        journal.unlink()

    def _moves(self) -> list[tuple[str, str]]:
        """The renames of the commit, in order. None of them has a target that exists by then."""
        moves = []
        for number, (name, source) in enumerate(self._sources.items()):
            if os.path.lexists(self.root / name):
                moves.append((name, self._shelves.get(name, f"{self.scratch}/old/{number}")))
            if source:
                moves.append((source, name))
        return moves

    def close(self) -> None:
        """Take back a commit that did not finish, whoever began it, and clear the scratch folder."""
        journal = self.root / self.scratch / JOURNAL
        if journal.exists():
            steps = json.loads(journal.read_text(encoding="utf-8"))
            for source, target in reversed(steps["moves"]):
                if os.path.lexists(self.root / target) and not os.path.lexists(self.root / source):
                    (self.root / target).rename(self.root / source)
            for name, length in steps["lengths"].items():
                if (self.root / name).exists() and (self.root / name).stat().st_size > length:
                    os.truncate(self.root / name, length)
            journal.unlink()
        shutil.rmtree(self.root / self.scratch, ignore_errors=True)


def _append(path: Path, tail: Path | None) -> None:
    """Add the bytes of `tail`, if any, and wait until all of the file is on the disk."""
    with path.open("ab") as file:
        if tail:
            with tail.open("rb") as source:
                shutil.copyfileobj(source, file)
        file.flush()
        os.fsync(file.fileno())
