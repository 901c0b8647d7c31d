from pathlib import Path

import pandas as pd
import pytest

from hdptopics import Run


def topics(folder="run"):
    return pd.read_csv(f"{folder}/documents.csv", index_col="row")["topic"]


def decided():
    return {row.row: row.topic for row in Run("run").page(limit=None).rows if row.decided}


def test_changed_cells_of_the_sheet_are_corrections_that_hold_through_everything(user, fitted):
    user.run("label", "run", fitted[3], "=Three")
    sheet = pd.read_csv("run/documents.csv", index_col="row")
    sheet.loc[1, "topic"] = fitted[2]
    sheet.loc[2, "topic_label"] = " =three"
    sheet.loc[3, ["topic", "topic_label"]] = fitted[3], "'=Three"
    sheet.loc[40, "topic_label"] = "Rude staff"
    sheet.sample(frac=1, random_state=0).to_csv("run/documents.csv", sep=";")
    mine = Path("run/documents.csv").read_bytes()
    before = pd.Series([fitted[t] for t in [0] * 30 + sorted([1, 2, 3, 4] * 80)], range(1, 351))
    result = user.json("correct", "run", "run/documents.csv")
    [rude] = [topic["id"] for topic in result["topics"] if topic["label"] == "Rude staff"]
    expected = {1: fitted[2], 2: fitted[3], 3: fitted[3], 40: rude}
    assert decided() == expected and rude not in fitted.values()
    assert (result["corrected"], result["moved"]) == (4, (topics() != before).sum() - 4)
    assert Path("run/documents-edited-1.csv").read_bytes() == mine
    assert "nothing has changed" in user.run("correct", "run", "run/documents-edited-1.csv").stdout
    batch = user.write("next.csv", text=user.texts(range(5), 20, 1))
    for command, *arguments in (["update", batch], ["report", "--rescore"], ["regroup", 5]):
        user.run(command, "run", *arguments)
        assert topics()[list(expected)].to_dict() == expected
    assert set(pd.read_csv("run/documents.csv", index_col="row")["confidence"][list(expected)]) == {1}
    user.check_agreement()


def test_a_sheet_from_before_other_steps_brings_only_its_own_edits(user, fitted):
    user.run("export", "run", "--out", "old.xlsx")
    sheet, run = pd.read_excel("old.xlsx", index_col="row", engine="openpyxl"), Run("run")
    sheet.loc[1, "topic_label"] = sheet.loc[350, "topic_label"]
    sheet.to_excel("old.xlsx")
    run.label(fitted[4], "Four")
    run.correct({200: fitted[0]}, follow=False)
    run.update(pd.DataFrame({"text": user.texts(range(5), 30, 2)}))
    run.undo()
    run.merge(fitted[1], fitted[2])
    run.update(pd.DataFrame({"text": user.texts(range(5), 20, 1)}))
    user.run("correct", "run", "old.xlsx")
    assert decided() == {1: fitted[4], 200: fitted[0]}


@pytest.mark.parametrize("by", ["row", "id", "Key"])
@pytest.mark.parametrize("to", ["topic", "name"])
def test_any_table_of_rows_and_topics_will_do(user, fitted, by, to):
    user.run("label", "run", fitted[4], "503")
    rows = [1, 2, 3] if by == "row" else ["k0", "k1", "k2"]
    user.run("correct", "run", user.write("fix.csv", **{by: rows, to: [f"{fitted[1]}.0", "503", ""]}))
    assert decided() == {1: fitted[1], 2: fitted[4]}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"row": [1], "code": [1]}, "`topic` or `name`"),
        ({"text": ["a"], "topic": [1]}, "`row`, `id` or 'key'"),
        ({"row": [351], "topic": [1]}, "no row 351"),
        ({"row": ["first"], "topic": [1]}, "'first'"),
        ({"id": ["k999"], "topic": [1]}, "'k999'"),
        ({"row": [1], "topic": [77]}, "no topic 77"),
        ({"row": [1, 1], "topic": [1, 2]}, "two topics"),
        ({"row": [1], "text": ["from another file"], "topic": [1]}, "not those that the run has"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(user, fitted, table, cause):
    before = user.contents()
    assert cause in user.refused("correct", "run", user.write("fix.csv", **table))
    assert user.contents() == before


def test_moves_are_immediate_and_are_learned_from_later(user, fitted):
    run, before = Run("run"), topics()
    for rows in (range(31, 51), range(51, 71), range(51, 71)):
        run.correct(dict.fromkeys(rows, fitted[0]), follow=False)
    run.undo()
    run.correct(dict.fromkeys(range(51, 71), fitted[0]), follow=False)
    assert list((topics() != before).loc[lambda changed: changed].index) == list(range(31, 71))
    assert run.topics().set_index("id")["documents"][fitted[0]] == 70
    assert (run.overview().decided, run.overview().pending) == (40, 40)
    step = run.correct()
    assert (step.corrected, run.overview().pending) == (40, 0)
    assert step.moved == (topics() != before).sum() - 40 > 0


def test_a_codebook_is_given_at_the_fit_or_later_and_comes_out_again(user, fitted):
    book = user.write("book.csv", Name=["One", "Two"], Words=[", ".join(user.words(t)[:5]) for t in (1, 2)])
    user.run("codebook", "run", book)
    user.run("fit", "first.csv", "--out", "given", "--codebook", book)
    user.run("codebook", "run", "--out", "next-year.csv")
    user.run("fit", "first.csv", "--out", "again", "--codebook", "next-year.csv")
    for folder in ("run", "given", "again"):
        labels = pd.read_csv(f"{folder}/documents.csv")["topic_label"]
        assert list(labels[30:190]) == ["One"] * 80 + ["Two"] * 80
        assert not {"One", "Two"} & set(labels[190:])


def test_the_number_of_topics_is_set_at_the_fit_or_later(user, fitted):
    assert len(user.json("fit", "first.csv", "--out", "three", "--topics", 3)["topics"]) == 3
    before = topics("three")
    assert len(user.json("regroup", "three", 5)["topics"]) == 5
    assert pd.crosstab(topics("three"), topics()).astype(bool).sum(axis=None) == 5
    user.run("undo", "three")
    assert topics("three").equals(before)
