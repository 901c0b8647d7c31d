"""A command that fails, is killed, or meets another leaves the folder as it was, or complete."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from hdptopics import HDP
from hdptopics.run import transaction

COMMANDS = [
    ["update", "run", "next.csv"],
    ["merge", "run", "0", "1"],
    ["undo", "run"],
    ["fit", "next.csv", "--out", "run", "--overwrite"],
]
KILLED_AT_A_RENAME = """
import itertools, os, pathlib, sys
from hdptopics.cli import main
calls, rename = itertools.count(), pathlib.Path.rename
pathlib.Path.rename = lambda *paths: os._exit(9) if next(calls) == 12 else rename(*paths)
main()
"""


@pytest.fixture
def before(user, fitted):
    user.write("next.csv", text=user.texts(range(5), 10, 1))
    user.run("label", "run", 0, "Name")
    return user.contents()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_sheet_held_open_by_excel(user, before, command, monkeypatch):
    def rename(path, target):
        if path.parts[-2:] == ("run", "topics.csv"):
            raise PermissionError(errno.EACCES, "in use", str(path))
        return real(path, target)

    real = Path.rename
    monkeypatch.setattr(Path, "rename", rename)
    assert "open in another program" in user.refused(*command)
    assert user.contents() == before


def test_a_disk_that_fills_while_rows_are_appended(user, before, monkeypatch):
    def copy(source, target):
        target.write(source.read(100))
        raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(transaction.shutil, "copyfileobj", copy)
    assert "No space left" in user.refused(*COMMANDS[0])
    assert user.contents() == before


@pytest.mark.parametrize("name", ["checkpoint.hdp", "summary.hdp", "run.json", "keys", "rows/*", "results/*"])
def test_state_that_is_cut_short_is_named(user, fitted, name):
    path = next(Path("run/hdptopics-state").glob(name))
    path.write_bytes(path.read_bytes()[:96])
    user.write("next.csv", key=["new"], channel=["mail"], text=user.texts([0], 1, 1))
    before = user.contents()
    assert f"{path.name} is " in user.refused(*COMMANDS[0])
    assert user.contents() == before


def test_a_kill_in_the_middle_of_a_commit_is_taken_back_by_the_next_command(user, before, monkeypatch):
    assert subprocess.run([sys.executable, "-c", KILLED_AT_A_RENAME, *COMMANDS[0]]).returncode == 9
    assert user.contents()["documents.csv"] != before["documents.csv"]
    with monkeypatch.context() as read_only:
        read_only.setattr(os, "access", lambda *_: False)
        assert "half made" in user.refused("topics", "run")
    user.run("topics", "run")
    assert user.contents() == before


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
    user.run("report", "run", "--rescore")
    user.check_agreement()


def test_an_interrupted_fit_resumes_and_ends_as_if_it_had_not_stopped(user, fitted, monkeypatch):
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
