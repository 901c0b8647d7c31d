"""Listing, searching and exporting rows, held against pandas on documents.csv."""

from functools import partial

import openpyxl
import pandas as pd
import pytest

from hdptopics import Run
from hdptopics.errors import InputError
from hdptopics.run import parts


@pytest.fixture
def run(user, fitted, monkeypatch):
    """In several parts, with rows that are torn between two themes."""
    monkeypatch.setattr(parts, "MOST_ROWS", 64)
    torn = [" ".join(user.texts([1, 2, 3], 1, seed, 6)) for seed in range(6)]
    more = pd.DataFrame({"text": [*torn, ""], "team": " Red", "day": "2024-07-01"})
    return Run.fit(["first.csv", more], out="cut", date="day", group="team")


def numbers(page):
    return [row.row for row in page.rows]


def test_filters_choose_the_rows_that_pandas_does(user, run):
    rows, word = pd.read_csv("cut/documents.csv"), user.words(2)[3]
    cases = [
        ({"topic": 1}, rows["topic"] == 1),
        ({"topic": [0, 3], "unsure": False}, rows["topic"].isin([0, 3]) & ~rows["unsure"]),
        ({"topic": -1}, rows["topic"].isna()),
        ({"unsure": True}, rows["unsure"]),
        ({"group": "RED"}, rows["team"].str.strip().str.lower() == "red"),
        ({"since": "2024-02-10", "until": "2024-03"}, rows["day"].between("2024-02-10", "2024-03-31")),
        (
            {"words": word.upper(), "group": ["blue"]},
            rows["text"].str.contains(word) & (rows["team"] == "blue"),
        ),
        ({"rows": [300, 2]}, rows["row"].isin([2, 300])),
    ]
    for filters, chosen in cases:
        expected, page = rows[chosen], run.page(limit=None, **filters)
        assert numbers(page) == list(run.documents(**filters)["row"]) == list(expected["row"]) != []
        assert page.by_topic == expected["topic"].value_counts().to_dict()
        assert [row.text for row in page.rows] == list(expected["text"].fillna(""))


def test_pages_follow_on_in_the_order_asked_for(run):
    whole = run.page(order="unsure", limit=None)
    confidence = [row.confidence for row in whole.rows]
    assert confidence[:-1] == sorted(confidence[:-1]) and confidence[-1] is None
    paged = [
        n
        for offset in range(0, 400, 100)
        for n in numbers(run.page(order="unsure", offset=offset, limit=100))
    ]
    assert paged == numbers(whole) == list(run.documents(order="unsure")["row"])
    assert whole.rows[0].unsure and whole.rows[0].runners_up
    assert run.page(topic=0, order="typical").rows[0].row == run.findings().examples(0)[0].row


def test_a_merged_id_leads_to_its_successor_and_mistakes_are_named(run):
    run.merge(0, 1)
    assert numbers(run.page(topic=1, limit=None)) == numbers(run.page(topic=0, limit=None))
    for filters in ({"topic": 99}, {"since": "last week"}, {"rows": [0]}, {"order": "best"}):
        with pytest.raises(InputError):
            run.page(**filters)


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("refunds", [1, 2]),
        ("fees", [3]),
        ("fee*", [3, 4]),
        ('"a refund"', [1]),
        ("refund late", [2]),
        ("CAFE", [4]),
        ("退款", [5]),
        ("किसान", [6]),
        ('NOT AND ( "', []),
        ("late -", [2]),
        ("*", []),
        ("text:late\0", []),
    ],
)
def test_words_are_found_in_any_form_and_are_never_syntax(user, words, found):
    texts = [
        "I want a refund",
        "Refunded late",
        "What fee?",
        "Café feedback",
        "我要退款谢谢",
        "किसान खेती",
        "किस न",
    ]
    table = pd.DataFrame({"text": texts + user.texts([0, 1], 20)})
    assert numbers(Run.fit(table, out="run", export=False).page(words=words)) == found


def test_the_command_lists_and_exports_the_unsure_rows(user, run):
    unsure = run.documents(unsure=True)
    listed = user.run("documents", "cut", "--unsure", "--limit", 1).stdout.splitlines()
    assert listed[1].endswith(unsure["text"][0]) and listed[-1] == f"1 of {len(unsure)} rows."
    for name, read in (
        ("u.csv", pd.read_csv),
        ("u.parquet", pd.read_parquet),
        ("u.xlsx", partial(pd.read_excel, engine="calamine")),
    ):
        assert user.json("export", "cut", "--unsure", "--out", name)["rows"] == len(unsure)
        assert read(name)[["text", "topic", "row"]].to_dict() == unsure[["text", "topic", "row"]].to_dict()
    assert "own files" in user.refused("export", "cut", "--out", "cut/topics.csv")


def test_a_workbook_has_rows_counts_and_codebook_and_text_stays_text(user):
    odd = ["=1+1", "007", "https://example.org", "@x\x07", "{=SUM(A1)}", "_x000D_"]
    run = Run.fit(pd.DataFrame({"text": user.texts([0, 1], 30), "=note": odd * 10}), out="run", text="text")
    run.label(0, "=cmd()")
    run.export("coded.xlsx")
    book = openpyxl.load_workbook("coded.xlsx")
    assert book.sheetnames == ["Rows", "Counts", "Codebook"]
    assert not any(c.data_type == "f" or c.hyperlink for sheet in book for line in sheet for c in line)
    sheets = pd.read_excel("coded.xlsx", None, engine="calamine", dtype={"=note": str})
    assert list(sheets["Rows"]["=note"][:6]) == odd
    assert sheets["Counts"].set_index("label")["documents"]["=cmd()"] == 30
    assert "=cmd()" in set(sheets["Codebook"]["name"])
    assert run.correct("coded.xlsx").corrected == 0
    assert "=cmd()" in {topic["label"] for topic in run.add_codebook("coded.xlsx").topics}
