import subprocess
import sys

import click
import pandas as pd
import pytest

from hdptopics import Run, TopicModel
from hdptopics.cli import main
from hdptopics.errors import InputError

SINGLE = [
    (name, option)
    for name, command in main.commands.items()
    for option in command.params
    if isinstance(option, click.Option)
    and not option.multiple
    and (option.secondary_opts or not option.is_flag)
]


def test_no_option_that_is_given_twice_is_dropped(user):
    for command, option in SINGLE:
        twice = [*option.opts, *option.secondary_opts] if option.is_flag else [option.opts[0], "1"] * 2
        assert f"Error: {option.opts[0]}" in user.run(command, *twice, status=2).stderr
    assert len(SINGLE) > 60


def test_several_columns_of_text_are_joined_in_every_command(user):
    liked, change = user.texts([0, 1], 40, length=8), user.texts([2, 3], 40, length=8)
    user.write("in.csv", liked=["", *liked[1:]], change=change)
    result = user.json("fit", "in.csv", "--out", "run", "--text", "liked", "--text", "change")
    assert result["status"] == {"ok": 80}
    user.run("update", "run", user.write("next.csv", change=change[:1], liked=user.texts([0], 1, 5)))
    texts = [row["text"] for row in user.json("documents", "run")["rows"]]
    assert (texts[0], texts[1].split("\n\n")) == (change[0], [liked[1], change[1]])
    assert texts[80].split("\n\n") == [*user.texts([0], 1, 5), change[0]]
    assert {user.words(0)[0], user.words(2)[0]} <= set(Run("run").model.words_)
    assert "'liked'" in user.refused("update", "run", user.write("half.csv", change=change[:5]))


@pytest.mark.parametrize(
    "command",
    [
        ["update", "next.csv"],
        ["apply", "next.csv", "--out", "out.csv"],
        ["evaluate", "next.csv"],
        ["correct", "fix.csv"],
        ["report", "--rescore"],
    ],
)
def test_jobs_limits_a_command_and_is_not_remembered(user, fitted, command, monkeypatch):
    seen, real = set(), TopicModel.place
    monkeypatch.setattr(TopicModel, "place", lambda model, rows: seen.add(model.n_jobs) or real(model, rows))
    user.write("next.csv", text=user.texts(range(5), 4, 1))
    user.write("fix.csv", row=[1], topic=[fitted[1]])
    user.run(command[0], "run", *command[1:], "--jobs", 1)
    assert seen == {1}
    assert Run("run").model.n_jobs is None


def test_messages_name_keywords_in_python_and_options_in_a_terminal_but_leave_users_text(user, fitted):
    with pytest.raises(InputError, match="`out=`, or replace it with `overwrite=True`"):
        Run.fit("first.csv", out="run")
    assert "--out, or replace it with --overwrite." in user.refused("fit", "first.csv", "--out", "run")
    user.write("odd.csv", **{"max_topics": ["a"], "`sheet=1`": ["b"]})
    assert "--text one of its columns: 'max_topics', '`sheet=1`'" in user.refused("update", "run", "odd.csv")


def test_weights_count_in_every_table_and_must_be_there(user):
    table = pd.DataFrame({"text": user.texts([0, 1], 50), "w": [1] * 50 + [9] * 50, "team": "a"})
    table.to_csv("in.csv", index=False)
    topics = user.json("fit", "in.csv", "--out", "run", "--weight", "w", "--group", "team")["topics"]
    assert [(t["documents"], round(t["document_share"], 2)) for t in topics] == [(50, 0.9), (50, 0.1)]
    assert sorted(pd.read_csv("run/groups.csv")["share"]) == pytest.approx([0.1, 0.9], abs=0.02)
    plain = user.write("plain.csv", text=user.texts([0], 2, 1))
    assert "'w'" in user.refused("update", "run", plain)
    assert "row 2" in user.refused("update", "run", user.write("bad.csv", text=["a", "b"], w=[1, -1]))
    assert user.json("apply", "run", plain, "--out", "out.csv")["rows"] == 2


@pytest.mark.parametrize("command", [["topics"], ["topics", "0"], ["label", "0", "Name"], ["history"]])
def test_listing_and_naming_load_no_modelling_library(user, fitted, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "hdptopics", command[0], "run", *command[1:]]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "sqlite3" in loaded and not loaded & {"numba", "sklearn", "pandas", "scipy"}
