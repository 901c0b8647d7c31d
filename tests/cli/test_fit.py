import gzip
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import planted
from scipy import sparse

from hdptopics.run import demo, parts

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_every_row_comes_back_with_its_theme_under_one_id(user, fitted):
    rows, given = user.read("run/documents.csv"), user.read("first.csv")
    assert sorted(fitted) == [0, 1, 2, 3, 4]
    assert rows[list(given)].equals(given)
    assert list(rows["topic"]) == [str(fitted[t]) for t in [0] * 30 + sorted([1, 2, 3, 4] * 80)]
    user.check_agreement()


def test_the_size_of_parts_changes_no_result(user, fitted, monkeypatch):
    monkeypatch.setattr(parts, "MOST_ROWS", 64)
    user.run("fit", "first.csv", "--out", "cut", "--id", "key", "--date", "day", "--group", "team")
    assert len(list(Path("cut/shares.parquet").iterdir())) == 7
    for name in ("documents.csv", "trends.csv", "groups.csv"):
        assert user.read(f"cut/{name}").equals(user.read(f"run/{name}"))


def test_results_go_to_standard_output_and_notes_to_standard_error(user):
    result = user.run("fit", EXAMPLES / "survey.csv", "--out", "run", "--group", "district")
    assert "248 rows: " in result.stdout
    assert "'answer'" in result.stderr
    assert "Open " in result.stdout
    groups = pd.read_csv("run/groups.csv").merge(
        pd.read_csv("run/topics.csv"), left_on="topic", right_on="id"
    )
    buses = groups[groups["words"].str.contains("tram|bus|timetable")].groupby("group")["share_x"].sum()
    assert buses.idxmax() == "North"


def test_rows_without_a_topic_are_flagged_and_left_out_of_means(user):
    odd = ["", "the of and", "xylophone", "   ", "🙂", "12345", "NA"]
    texts = user.texts([0, 1], 40) + odd
    user.write("in.csv", text=texts, team=["a"] * len(texts))
    result = user.json(
        "fit", "in.csv", "--out", "run", "--text", "text", "--group", "team", "--language", "en"
    )
    rows = user.read("run/documents.csv")
    assert (result["rows"], result["status"]["ok"]) == (87, 80)
    assert result["status"] == rows["status"].value_counts().to_dict()
    assert list(rows["text"].str.strip()) == [text.strip() for text in texts]
    assert list(rows["status"][80:83]) == ["empty", "only stop words", "only rare words"]
    assert set(rows["topic"][80:]) == set(rows["topic_share"][80:]) == {""}
    assert set(pd.read_csv("run/groups.csv")["documents"]) == {80}
    assert pd.read_parquet("run/shares.parquet").filter(like="share_")[80:].isna().all(axis=None)


def test_a_group_is_one_however_it_is_spelled(user):
    teams = ["NORTH", "North", "north. ", "North", "Côte", "Co\u0302te"] * 10
    user.run(
        "fit",
        user.write("in.csv", text=user.texts([0, 1], 30), team=teams),
        "--out",
        "run",
        "--group",
        "team",
    )
    user.run("update", "run", user.write("next.csv", text=user.texts([0], 2, 1), team=["nORTH"] * 2))
    groups = pd.read_csv("run/groups.csv")
    assert dict(zip(groups["group"].str.normalize("NFC"), groups["documents"], strict=True)) == {
        "North": 42,
        "Côte": 20,
    }
    assert list(user.read("run/documents.csv")["team"][:2]) == ["NORTH", "North"]


def test_a_mistake_in_the_options_takes_two_lines(user):
    lines = user.run("fit", "in.csv", status=2).stderr.splitlines()
    assert len(lines) == 2
    assert "--out" in lines[0]


def test_own_columns_survive_names_like_ours_and_formulas_stay_text(user):
    own = {"topic": "mine", "input_topic": "also", "status": "=1+1", "row": "007", "=x": "-3"}
    user.write("in.csv", text=user.texts([0, 1], 30), **{name: [cell] * 60 for name, cell in own.items()})
    assert "'input_status'" in user.run("fit", "in.csv", "--out", "run").stderr
    user.run("label", "run", 0, "=cmd()")
    rows = user.read("run/documents.csv")
    assert rows.iloc[0, 1:6].to_dict() == {
        "input_input_topic": "mine",
        "input_topic": "also",
        "input_status": "'=1+1",
        "input_row": "007",
        "'=x": "-3",
    }
    assert "'=cmd()" in set(rows["topic_label"]) & set(user.read("run/topics.csv")["label"])


def test_text_cannot_act_on_the_terminal(user):
    escape = "\x1b]0;title\x07\x9b2J\u202e"
    user.write(
        "in.csv", **{f"text{escape}": [f"{escape} {t}" for t in user.texts([0, 1], 30)], "n": range(60)}
    )
    said = user.run("fit", "in.csv", "--out", "run").output + user.run("topics", "run", 0).output
    said += user.refused("update", "run", f"missing{escape}.csv")
    assert "\\x1b]0;title" in said
    assert not set(said) & set("\x1b\x07\x9b\u202e")


