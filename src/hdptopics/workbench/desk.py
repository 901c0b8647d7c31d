"""What the server holds: the run, the files that were dropped in, and the work in hand."""

import logging
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from os import PathLike
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from threading import Lock, Timer
from typing import IO, Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.run import Run

QUIET_SECONDS = 5  # after the last change, until the run's CSV files and report are written again


class Work(NamedTuple):
    stage: str
    done: int = 0
    total: int | None = None


class Desk:
    def __init__(self, path: str | PathLike[str] | None, n_jobs: int | None = None) -> None:
        self._n_jobs = n_jobs
        self._run = None if path is None else self._opened(Path(path))
        self.work: Work | None = None
        self._turn = Lock()
        self._export = Timer(0, self._write_files)
        self._scratch = TemporaryDirectory(prefix="hdptopics-")
        self._uploads: dict[str, Path] = {}

    @property
    def run(self) -> Run:
        if self._run is None:
            raise InputError("There is no run yet. Choose a file first.")
        return self._run

    @property
    def version(self) -> str | None:
        """Changes whenever the run does, here or elsewhere."""
        return None if self._run is None else str(self._run.version)

    @contextmanager
    def changing(self, stage: str) -> Iterator[None]:
        """Wait for earlier changes, and report progress meanwhile. A change is saved before this ends."""
        with self._turn:
            self._export.cancel()
            self.work = Work(stage)
            try:
                yield
            finally:
                self.work = None
                self._export = Timer(QUIET_SECONDS, self._write_files)
                self._export.start()

    def fit(self, file: Path, **options: Any) -> None:
        if self._run is not None:
            raise InputError("Another tab has already made a run. Start hdptopics open again for a new one.")
        stem = f"{file.name.partition('.')[0]}-topics"
        names = (Path.cwd() / (f"{stem}-{n}" if n > 1 else stem) for n in count(1))
        folder = next(name for name in names if not name.exists())
        self._run = Run.fit(
            file, out=folder, n_jobs=self._n_jobs, progress=self._advance, export=False, **options
        )
        logging.getLogger("hdptopics").info("The run is in %s.", folder)

    def keep(self, name: str, stream: IO[bytes]) -> str:
        """Store an upload under its own name, which says its format and is shown with its alerts."""
        name, key = PureWindowsPath(name).name, secrets.token_hex(8)  # which knows both kinds of slash
        if name in ("", "..") or "\0" in name:
            raise InputError("The file needs a name.")
        path = Path(self._scratch.name, key, name)
        path.parent.mkdir()
        with path.open("wb") as file:
            shutil.copyfileobj(stream, file)
        self._uploads[key] = path
        return key

    def upload(self, key: str) -> Path:
        if key not in self._uploads:
            raise InputError("That file is no longer here. Choose it again.")
        return self._uploads[key]

    def close(self) -> None:
        """Leave the run's files current, unless a change is under way, which is kept or dropped whole."""
        self._export.cancel()
        if self.work is None:
            self._write_files()
        self._scratch.cleanup()

    def _opened(self, folder: Path) -> Run:
        run = Run(folder, n_jobs=self._n_jobs, progress=self._advance, export=False)
        # Load the model and the encoder now, so that the first change and search are as quick as the rest.
        with suppress(InputError):  # whatever needs them will say what is wrong
            if run.model.encoder_ != "none":
                run.page(meaning="anything", limit=0)
        return run

    def _advance(self, stage: str, done: int, total: int | None) -> None:
        if self.work:
            self.work = Work(stage, done, total)

    def _write_files(self) -> None:
        try:
            if self._run is not None:
                self._run.export()
        except (InputError, OSError) as error:  # such as a file that is open in Excel; no change is lost
            logging.getLogger("hdptopics").warning("The run's files are not yet up to date: %s", error)
