"""The files of a run folder of format version 1, before and after `conversion` has read them."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from hdptopics.run import layout
from hdptopics.run.exports import Ledger, Written
from hdptopics.run.store import damaged

OLD_FILES = ("checkpoint.hdp", "summary.hdp", "keys", "rows", "results", "undo", "scratch")


def finish_undoing(home: Path) -> None:
    """Take back a change in which version 1 was killed, by the journal that it left."""
    root, journal = home.parent, home / "scratch" / "journal.json"
    if journal.exists():
        steps = json.loads(journal.read_bytes())
        for name in [*(name for move in steps["moves"] for name in move), *steps["lengths"]]:
            if not (root / name).parent.resolve().is_relative_to(root.resolve()):
                raise damaged(journal)
        for source, target in reversed(steps["moves"]):
            if os.path.lexists(root / target) and not os.path.lexists(root / source):
                (root / target).rename(root / source)
        for name, length in steps["lengths"].items():
            if (root / name).exists() and (root / name).stat().st_size > length:
                os.truncate(root / name, length)
        journal.unlink()


def adopt_exports(ledger: Ledger) -> None:
    """Enter the files that version 1 wrote, so that they are replaced, and kept only if they were edited."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):  # there is no such run
        written = json.loads(ledger.path.with_name(layout.MARKER).read_bytes())["written"]
        stamps = {name: [size << 32 | crc] for name, (size, crc) in written.items() if name in layout.OUTPUTS}
        stamps |= {
            f"{layout.SHARES}/{path.name}": [] for path in (ledger.root / layout.SHARES).glob("part-*")
        }
        ledger.files |= {name: Written([], known) for name, known in stamps.items()}
        ledger.save()


def retire(home: Path) -> None:
    for path in (home / name for name in OLD_FILES):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
