"""`run-v1` is a run folder of format version 1, which must go on working. Never write it again.

It was fitted to 25 texts on each of four themes and a blank, with ids, dates and groups. Then came a label,
an update with a fifth theme, a merge of themes 2 and 3, an update with a new column, and another label.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hdptopics import Run

STATE = Path("run/hdptopics-state")


@pytest.fixture
def kept(user):
    shutil.copytree(Path(__file__).with_name("run-v1"), "run")
    return user.read("run/documents.csv")


def test_it_opens_whole(user, kept):
    old_topics = pd.read_csv("run/topics.csv", index_col="id").sort_index()
    result = user.json("topics", "run", 0, 3, 4)
    assert [(topic["id"], topic["label"]) for topic in result["topics"]][::2] == [(0, "First"), (4, "Latest")]
    assert result["topics"][1]["id"] == 2
    assert all(topic["examples"] for topic in result["topics"])
    rows, same = user.read("run/documents.csv"), [*kept.columns[:6], "status", "update", "row"]
    assert list(rows)[: len(kept.columns)] == list(kept)
    assert rows[same].equals(kept[same])
    shares = [pd.to_numeric(table["topic_share"]).to_numpy() for table in (rows, kept)]
    assert shares[0] == pytest.approx(shares[1], abs=1e-3, nan_ok=True)
    topics = pd.read_csv("run/topics.csv", index_col="id").sort_index()
    assert topics["documents"].equals(old_topics["documents"])
    assert set(user.read("run/groups.csv")["group"]) == {"red", "Blue"}
    assert len(user.read("run/trends.csv"))
    assert [(a.kind, a.topic, a.source) for a in Run("run").alerts()] == [("new", 4, "second.csv")]
    assert not list(Path("run").glob("*edited*")) and not (STATE / "rows").exists()
    user.check_agreement()


def test_each_of_its_steps_can_be_undone(user, kept):
    run, seen = Run("run"), []
    for _ in range(5):
        undone = run.undo()
        named = set(run.topics()["label"]) & {"First", "Latest"}
        seen.append((undone.undone.split()[0], undone.rows, len(run.topics()), named))
        user.check_agreement()
    assert seen == [
        ("label", 149, 4, {"First"}),
        ("update", 143, 4, {"First"}),
        ("merge", 143, 5, {"First"}),
        ("update", 101, 4, {"First"}),
        ("label", 101, 4, set()),
    ]
    assert "nothing to undo" in user.refused("undo", "run")
    assert run.page(words=user.words(9)[0]).total == 0


def test_it_updates_and_knows_its_rows(user, kept):
    ids = user.ids(user.json("topics", "run"))
    keys, texts = [kept["key"][0], *"abcd"], [kept["text"][0], *user.texts([0, 1], 2, 1)]
    result = user.json("update", "run", user.write("next.csv", key=keys, text=texts))
    assert (result["rows"], result["repeated_rows"]) == (4, 1)
    assert set(user.ids(result).values()) == set(ids.values())
    user.check_agreement()


def test_deleted_shares_edits_and_a_half_made_change_are_no_obstacle(user, kept):
    shutil.rmtree("run/shares.parquet")
    kept.assign(note="mine").to_csv("run/documents.csv", index=False)
    (STATE / "scratch").mkdir()
    (STATE / "checkpoint.hdp").rename(STATE / "scratch/0")
    moves = [["hdptopics-state/checkpoint.hdp", "hdptopics-state/scratch/0"]]
    (STATE / "scratch/journal.json").write_text(json.dumps({"moves": moves, "lengths": {}}))
    assert list(Run("run").documents()["topic"].astype("string").fillna("")) == list(kept["topic"])
    assert "note" in user.read("run/documents-edited-1.csv")
    user.check_agreement()


def test_it_can_be_replaced_without_being_converted(user, kept):
    user.run("fit", user.write("in.csv", text=user.texts([7, 8], 30)), "--out", "run", "--overwrite")
    assert not list(Path("run").glob("*edited*")) and not (STATE / "rows").exists()
    user.check_agreement()
