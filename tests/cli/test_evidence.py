from pathlib import Path

import pandas as pd
import pytest

from hdptopics import Run


def test_stability_joins_the_topics_table_until_a_topic_changes(user, fitted):
    assert "stability" in user.run("stability", "run", "--refits", 2).stdout
    assert list(pd.read_csv("run/topics.csv")["stability"]) == [1] * 5
    [kept] = user.json("merge", "run", 0, 1)["topics"]
    table = pd.read_csv("run/topics.csv", index_col="id")
    assert list(table.index[table["stability"].isna()]) == [kept["id"]]


def test_effects_are_written_follow_names_and_go_when_topics_change(user):
    teams = ["a"] * 45 + ["b"] * 15 + ["a"] * 15 + ["b"] * 45
    user.write("in.csv", text=user.texts([0, 1], 60), team=teams, author=[n % 30 for n in range(120)])
    ids = user.ids(user.json("fit", "in.csv", "--out", "run"))
    assert (
        "2 of 2 effects"
        in user.run("effects", "run", "--by", "Team", "--cluster", "author", "--baseline", "a").stdout
    )
    user.run("label", "run", ids[1], "One")
    row = pd.read_csv("run/effects.csv", index_col="label").loc["One"]
    assert row["effect"] == pytest.approx(0.5, abs=0.02)
    assert row["low"] < row["effect"] < row["high"]
    assert [Path(name).name for name in user.json("figures", "run")["figures"]] == [
        "topics.svg",
        "effects.svg",
    ]
    assert "'team'" in user.refused("effects", "run", "--by", "missing")
    assert "withdrawn" in user.run("merge", "run", 0, 1).stderr
    assert not Path("run/effects.csv").exists()


def test_the_methods_say_what_was_done(user, fitted):
    user.run("fit", "first.csv", "--out", "four", "--max-topics", 4, "--seed", 7)
    user.run("update", "four", user.write("next.csv", text=user.texts([1], 9, 1)))
    user.run("merge", "four", 0, 1)
    text = " ".join(Run("four").findings().methods())
    for said in (
        "first.csv and next.csv",
        "limit of 4",
        "1 further batch",
        "merged topics 0 and 1",
        "random_state=7",
    ):
        assert said in text
    kinds = [entry["kind"] for entry in user.json("history", "four")["history"]]
    assert kinds == ["fit", "update", "merge"]
