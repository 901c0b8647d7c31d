"""A run folder, held under its lock: its state is read from it, and changes go back in one transaction."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.findings import Summary, Topics
from hdptopics.run.manifest import Manifest
from hdptopics.run.transaction import JOURNAL, Transaction

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel

MODEL, REPORT, SHARES = "model.hdp", "report.html", "shares.parquet"
DOCUMENTS, TOPICS, TRENDS, GROUPS = "documents.csv", "topics.csv", "trends.csv", "groups.csv"
OUTPUTS = (MODEL, REPORT, SHARES, DOCUMENTS, TOPICS, TRENDS, GROUPS)

STATE = "hdptopics-state"
MANIFEST, CHECKPOINT, SUMMARY = f"{STATE}/run.json", f"{STATE}/checkpoint.hdp", f"{STATE}/summary.hdp"
ROWS, RESULTS, KEYS, UNDO = f"{STATE}/rows", f"{STATE}/results", f"{STATE}/keys", f"{STATE}/undo"
LOCK, SCRATCH, UNFINISHED = f"{STATE}/lock", f"{STATE}/scratch", f"{STATE}/unfinished.hdp"

BY_PART = (ROWS, RESULTS, SHARES)  # folders with a file for each part
UNDOABLE = (
    MANIFEST,
    CHECKPOINT,
    SUMMARY,
    RESULTS,
    SHARES,
)  # the rest is only added to, or follows from these
UNDO_STEPS = 5

log = logging.getLogger("hdptopics")


class Run:
    def __init__(self, root: Path, change: Transaction, manifest: Manifest) -> None:
        self.root = root
        self.change = change
        self.manifest = manifest

    @cached_property
    def model(self) -> "TopicModel":
        from hdptopics.models.loading import load

        return load(self.change.pending(CHECKPOINT))

    @cached_property
    def summary(self) -> Summary:
        return Summary.restore(*storage.read(self.change.pending(SUMMARY))[1:3])

    @cached_property
    def topics(self) -> Topics:
        """Worked out once, so use it only when the model has stopped changing."""
        return self.model._topics()

    def begin(self, action: str) -> None:
        """Start a step that `undo` can take back."""
        self.manifest.step += 1
        self.manifest.action = action
        for name in UNDOABLE:
            self.change.shelve(name, shelf(self.manifest.step, name))
        self.change.remove(f"{UNDO}/{self.manifest.step - UNDO_STEPS}")

    def keep_learning(self) -> None:
        model, summary = self.model, self.summary  # read before their files are staged anew
        model.checkpoint(self.change.new(CHECKPOINT))
        storage.write(self.change.new(SUMMARY), "Summary", *summary.export())

    def commit(self) -> None:
        self.manifest.write(self.change.new(MANIFEST))
        self.change.commit()


def shelf(step: int, name: str) -> str:
    """Where `name` is kept as it was before `step`."""
    return f"{UNDO}/{step}/{Path(name).name}"


def check_outside(root: Path, out: Path) -> None:
    """Refuse to write a file in the place of one of the run's own."""
    if any(out.resolve().is_relative_to((root / name).resolve()) for name in (STATE, *OUTPUTS)):
        raise InputError(f"{out} is one of the run's own files. Give --out another name.")


@contextmanager
def opened(root: Path, *, write: bool = True) -> Iterator[Run]:
    """The run in `root`. Without `write`, the folder may be read-only."""
    if not (root / STATE).is_dir():
        raise InputError(f"{root} is not a run folder. Give the folder that `hdptopics fit --out` wrote.")
    if not write and not os.access(root / STATE, os.W_OK):
        if (root / SCRATCH / JOURNAL).exists():
            raise InputError(
                f"A change to {root} is half made. Run any command on it as a user who may write there."
            )
        yield Run(root, Transaction(root, SCRATCH), Manifest.read(root / MANIFEST))
        return
    with _locked(root) as change:
        if not (root / MANIFEST).exists():
            raise InputError(f"The fit in {root} did not finish. Run the same `hdptopics fit` again.")
        yield Run(root, change, Manifest.read(root / MANIFEST))


@contextmanager
def created(root: Path, manifest: Manifest, *, overwrite: bool) -> Iterator[Run]:
    """A new run in `root`. A run that is there stays whole until the new one is committed."""
    if root.exists() and not root.is_dir():
        raise InputError(f"{root} is a file. Give --out the name of a folder.")
    made = [folder for folder in (root / STATE, root, *root.parents) if not folder.exists()]
    try:
        with _locked(root) as change:
            _claim(root, manifest, overwrite)
            change.remove(UNDO)
            yield Run(root, change, manifest)
    except BaseException:
        with suppress(OSError):  # rmdir refuses a folder that holds anything, such as a fit to resume
            if made and not (root / MANIFEST).exists():
                (root / LOCK).unlink(missing_ok=True)
            for folder in made:
                folder.rmdir()
        raise


def _claim(root: Path, manifest: Manifest, overwrite: bool) -> None:
    """Refuse to write over a run unless told to, and over anyone else's files at all."""
    if not (root / MANIFEST).exists():
        for name in OUTPUTS:
            if (root / name).exists():
                raise InputError(f"{root / name} exists and is not part of a run. Choose another --out.")
    elif not overwrite:
        raise InputError(
            f"{root} already holds a run. Add to it with `hdptopics update`, choose another --out, "
            "or replace it with --overwrite."
        )
    else:
        with suppress(FileNotFoundError):  # Excel's hold is better found before a long fit than after it
            (root / DOCUMENTS).open("r+b").close()
        with suppress(InputError):  # a damaged run can be replaced too
            manifest.written = Manifest.read(root / MANIFEST).written


@contextmanager
def _locked(root: Path) -> Iterator[Transaction]:
    (root / STATE).mkdir(parents=True, exist_ok=True)
    lock, change = FileLock(root / LOCK), Transaction(root, SCRATCH)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info(f"Waiting for another command to finish with {root}.")
        lock.acquire()
    try:
        change.close()  # whatever a killed command left
        yield change
    finally:
        try:
            change.close()
        finally:
            lock.release()
