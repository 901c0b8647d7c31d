import itertools
import os
from pathlib import Path

import pytest

from hdptopics.run.transaction import Transaction

BEFORE = {"a.txt": "old a", "log.txt": "one\n", "gone.txt": "bye", "tree/x": "old x", "mine.txt": "mine"}
AFTER = {
    "a.txt": "new a",
    "shelf/a.txt": "old a",
    "log.txt": "one\ntwo\n",
    "tree/y": "new y",
    "deep/er/b.txt": "new b",
    "mine.txt": "mine",
}


def contents(root):
    return {p.relative_to(root).as_posix(): p.read_text() for p in root.rglob("*") if p.is_file()}


def staged(root):
    for name, text in BEFORE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    change = Transaction(root, "scratch")
    change.new("a.txt").write_text("new a")
    change.shelve("a.txt", "shelf/a.txt")
    change.tail("log.txt").write_bytes(b"two\n")
    change.remove("gone.txt")
    change.new("tree").mkdir()
    change.pending("tree/y").write_text("new y")
    change.new("deep/er/b.txt").write_text("new b")
    return change


def stopped(action, call, monkeypatch):
    """Run `action`, failing its `call`-th rename or sync. Tells whether it got that far."""
    calls = itertools.count()

    def failing(real):
        def wrapper(*args):
            if next(calls) == call:
                raise OSError("stopped")
            return real(*args)

        return wrapper

    with monkeypatch.context() as patch:
        patch.setattr(Path, "rename", failing(Path.rename))
        patch.setattr(os, "fsync", failing(lambda descriptor: None))
        try:
            action()
        except OSError:
            return True
    return False


def test_a_commit_makes_every_change(tmp_path):
    change = staged(tmp_path)
    change.commit()
    change.close()
    assert contents(tmp_path) == AFTER


def test_a_commit_stopped_anywhere_is_taken_back_even_if_that_is_stopped_too(tmp_path, monkeypatch):
    failures = 0
    for first, second in itertools.product(range(14), range(6)):
        root = tmp_path / f"{first}-{second}"
        failed = stopped(staged(root).commit, first, monkeypatch)
        stopped(Transaction(root, "scratch").close, second, monkeypatch)
        Transaction(root, "scratch").close()
        assert contents(root) == (BEFORE if failed else AFTER)
        failures += failed
    assert 60 < failures < 84


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_a_private_file_stays_private(tmp_path):
    change = staged(tmp_path)
    (tmp_path / "a.txt").chmod(0o600)
    change.commit()
    assert (tmp_path / "a.txt").stat().st_mode & 0o777 == 0o600
