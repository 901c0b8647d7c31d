import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from tickets import EACH, MIXED, NEWS, SUBJECTS, TAGS, fresh_run, ids, tickets, week

from hdptopics import Run
from hdptopics.workbench import Workbench

BOTH = pytest.mark.parametrize("engine", ["chromium", "firefox"])


@pytest.fixture
def run(tmp_path):
    return fresh_run(tmp_path / "run")


@pytest.fixture
def workbench(run):
    with Workbench(run.path) as serving:
        yield serving


@pytest.fixture
def bench(workbench, visit):
    """In this order, the pages close before the server stops."""
    return lambda at="", **options: visit(workbench.address + at, **options)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def topic_of(run, row):
    return run.page(rows=[row]).rows[0].label


def test_from_a_file_to_the_excel_export(visit, violations, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    week().to_csv("week.csv", index=False)
    with Workbench() as workbench:
        page = visit(workbench.address)
        page.set_input_files("[type=file]", {"name": "empty.csv", "mimeType": "text/csv", "buffer": b""})
        expect(page.locator("main [role=alert]")).to_contain_text("empty.csv")
        page.set_input_files("[type=file]", "week.csv")
        expect(page.locator(".preview")).to_contain_text(TAGS)
        expect(page.get_by_label("message", exact=True)).to_be_checked()
        assert violations(page) == []
        page.select_option("[name=group]", "office")
        page.select_option("[name=encoder]", "fast")
        page.fill("[name=topics]", "4")
        press(page, "Find topics")
        expect(page.locator("[data-topic]")).to_have_count(4, timeout=300_000)
        page.fill("nav [type=search]", "shipping")
        expect(page.locator(".tally")).to_have_text("0 rows")
        press(page, "By meaning")
        expect(page.locator("blockquote").first).to_contain_text(re.compile("parcel|courier|delivery"))
        press(page, "Download")
        with page.expect_download() as download:
            press(page, "Excel")
        rows = pd.read_excel(download.value.path(), engine="openpyxl")
        page.close()
    assert list(rows["topic"]) == list(Run("week-topics").documents()["topic"])
    assert len(rows) == len(week())


@BOTH
def test_rename_merge_and_undo(bench, run):
    parcel, invoice, password, _ = ids(run).values()
    page = bench(f"#topic-{parcel}")
    page.wait_for_selector("[data-row]")
    page.keyboard.press("r")
    page.keyboard.type(f"{TAGS}\n")
    expect(page.locator("main h2")).to_have_text(f"{parcel} {TAGS}")
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("Escape")
    for topic in (parcel, invoice, password):
        page.check(f"[data-topic='{topic}'] input")
    press(page, "Merge")
    expect(page.locator("[data-topic]")).to_have_count(2)
    assert len(run.topics()) == 2
    press(page, "Undo")
    expect(page.locator("[data-topic]")).to_have_count(4)
    press(page, "History")
    expect(page.locator(".history li").first).to_contain_text(re.compile(r"merge.*\(undone\)", re.IGNORECASE))
    assert page.locator(".theirs, img").count() == 0


def test_regrouping_does_what_the_tree_showed(bench, run):
    run.label(run.tree.joins()[0][0], "Named, so kept apart")
    page = bench("#tree")
    page.fill("[type=number]", "3")
    shown = [int(topic) for topic in page.locator("ul.joined .id").all_inner_texts()]
    press(page, "Regroup into 3 topics")
    expect(page.locator(".tree li")).to_have_count(3)
    assert (len(shown), len({run.resolve(topic) for topic in shown})) == (2, 1)


def test_regroup_split_and_add_a_category(bench, run):
    page = bench("#tree")
    page.fill("[type=number]", "1")
    press(page, "Regroup into 1 topic")
    expect(page.locator(".tree li")).to_have_count(1)
    page.click(".tree a")
    press(page, "Split")
    expect(page.locator(".rail a")).to_have_count(2)
    page.click(".tabs a")
    press(page, "Add a category")
    page.fill("[name=name]", "Printing")
    page.fill("[name=examples]", "printer toner jammed\nink cartridge paper tray")
    press(page, "Add")
    expect(page.locator("main h2")).to_contain_text("Printing")
    assert topic_of(run, 4) == "Printing"


def test_rows_are_filtered_and_searched(bench, run):
    page, rows = bench("#rows"), week()
    tally = page.locator(".tally [role=status]")
    page.select_option("[data-key=group]", "North")
    page.fill("[data-key=since]", "2025-03-06")
    expect(tally).to_have_text(f"{((rows.office == 'North') & (rows.opened >= '2025-03-06')).sum()} rows")
    page.click(".tabs a[href='#rows']")
    expect(tally).to_have_text(f"{len(rows)} rows")
    press(page, "More rows")
    expect(page.locator("[data-row]").first).to_have_attribute("data-row", "41")
    page.check("[data-key=unsure]")
    expect(tally).to_have_text(f"{run.overview().unsure} rows")
    page.click(".tabs a[href='#rows']")
    page.keyboard.type("/Zeppelin")
    expect(tally).to_have_text("1 row")
    expect(page.locator("blockquote mark")).to_have_text("zeppelins")
    expect(page.locator("blockquote")).to_contain_text(TAGS)


def test_all_that_a_search_finds_can_be_moved_and_learned_from(bench, run):
    printer, found = ids(run)["printer"], week()["message"].str.contains("courier")
    page = bench("#rows?q=courier")
    press(page, "Move them all")
    page.click(f"[role=option]:has(.id:text-is('{printer}'))")
    press(page, f"Let similar rows follow your {found.sum()} moves")
    expect(page.locator(".status .primary")).to_be_hidden()
    decided = [row for row in run.page(limit=None).rows if row.decided]
    assert [(row.row - 1, row.topic) for row in decided] == [(n, printer) for n in np.flatnonzero(found)]


def test_rows_move_to_a_new_topic(bench, run):
    page = bench(f"#topic-{ids(run)['parcel']}?order=row")
    page.check("[data-row='1'] input")
    page.click("[data-row='9'] input", modifiers=["Shift"])
    press(page, "Move to…")
    page.keyboard.type("Lost post")
    page.click("text=New topic: Lost post")
    expect(page.locator(".rail")).to_contain_text("Lost post")
    assert [topic_of(run, row) for row in (1, 5, 9)] == ["Lost post"] * 3


@BOTH
def test_review_by_keyboard(bench, run):
    first, second, third, *_ = run.page(unsure=True, order="unsure").rows
    run.label(ids(run)["printer"], "Hardware")
    page = bench("#review")
    for row, keys in [(first, "2"), (second, "s"), (third, "mHardware\n")]:
        page.wait_for_selector(f"[data-row='{row.row}']")
        page.keyboard.type(keys)
    page.wait_for_selector(f"[data-row]:not([data-row='{third.row}'])")
    page.keyboard.press("u")
    page.wait_for_selector(f"[data-row='{third.row}']")
    decided = [row for row in run.page(offset=4 * EACH, limit=MIXED).rows if row.decided]
    assert [(row.row, row.topic) for row in decided] == [(first.row, first.runners_up[0])]


def test_a_days_file_shows_its_alerts(bench, tmp_path):
    tickets([*SUBJECTS.values(), NEWS], 25, "2025-03-10", seed=1).to_csv(tmp_path / "monday.csv", index=False)
    page = bench()
    press(page, "Add a file")
    page.set_input_files("[type=file]", tmp_path / "monday.csv")
    press(page, "Add these rows")
    expect(page.locator(".alert").first).to_contain_text(re.compile("new.*flood", re.DOTALL), timeout=120_000)
    expect(page.locator("main h3")).to_contain_text("monday.csv")


def test_effects_and_stability_are_found_on_request(bench):
    page = bench()
    press(page, "Analyse")
    page.select_option("[name=by]", "office")
    press(page, "Find effects")
    expect(page.locator("main[data-view=effects] .chart")).to_have_count(2)
    press(page, "Analyse")
    press(page, "Check stability")
    page.click(".topics .topic-link", timeout=120_000)
    expect(page.locator(".facts")).to_contain_text(re.compile(r"came back in \d+% of refits"))


def test_a_change_made_elsewhere_appears_and_keeps_the_ticks(bench, run):
    page = bench()
    page.check("[data-topic='0'] input")
    run.label(1, "From a command")
    expect(page.locator("[data-topic='1']")).to_contain_text("From a command")
    expect(page.locator("[data-topic='0'] input")).to_be_checked()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_the_workbench_is_accessible_and_fits_the_screen(bench, tour, violations, scheme, width):
    page = bench(width=width, color_scheme=scheme)
    for view in tour(page):
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if view.get_attribute("data-view") in ("overview", "rows", "review", "topic"):
            assert violations(page) == []
    for name in ("Merge with…", "Download"):
        press(page, name)
        assert violations(page) == []
        page.keyboard.press("Escape")
