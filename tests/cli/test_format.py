"""`run-v1` is a run folder of format version 1, which must go on working. Never write it again.

It was fitted to 30 texts on each of two themes, with ids, dates and groups. Then theme 0 was labelled.
"""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def kept(user):
    shutil.copytree(Path(__file__).with_name("run-v1"), "run")
    return user.read("run/documents.csv")


def test_it_opens_whole(user, kept):
    result = user.json("topics", "run", 0, 1)
    labels = {topic["id"]: topic["label"] for topic in result["topics"]}
    assert labels[user.ids(result)[0]] == "First"
    assert all(topic["examples"] for topic in result["topics"])
    user.check_agreement()
    user.run("report", "run", "--rescore")
    assert user.read("run/documents.csv")[["key", "topic"]].equals(kept[["key", "topic"]])
    assert set(user.read("run/groups.csv")["group"]) == {"red", "blue"}
    assert len(user.read("run/trends.csv"))


def test_it_updates_and_undoes(user, kept):
    ids = user.ids(user.json("topics", "run"))
    keys, texts = [kept["key"][0], *"abcd"], [kept["text"][0], *user.texts([0, 1], 2, 1)]
    result = user.json("update", "run", user.write("next.csv", key=keys, text=texts))
    assert (result["rows"], result["repeated_rows"], user.ids(result)) == (4, 1, ids)
    user.check_agreement()
    user.run("undo", "run")
    assert user.read("run/documents.csv").equals(kept)
    assert "label" in user.json("undo", "run")["undone"]
    assert "First" not in set(user.read("run/topics.csv")["label"])
    user.check_agreement()
