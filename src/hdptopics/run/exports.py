"""Keep the files that users open in step with the store, and never lose what they wrote in them.

A ledger says what each file was made from, so a refresh writes only what is stale, and mends whatever a kill
left half done.
"""

import json
import logging
import os
import shutil
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

log = logging.getLogger("hdptopics")


class Output(NamedTuple):
    """A file, and the stamps of all that it is made from.

    `write` gets the path to write and the `inputs` of the file as it stands. If those are only added to,
    `extend` gives the bytes for its end.
    """

    name: str
    inputs: list[int]
    write: Callable[[Path, list[int]], object]
    extend: Callable[[list[int]], Iterable[bytes]] | None = None


class Written(NamedTuple):
    """While a file is being replaced it has no `inputs`, and the `stamps` of both versions."""

    inputs: list[int] = []  # noqa: RUF012 (never changed)
    stamps: list[int] = []  # noqa: RUF012


class _Staged(NamedTuple):
    name: str
    path: Path
    written: Written
    is_tail: bool


@dataclass
class Ledger:
    root: Path
    path: Path
    version: int | None = None  # of the store, once every file agrees with it
    files: dict[str, Written] = field(default_factory=dict)

    @classmethod
    def read(cls, root: Path, path: Path) -> Ledger:
        try:
            version, files = json.loads(path.read_bytes())
            return cls(root, path, version, {name: Written(*entry) for name, entry in files.items()})
        except FileNotFoundError, ValueError, TypeError:  # then no file is known to be ours
            return cls(root, path)

    def save(self) -> None:
        staged = self.path.with_suffix(".new")
        staged.write_text(json.dumps([self.version, self.files], sort_keys=True), encoding="utf-8")
        _sync(staged)
        staged.replace(self.path)

    def is_current(self, version: int) -> bool:
        return version == self.version and all((self.root / name).exists() for name in self.files)

    def refresh(self, version: int, outputs: list[Output], scratch: Path) -> None:
        """All that can fail for lack of room, or because Excel holds a file, comes before any is touched."""
        staged = [new for number, o in enumerate(outputs) if (new := self._stage(o, scratch / str(number)))]
        gone = self.files.keys() - {output.name for output in outputs}
        for name in [*gone, *(new.name for new in staged)]:
            check_free(self.root / name)
        self.version = None
        for new in staged:
            self.files[new.name] = Written(
                [], self.files.get(new.name, Written()).stamps + new.written.stamps
            )
        self.save()
        for name in gone:
            self._keep_if_edited(name)
            (self.root / name).unlink(missing_ok=True)
            del self.files[name]
        for new in staged:
            self._install(new)
        self.version = version
        self.save()

    def _stage(self, output: Output, path: Path) -> _Staged | None:
        target = self.root / output.name
        old = self.files.get(output.name, Written()) if target.is_file() else Written()
        if old.inputs == output.inputs:
            return None
        intact = bool(old.inputs) and target.stat().st_size == old.stamps[0] >> 32
        if output.extend and intact and set(old.inputs) <= set(output.inputs):
            with path.open("wb") as file:
                file.writelines(output.extend(old.inputs))
            return _Staged(output.name, path, Written(output.inputs, [_stamp(path, old.stamps[0])]), True)
        output.write(path, old.inputs if intact else [])
        written = Written(output.inputs, [_stamp(path)])
        if target.is_file() and written.stamps == (old.stamps if old.inputs else [_stamp(target)]):
            self.files[output.name] = written  # it would say the same
            return None
        _sync(path)
        return _Staged(output.name, path, written, False)

    def _install(self, new: _Staged) -> None:
        target = self.root / new.name
        if new.is_tail:
            _append(target, new.path)
        else:
            with suppress(FileNotFoundError):  # what the user made private stays private
                shutil.copymode(target, new.path)
            self._keep_if_edited(new.name)
            target.parent.mkdir(exist_ok=True)
            new.path.replace(target)
        self.files[new.name] = new.written

    def _keep_if_edited(self, name: str) -> None:
        """People work in these sheets, and their work must outlive the next version."""
        path = self.root / name
        if path.suffix == ".csv" and path.is_file() and _stamp(path) not in self.files[name].stamps:
            copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
            copy = path.rename(next(copy for copy in copies if not copy.exists()))
            log.info(f"{path} was edited, so that version is kept as {copy.name}.")


def check_free(path: Path) -> None:
    """Raise PermissionError if another program holds the file, as Excel does."""
    with suppress(FileNotFoundError):
        path.open("r+b").close()


def _stamp(path: Path, before: int = 0) -> int:
    """The length and CRC-32 of a file, carried on from those of what comes `before` it."""
    size, checksum = divmod(before, 1 << 32)
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, 1 << 20), b""):
            size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
    return size << 32 | checksum


def _append(path: Path, tail: Path) -> None:
    size = path.stat().st_size
    try:
        with path.open("ab") as file, tail.open("rb") as source:
            shutil.copyfileobj(source, file)
        _sync(path)
    except BaseException:
        os.truncate(path, size)
        raise


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