def test_a_run_is_replaced_only_when_told_and_other_files_never(user, fitted):
    Path("run/notes.txt").write_text("mine")
    before = user.contents()
    other = user.write("other.csv", text=user.texts([7, 8], 30))
    assert "--overwrite" in user.refused("fit", other, "--out", "run")
    assert "your own" in user.refused("demo", "--out", "run")
    user.refused("fit", user.write("none.csv", text=[]), "--out", "run", "--overwrite")
    assert user.contents() == before
    assert sorted(user.ids(user.json("fit", other, "--out", "run", "--overwrite"))) == [7, 8]
    assert Path("run/notes.txt").read_text() == "mine"
    assert not Path("run/trends.csv").exists()
    user.check_agreement()
    user.write("topics.csv", mine=[1])
    assert "not part of a run" in user.refused("fit", other, "--out", ".", "--overwrite")
    assert not Path("hdptopics-state").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["header.csv"], "no documents"),
        (["blank.csv", "--text", "text"], "word"),
        (["in.csv", "--text", "body"], "'text'"),
        (["in.csv", "--date", "day"], "--date-order"),
        (["in.csv", "--language", "klingon"], "klingon"),
        (["in.csv", "--vocab", "in.csv"], "count file"),
        (["in.csv", "--stop-words", "missing.txt"], "missing.txt"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(user, arguments, cause):
    user.write("header.csv", text=[])
    user.write("blank.csv", n=[1, 2], text=["", " "])
    user.write("in.csv", text=user.texts([0], 4), day=["01/02/2024"] * 4)
    assert cause in user.refused("fit", *arguments, "--out", "new/run")
    assert not Path("new").exists()


def test_other_ways_to_give_the_same_rows_give_the_same_topics(user, fitted):
    given = user.read("first.csv")
    Path("title.csv").write_text("Survey results\n\n" + given.to_csv(index=False, sep=";"), encoding="utf-16")
    Path("rows.jsonl.gz").write_bytes(gzip.compress(given.to_json(orient="records", lines=True).encode()))
    expected = list(user.read("run/documents.csv")["topic_share"])
    for number, name in enumerate(["title.csv", "rows.jsonl.gz", "-"]):
        user.run("fit", name, "--out", number, input="\n".join(given["text"]))
        assert list(user.read(f"{number}/documents.csv")["topic_share"]) == expected


def test_trends_of_day_first_dates_are_flat_and_mark_the_part_month(user):
    days = [*pd.date_range("2024-01-01", "2024-04-15").strftime("%d/%m/%Y"), ""]
    texts = user.texts([0, 1], 2 * len(days))
    user.run("fit", user.write("in.csv", text=texts, day=days * 4), "--out", "run", "--date", "day")
    trend = pd.read_csv("run/trends.csv").query("topic == 0")
    assert trend["share"].to_numpy() == pytest.approx(0.5, abs=0.02)
    assert trend["documents"].sum() == 4 * (len(days) - 1)
    assert list(trend["partial"]) == [False] * (len(trend) - 1) + [True]


def test_count_files_work_in_every_command(user):
    counts, _ = planted(4, 500, 60, n_words=400)
    sparse.save_npz("a.npz", sparse.vstack([counts[:400], sparse.csr_matrix((1, 400))], format="csr"))
    sparse.save_npz("b.npz", counts[400:])
    Path("vocab.txt").write_text("\n".join(f"w{column}" for column in range(400)))
    result = user.json("fit", "a.npz", "--out", "run")
    assert (len(result["topics"]), result["status"]) == (4, {"ok": 400, "empty": 1})
    before = pd.read_parquet("run/shares.parquet").filter(like="share_")
    user.run("report", "run", "--rescore")
    after = pd.read_parquet("run/shares.parquet").filter(like="share_")
    np.testing.assert_allclose(after, before, atol=1e-4)
    assert user.json("evaluate", "run", "b.npz")["perplexity"] < 400
    assert user.json("apply", "run", "b.npz", "--out", "b.csv")["status"] == {"ok": 100}
    assert user.json("update", "run", "b.npz")["rows"] == 100
    user.run("merge", "run", 0, 1)
    user.run("split", "run", 0)
    user.check_agreement()
    assert "count files" in user.refused("update", "run", user.write("t.csv", text=["some words"]))


def test_the_demo_is_dated_credited_and_can_be_run_twice(user, monkeypatch):
    monkeypatch.setattr(demo, "FEWEST_WORDS", 450)
    for _ in range(2):
        result = user.run("demo", "--json")
    rows = pd.read_csv("demo-run/documents.csv")
    assert len(rows) == json.loads(result.stdout)["rows"] > 100
    assert min(len(text.split()) for text in rows["text"]) >= 450
    assert Path("demo-run/trends.csv").exists()
    assert "Presidency Project" in result.stderr
    assert "Presidency Project" in Path("demo-run/report.html").read_text(encoding="utf-8")


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "hdptopics", "fit", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--out DIR" in result.stdout
    assert not any(name in result.stderr for name in ("numpy", "numba", "sklearn", "pyarrow", "pandas"))
