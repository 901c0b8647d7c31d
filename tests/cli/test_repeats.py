"""Nothing is counted twice, and nothing that only looks the same is lost."""

import random

import pandas as pd
import pytest

from hdptopics import Run


@pytest.fixture
def tickets(user):
    """Four days of 30, of which some say only "thanks"."""
    texts = user.texts([0, 1], 60)
    random.Random(0).shuffle(texts)
    texts[::5] = ["thanks"] * 24
    days = [f"2024-03-0{1 + row // 30}" for row in range(120)]
    return pd.DataFrame({"ticket": [f"T{row}" for row in range(120)], "day": days, "body": texts})


def saved(table, name):
    table.to_csv(name, index=False)
    return name


def test_each_sheet_of_a_workbook_is_an_input_of_its_own(user, tickets):
    with pd.ExcelWriter("book.xlsx") as book:
        tickets[:60].to_excel(book, sheet_name="jan", index=False)
        tickets[60:].to_excel(book, sheet_name="feb", index=False)
    user.run("fit", "book.xlsx", "--sheet", "jan", "--out", "run")
    assert user.json("update", "run", "book.xlsx", "--sheet", "feb")["rows"] == 60
    assert user.json("update", "run", "book.xlsx", "--sheet", "jan")["skipped_inputs"] == ["book.xlsx"]


@pytest.mark.parametrize("options", [["--id", "ticket"], []])
def test_exports_that_overlap_in_one_command_count_once(user, tickets, options):
    a, b, c, d = (saved(tickets[n : n + 45], f"{n}.csv") for n in (0, 25, 50, 75))
    result = user.json("fit", a, b, "--out", "run", *options)
    assert (result["rows"], result["repeated_rows"]) == (70, 20)
    assert "Skipped 40 rows" in user.run("update", "run", c, d).stdout
    assert list(user.read("run/documents.csv")["ticket"]) == list(tickets["ticket"])


@pytest.mark.parametrize("columns", [["ticket", "day", "body"], ["ticket", "body"], ["body", "day"]])
def test_an_export_that_repeats_whole_rows_needs_no_id(user, tickets, columns):
    run = Run.fit(tickets[columns][:70], out="run", text="body")
    done = run.update(tickets[columns[::-1]][30:])
    assert (done.rows, done.repeated_rows) == (50, 40)
    assert list(run.documents()["body"]) == list(tickets["body"])


def test_an_id_that_is_first_given_now_knows_earlier_rows_whose_other_cells_changed(user, tickets):
    run = Run.fit(tickets[:70].assign(state="open"), out="run")
    assert run.update(tickets[30:].assign(state="closed"), id="ticket").rows == 50
    assert list(run.documents()["ticket"]) == list(tickets["ticket"])


@pytest.mark.parametrize("others", [[], ["district"], ["number"], ["number", "district"]])
def test_equal_answers_from_other_respondents_all_stay(user, others):
    def wave(seed):
        rng = random.Random(seed)
        answers = rng.choices([*user.texts([0, 1], 4), "", "none"], k=200)
        table = {"answer": answers, "district": rng.choices("NSEW", k=200), "number": range(200)}
        return pd.DataFrame(table)[["answer", *others]]

    run = Run.fit([wave(0), wave(1)], out="run", text="answer")
    run.update(wave(2))
    assert run.overview().rows == 600


@pytest.mark.parametrize("columns", [["ticket", "subject"], ["subject"]])
def test_an_input_without_the_texts_column_is_refused(user, tickets, columns):
    user.run("fit", saved(tickets, "a.csv"), "--out", "run")
    other = saved(tickets.assign(subject=user.texts([3], 120))[columns], "b.csv")
    assert "'body'" in user.refused("update", "run", other)
    assert "'body'" in user.refused("update", "run", saved(tickets[:3], "c.csv"), other)
    if len(columns) > 1:
        assert "'body'" in user.refused("apply", "run", other, "--out", "out.csv")
    assert user.json("update", "run", other, "--text", "subject")["rows"] == 120
    assert user.json("update", "run", "-", input="\n".join(user.texts([0], 3, 9)))["rows"] == 3
