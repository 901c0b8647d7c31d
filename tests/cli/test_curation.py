import shutil
from pathlib import Path

import pandas as pd
import pytest

from hdptopics.run import store


def test_every_output_follows_curation_and_labels_survive_learning(user, fitted):
    for theme, name in enumerate(["Zero", "One", "Two"]):
        user.run("label", "run", fitted[theme], name)
    user.check_agreement()
    user.run("update", "run", user.write("next.csv", text=user.texts(range(5), 10, 1)))
    [kept] = user.json("merge", "run", fitted[3], fitted[4])["topics"]
    user.check_agreement()
    for topic in (fitted[3], fitted[4]):
        assert user.json("topics", "run", topic)["topics"][0]["id"] == kept["id"]
    halves = user.json("split", "run", kept["id"])
    assert sorted(user.ids(halves)) == [3, 4]
    assert {topic["id"] for topic in halves["topics"]} == {kept["id"], 5}
    user.check_agreement()
    labels = pd.read_csv("run/topics.csv", index_col="id")["label"]
    assert [labels[fitted[theme]] for theme in range(3)] == ["Zero", "One", "Two"]
    assert "[Zero]" in user.run("topics", "run").stdout


def test_a_run_of_the_other_method_can_be_curated_too(user, fitted):
    ids = user.ids(user.json("fit", "first.csv", "--out", "mf", "--method", "meanfield"))
    [kept] = user.json("merge", "mf", ids[1], ids[2])["topics"]
    assert sorted(user.ids(user.json("split", "mf", kept["id"]))) == [1, 2]
    user.check_agreement("mf")


def test_undo_takes_back_each_kind_of_step_exactly(user, fitted):
    batch = user.write("next.csv", text=user.texts([1, 2, 9], 40, 1), extra=range(120))
    steps = [["update", batch], ["label", 0, "Name"], ["merge", 0, 1], ["split", 0], ["report", "--rescore"]]
    states = []
    for command, *arguments in steps:
        states.append(user.exports())
        user.run(command, "run", *arguments)
    for state in reversed(states):
        user.run("undo", "run")
        assert user.exports() == state
    assert "nothing to undo" in user.refused("undo", "run")
    user.run("update", "run", batch)
    assert user.exports()["documents.csv"] == states[1]["documents.csv"]


def test_only_the_last_steps_are_kept(user, fitted, monkeypatch):
    monkeypatch.setattr(store, "UNDO_STEPS", 1)
    for name in "ab":
        user.run("label", "run", 0, name)
    user.run("undo", "run")
    assert "only the last" in user.refused("undo", "run")


@pytest.mark.parametrize("arguments", [["label", 99, "x"], ["merge", 0, 0], ["merge", 0, 99], ["split", 99]])
def test_a_wrong_id_changes_nothing(user, fitted, arguments):
    before = user.contents()
    user.refused(arguments[0], "run", *arguments[1:])
    assert user.contents() == before


def test_a_report_without_text_stays_so(user, fitted):
    def quotes(path="run/report.html"):
        return '"k1' in Path(path).read_text(encoding="utf-8")

    user.run("label", "run", 0, "x")
    user.run("report", "run", "--no-text", "--out", "public.html")
    assert quotes()
    assert not quotes("public.html")
    user.run("report", "run", "--no-text")
    for command in (["undo", "run"], ["merge", "run", 0, 1], ["report", "run"]):
        user.run(*command)
        assert not quotes()
    user.run("report", "run", "--with-text")
    assert quotes()


def test_rescoring_restores_deleted_outputs(user, fitted):
    before = user.exports()
    shutil.rmtree("run/shares.parquet")
    for name in ("documents.csv", "topics.csv", "model.hdp", "report.html"):
        Path("run", name).unlink()
    user.run("report", "run", "--rescore")
    assert user.exports() == before


def test_the_only_topic_can_be_split_and_merged_again(user):
    texts = user.texts([0, 1], 30)
    user.run("fit", user.write("in.csv", text=texts), "--out", "run")
    user.run("merge", "run", 0, 1)
    [only] = user.json("topics", "run")["topics"]
    assert sorted(user.ids(user.json("split", "run", only["id"]))) == [0, 1]
    user.run("merge", "run", only["id"], 2)
    user.check_agreement()
