from pathlib import Path

import pandas as pd
import pytest

from hdptopics.findings import changes
from hdptopics.run.parts import Rows

OLD = [0, 1, 2, 3, 4]


def test_a_new_theme_in_unseen_words_is_announced_and_old_rows_stay(user, fitted):
    before = user.read("run/documents.csv")
    user.write("next.csv", Text=user.texts([0], 20, 1) + user.texts([1, 2, 3, 4, 9], 60, 1))
    result = user.json("update", "run", "next.csv")
    ids = user.ids(result)
    assert ids == fitted | {9: 5}
    [change] = [change for change in result["changes"] if change["kind"] in ("new", "split", "merged")]
    assert (change["kind"], change["topic"], change["documents"], change["source"]) == (
        "new",
        5,
        60,
        "next.csv",
    )
    assert set(change["examples"][0]["text"].split()) <= set(user.words(9))
    after, same = user.read("run/documents.csv"), ["key", "topic", "topic_share", "confidence"]
    assert after[same][:350].equals(before[same])
    assert after.groupby("topic")["topic_label"].nunique().max() == 1
    assert list(user.read("run/documents.csv")["update"]) == ["0"] * 350 + ["1"] * 320
    shares = pd.read_parquet("run/shares.parquet")
    assert list(shares["share_5"].isna()) == [True] * 350 + [False] * 320
    assert user.json("report", "run", "--rescore")["rescored_rows"] == 670
    assert set(user.read("run/documents.csv")["update"]) == {"1"}
    user.check_agreement()


def test_a_batch_like_the_past_announces_nothing(user, fitted):
    user.write("next.csv", text=user.texts([0], 15, 1) + user.texts([1, 2, 3, 4], 40, 1))
    assert "No topic is new" in user.run("update", "run", "next.csv").stdout


def test_growing_and_quiet_topics_are_printed_with_examples(user, fitted):
    user.write("next.csv", text=user.texts([0, 1, 2, 3], 50, 1))
    lines = user.run("update", "run", "next.csv").stdout.splitlines()
    kinds = [line.split()[:2] for line in lines if line.startswith(("new", "growing", "quiet"))]
    assert sorted(kinds) == [["growing", str(fitted[0])], ["quiet", str(fitted[4])]]
    assert any(line.strip().startswith(">") and line.split()[2] in user.words(0) for line in lines)


def test_a_retried_or_empty_file_changes_nothing(user, fitted):
    user.run("update", "run", user.write("next.csv", text=user.texts(OLD, 4, 1)))
    before = user.contents()
    Path("next.csv").rename("renamed.csv")
    result = user.json("update", "run", "renamed.csv", user.write("none.csv", text=[]))
    assert (result["rows"], result["skipped_inputs"]) == (0, ["renamed.csv"])
    assert "no new rows" in user.run("update", "run", "first.csv").stdout
    assert user.contents() == before


def test_rows_with_a_known_id_and_text_are_counted_once(user, fitted):
    known = user.read("first.csv")[-10:]
    keys, texts = [*known["key"], "k0", "new", ""], [*known["text"], *user.texts([1], 3, 5)]
    result = user.json("update", "run", user.write("next.csv", key=keys, text=texts))
    assert (result["rows"], result["repeated_rows"]) == (3, 10)
    user.run("undo", "run")
    assert user.json("update", "run", "next.csv")["rows"] == 3


def test_a_folder_that_has_grown_adds_only_its_new_files(user):
    Path("inbox").mkdir()
    for number, text in enumerate(user.texts([0, 1], 20)):
        Path(f"inbox/{number}.txt").write_text(text)
    user.run("fit", "inbox", "--out", "run")
    Path("inbox/late.txt").write_text(user.texts([1], 1, 3)[0])
    assert user.json("update", "run", "inbox")["rows"] == 1
    assert list(user.read("run/documents.csv")["file"][-2:]) == ["39.txt", "late.txt"]


def test_a_batch_may_bring_other_columns(user, fitted):
    user.run("update", "run", user.write("next.csv", channel=["mail"] * 5, TEXT=user.texts(OLD, 1, 1)))
    rows = user.read("run/documents.csv")
    assert list(rows)[:6] == ["key", "day", "team", "text", "channel", "topic"]
    assert list(rows["channel"][349:351]) == ["", "mail"]
    assert list(rows["text"][350:]) == user.texts(OLD, 1, 1)


