"""A run folder: who may read or change it when, and how a change is made whole or not at all."""

import json
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hdptopics.core import locks
from hdptopics.errors import InputError
from hdptopics.run import layout, migration, store
from hdptopics.run.exports import Ledger, check_free
from hdptopics.run.state import Cache, State

VERSION = 2

log = logging.getLogger("hdptopics")


class Folder:
    """Changes take turns under one lock, and exports under another. Reading takes none."""

    def __init__(self, root: Path, *, export: bool) -> None:
        self.root, self.home = root, root.absolute() / layout.STATE
        self._database, self._export = self.home / layout.DATABASE, export
        self._cache: Cache = {}

    def open(self) -> None:
        """Check that this is a run, and mend what an earlier version or a killed process left."""
        if not self.home.is_dir():
            raise InputError(f"{self.root} is not a run folder. Give the folder that `fit` wrote.")
        version = self._version()
        if version is None:
            raise InputError(f"The fit in {self.root} did not finish. Run the same `fit` again.")
        if version == 1:
            self._migrate()
        elif version != VERSION:
            raise InputError(
                f"{self.root} has format version {version!r}, and this hdptopics reads versions up to "
                f"{VERSION}. Upgrade hdptopics to open it."
            )
        locks.sweep(self.home)
        if self._export:
            with suppress(OSError):  # it can be read all the same, and a change will report the cause
                self.export(wait=False)

    @contextmanager
    def reading(self) -> Iterator[State]:
        with store.reading(self._database) as opened:
            yield State(self.home.parent, opened, self._cache)

    @contextmanager
    def changing(self) -> Iterator[State]:
        with self._locked(layout.CHANGE_LOCK), self._transaction(self._export) as state:
            yield state

    @contextmanager
    def creating(self, *, overwrite: bool) -> Iterator[State]:
        """A new run. One that is there stays whole until the new one is committed."""
        if self.root.exists() and not self.root.is_dir():
            raise InputError(f"{self.root} is a file. Give `out=` the name of a folder.")
        made = [folder for folder in (self.home, *self.home.parents) if not folder.exists()]
        self.home.mkdir(parents=True, exist_ok=True)
        with ExitStack() as on_failure:
            on_failure.callback(self._unmake, made)
            with self._locked(layout.CHANGE_LOCK):
                self._claim(overwrite)
                migration.adopt_exports(self._ledger())
                with self._starting(self._export) as state:
                    yield state
            on_failure.pop_all()

    def export(self, *, wait: bool = True) -> None:
        """Bring the exports up to date, unless another process is doing so and we do not `wait`."""
        with self.reading() as state:
            if self._ledger().is_current(state.version):
                return
        with self._locked(layout.EXPORT_LOCK, wait) as held, self.reading() as state:
            if held:
                self._refresh(state)

    @contextmanager
    def _transaction(self, export: bool) -> Iterator[State]:
        """Exports are written before the commit, so that if they fail, the change is not made either."""
        exporting = False
        try:
            with ExitStack() as until_committed, store.writing(self._database) as opened:
                state = State(self.home.parent, opened, self._cache)
                yield state
                if exporting := export:
                    until_committed.enter_context(self._locked(layout.EXPORT_LOCK))
                    self._refresh(state)
        except BaseException:
            if exporting:
                with suppress(
                    OSError, InputError
                ):  # if they cannot be put back now, the next command does it
                    self.export()
            raise
        finally:
            with suppress(OSError, InputError), self.reading() as state:
                state.sweep_models()

    @contextmanager
    def _starting(self, export: bool) -> Iterator[State]:
        """A transaction on an empty store. Marking the folder is what makes it a run of this version."""
        if not self._is_sound():
            for path in self._database.parent.glob(f"{layout.DATABASE}*"):
                path.unlink()
            store.create(self._database)
        with self._transaction(export) as state:
            state.store.clear()
            yield state
        if self._database.parent == self.home:
            from hdptopics.core import storage

            with storage.atomic(self.home / layout.MARKER) as path:
                path.write_text(json.dumps({"version": VERSION}), encoding="utf-8")
            migration.retire(self.home)

    def _migrate(self) -> None:
        from hdptopics.run.conversion import convert

        with ExitStack() as stack:
            try:
                stack.enter_context(self._locked(layout.CHANGE_LOCK))
                if self._version() == VERSION:
                    return
                migration.finish_undoing(self.home)
                migration.adopt_exports(self._ledger())
            except OSError:  # it is read-only, so a converted copy serves for as long as this object
                self._copy = TemporaryDirectory(prefix="hdptopics-")
                self._database, self._export = Path(self._copy.name, layout.DATABASE), False
            log.info(f"Converting {self.root} from format version 1.")
            with self._starting(export=False) as state:
                convert(state, self.home)

    def _claim(self, overwrite: bool) -> None:
        """Refuse to write over a run unless told to, and over anyone else's files at all."""
        if not (self.home / layout.MARKER).exists():
            ours = {name.partition("/")[0] for name in self._ledger().files}
            for name in layout.OUTPUTS:
                if name not in ours and (self.root / name).exists():
                    raise InputError(
                        f"{self.root / name} exists and is not part of a run. Choose another `out=`."
                    )
        elif not overwrite:
            raise InputError(
                f"{self.root} already holds a run. Add to it with `update`, choose another `out=`, or "
                "replace it with `overwrite=True`."
            )
        check_free(self.root / layout.DOCUMENTS)  # Excel's hold is better found before a long fit than after

    def _unmake(self, made: list[Path]) -> None:
        """After a failed first fit, leave nothing but what it needs to resume."""
        if made and not (self.home / layout.MARKER).exists():
            with suppress(OSError):  # rmdir refuses a folder that holds anything else
                for path in [*self.home.glob(f"{layout.DATABASE}*"), *self.home.glob("*lock")]:
                    path.unlink()
                for folder in [*self.home.glob(layout.MODELS), *made]:
                    folder.rmdir()

    def _version(self) -> object:
        try:
            return json.loads((self.home / layout.MARKER).read_bytes())["version"]
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, KeyError) as error:
            raise store.damaged(self.home / layout.MARKER) from error

    def _is_sound(self) -> bool:
        with suppress(InputError):
            if self._version() == VERSION and self._database.exists():
                with self.reading() as state:
                    return state.store.is_sound()
        return False

    def _ledger(self) -> Ledger:
        return Ledger.read(self.home.parent, self.home / layout.LEDGER)

    def _refresh(self, state: State) -> None:
        ledger = self._ledger()
        if not ledger.is_current(state.version):
            from hdptopics.run.outputs import outputs

            with locks.scratch(self.home) as scratch:
                ledger.refresh(state.version, outputs(state), scratch)

    def _locked(self, name: str, wait: bool = True) -> AbstractContextManager[bool]:
        def waiting() -> None:
            log.info(f"Waiting for another command to finish with {self.root}.")

        return locks.lock(self.home / name, waiting if wait else None)
