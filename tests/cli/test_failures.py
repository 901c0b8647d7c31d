"""A command that fails, is killed, or meets another leaves the folder as it was, or complete."""

import errno
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from hdptopics import Run
from hdptopics.run import exports, store

COMMANDS = [
    ["update", "run", "next.csv"],
    ["merge", "run", "0", "1"],
    ["undo", "run"],
    ["fit", "next.csv", "--out", "run", "--overwrite"],
]
KILLED = """
import importlib, itertools, os, sys
from hdptopics.cli import main
module, owner, name, survives = sys.argv[1:5]
owner = getattr(importlib.import_module(module), owner)
calls, real = itertools.count(), getattr(owner, name)
setattr(owner, name, lambda *a, **k: os._exit(9) if next(calls) == int(survives) else real(*a, **k))
main(sys.argv[5:])
"""


def killed(at, survives, *command):
    arguments = [sys.executable, "-c", KILLED, *at.rsplit(".", 2), str(survives), *command]
    assert subprocess.run(arguments).returncode == 9


def held(user):
    """The exports, and what the store holds. A ledger or a model that nothing needs may outlast a failure."""
    run = Run("run", export=False)
    return user.exports(), run.version, run.history()


@pytest.fixture
def before(user, fitted):
    user.write("next.csv", text=user.texts(range(5), 10, 1))
    user.run("label", "run", 0, "Name")
    return held(user)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_sheet_held_open_by_excel(user, before, command, monkeypatch):
    def opened(path, mode="r", *rest, **named):
        if path.parts[-2:] == ("run", "topics.csv") and mode != "rb":
            raise PermissionError(errno.EACCES, "in use", str(path))
        return real(path, mode, *rest, **named)

    real, everything = Path.open, user.contents()
    monkeypatch.setattr(Path, "open", opened)
    assert "open in another program" in user.refused(*command)
    assert user.contents() == everything


@pytest.mark.parametrize("command", COMMANDS)
def test_a_sheet_that_is_opened_at_the_last_moment(user, before, command, monkeypatch):
    def replace(path, target):
        if Path(target).parts[-2:] == ("run", "topics.csv"):
            raise PermissionError(errno.EACCES, "in use", str(target))
        return real(path, target)

    real = Path.replace
    monkeypatch.setattr(Path, "replace", replace)
    assert "open in another program" in user.refused(*command)
    assert held(user) == before


def test_a_disk_that_fills_while_rows_are_appended(user, fitted, monkeypatch):
    def copy(source, target):
        target.write(source.read(100))
        raise OSError(errno.ENOSPC, "full")

    for topic in fitted.values():  # so that no label changes, and the file can be added to
        user.run("label", "run", topic, f"Name {topic}")
    user.write("next.csv", text=user.texts(range(5), 10, 1))
    before = held(user)
    monkeypatch.setattr(exports.shutil, "copyfileobj", copy)
    assert "No space left" in user.refused(*COMMANDS[0])
    assert held(user) == before


def test_a_disk_that_fills_under_the_database(user, before, monkeypatch):
    def connect(*arguments):
        connection = real(*arguments)
        connection.execute("PRAGMA max_page_count = 1")  # no more than it has
        return connection

    real, everything = store._connect, user.contents()
    monkeypatch.setattr(store, "_connect", connect)
    assert "No space left" in user.refused(*COMMANDS[0])
    assert user.contents() == everything


@pytest.mark.parametrize("name", ["models/*", "run.db", "run.json"])
def test_state_that_is_cut_short_is_named_and_can_be_replaced(user, fitted, name):
    path = next(Path("run/hdptopics-state").glob(name))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    user.write("next.csv", text=user.texts([0, 1], 20, 1))
    before = user.contents()
    assert f"{path.name} is " in user.refused(*COMMANDS[0])
    assert user.contents() == before
    user.run(*COMMANDS[3])
    user.check_agreement()


def test_changed_bytes_in_the_database_are_noticed(user, fitted):
    with sqlite3.connect("run/hdptopics-state/run.db") as connection:
        connection.execute("UPDATE items SET data = zeroblob(length(data)) WHERE name = 'rows/0'")
    connection.close()
    assert "run.db is damaged" in user.refused("documents", "run")


@pytest.mark.parametrize(
    ("at", "survives"),
    [("hdptopics.run.exports.Ledger._install", 2), ("hdptopics.run.exports.Ledger.save", 1)],
)
def test_a_kill_while_exports_are_replaced_is_mended_by_the_next_command(user, before, at, survives):
    killed(at, survives, *COMMANDS[0])
    assert user.contents()["documents.csv"] != before[0]["documents.csv"]
    user.run("topics", "run")
    assert held(user) == before
    assert not list(Path().rglob(".partial*"))
    assert user.json(*COMMANDS[0])["rows"] == 50


def test_a_killed_apply_leaves_no_rows_past_the_next_command(user, fitted):
    Path("elsewhere").mkdir()
    killed(
        "hdptopics.run.documents.Layout.table", 0, "apply", "run", "first.csv", "--out", "elsewhere/out.csv"
    )
    assert any(b"k349" in data for data in user.contents("elsewhere").values())
    user.run("topics", "run")
    assert not list(Path("elsewhere").iterdir()) + list(Path().rglob(".partial*"))


def test_two_updates_at_once_both_count_though_nobody_reads_their_output(user, before):
    user.write("other.csv", text=user.texts(range(5), 4, 2))
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "hdptopics", "update", "run"]
    jobs = [
        subprocess.Popen([*command, name], stdout=writing, stderr=subprocess.PIPE)
        for name in ("next.csv", "other.csv")
    ]
    os.close(writing)
    assert not any(b"Traceback" in job.communicate()[1] for job in jobs)
    assert [job.returncode for job in jobs] == [0, 0]
    assert user.read("run/documents.csv")["update"].value_counts().sort_values().tolist() == [20, 50, 350]
    user.check_agreement()


def test_an_interrupted_fit_resumes_and_ends_as_if_it_had_not_stopped(user, fitted, monkeypatch):
    from hdptopics import HDP

    def record(hdp):
        rounds.append(len(hdp.history_))
        if len(rounds) == 3:
            raise KeyboardInterrupt

    rounds, real = [], HDP.fit
    monkeypatch.setattr(
        HDP, "fit", lambda hdp, *a, **k: real(hdp, *a, **k | {"callback": lambda _: record(hdp)})
    )
    command = "fit", "first.csv", "--out", "again", "--id", "key"
    assert "same command" in user.run(*command, status=130).stderr
    assert "did not finish" in user.refused("topics", "again")
    user.run(*command)
    assert rounds[3] >= rounds[2]
    assert user.contents("again")["documents.csv"] == user.contents()["documents.csv"]