def test_edits_to_the_sheets_are_kept(user, fitted):
    edited = user.read("run/documents.csv").assign(code="mine")
    edited.to_csv("run/documents.csv", index=False, sep=";")
    mine = user.contents()["documents.csv"]
    result = user.run("update", "run", user.write("next.csv", text=user.texts(OLD, 2, 1)))
    assert "documents-edited-1.csv" in result.stderr
    assert user.contents()["documents-edited-1.csv"] == mine
    assert len(user.read("run/documents.csv")) == 360
    user.run("label", "run", 0, "x")
    assert [path.name for path in Path("run").glob("*edited*")] == ["documents-edited-1.csv"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", ""),
        ("a.xlsx", ""),
        ("a.csv", "\ufeff\r\n"),
        ("a.csv", "key,day,team,text"),
        ("a.json", "[]"),
    ],
)
def test_a_day_without_documents_is_no_failure(user, fitted, name, content):
    before = user.contents()
    Path(name).write_text(content, encoding="utf-8")
    Path("inbox").mkdir()
    for given in (name, "-", "inbox"):
        assert "nothing has changed" in user.run("update", "run", given, input="").stdout
    assert user.contents() == before
    user.read("first.csv")[:10].assign(key="new").to_csv("next.csv", index=False)
    assert user.json("update", "run", name, "next.csv")["rows"] == 10


def test_a_theme_that_is_dormant_for_twenty_days_keeps_its_id_and_words(user, fitted):
    for day in range(1, 31):
        themes = OLD[:-1] if 5 <= day < 25 else OLD
        result = user.json("update", "run", user.write("day.csv", text=user.texts(themes, 8, day)))
        assert user.ids(result) == fitted
        assert len(result["topics"]) == 5
    [words] = [topic["words"] for topic in result["topics"] if topic["id"] == fitted[4]]
    assert set(words.split(", ")) <= set(user.words(4))
    assert set(user.read("run/documents.csv")["topic"][-8:]) == {str(fitted[4])}


def test_rows_are_appended_while_labels_stay_and_few_earlier_ones_are_read(user, fitted, monkeypatch):
    for topic in fitted.values():
        user.run("label", "run", topic, f"Name {topic}")
    before, inode = user.contents()["documents.csv"], Path("run/documents.csv").stat().st_ino
    monkeypatch.setattr(changes, "BASELINE_ROWS", 100)
    counted, real = [], Rows.documents
    monkeypatch.setattr(Rows, "documents", lambda rows, *rest: counted.append(len(rows)) or real(rows, *rest))
    user.run("update", "run", user.write("next.csv", text=user.texts(OLD, 2, 1)))
    assert sum(counted) == 100
    assert user.contents()["documents.csv"].startswith(before)
    assert Path("run/documents.csv").stat().st_ino == inode
    appended = user.exports()
    Path("run/documents.csv").unlink()
    user.run("topics", "run")
    assert user.exports() == appended


def test_alerts_are_kept_through_later_steps_under_the_name_of_the_day(user, fitted):
    texts = user.texts(OLD, 30, 1) + user.texts([9], 40, 1)
    user.run("update", "run", user.write("monday.csv", text=texts, day=["2024-07-01"] * len(texts)))
    user.run("update", "run", user.write("tuesday.csv", text=user.texts([*OLD, 9], 10, 2)))
    [kept] = user.json("merge", "run", 5, fitted[1])["topics"]
    user.run("label", "run", 5, "Printers")
    [new] = [alert for alert in user.json("alerts", "run")["alerts"] if alert["kind"] == "new"]
    facts = [new[name] for name in ("topic", "label", "documents", "update", "date", "source")]
    assert facts == [kept["id"], "Printers", 40, 1, "2024-07-01", "monday.csv"]
    assert new["examples"][0]["text"] == texts[new["examples"][0]["row"] - 351]
    assert "Update 1, 2024-07-01, monday.csv" in user.run("alerts", "run").stdout
    for _ in range(4):
        user.run("undo", "run")
    assert user.json("alerts", "run")["alerts"] == []
