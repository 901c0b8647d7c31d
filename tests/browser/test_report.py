import re
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect
from reports import GROUPS, report_of
from scored import topics_of

from hdptopics.findings import Findings
from hdptopics.report import render

BOTH = pytest.mark.parametrize("engine", ["chromium", "firefox"])
TAGS = '</script><b class="theirs">bold</b><img src="picture.png"><!-- & {{ 1 }}'
SMALLEST_TEXT = """root => Math.min(...[...root.querySelectorAll("svg text")].map(
    text => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


@pytest.fixture
def read(visit, tmp_path):
    def open_report(report, at="", **options):
        report.save(tmp_path / "report.html")
        return visit((tmp_path / "report.html").as_uri() + at, **options)

    return open_report


def listed(page):
    return page.locator("main [data-topic]").evaluate_all(
        "rows => rows.map(row => Number(row.dataset.topic))"
    )


@pytest.mark.parametrize(
    ("engine", "count", "width"), [("chromium", 1, 1280), ("chromium", 20, 340), ("firefox", 20, 500)]
)
def test_every_view_works_and_fits_the_screen(read, tour, count, width):
    page = read(report_of(count, extra="x" * 70), width=width)
    for view in tour(page):
        assert not re.search(r"NaN|undefined|\[object|>(null|false)<", view.inner_html())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert view.evaluate(SMALLEST_TEXT) >= 11


def test_a_model_alone_has_a_report(read, tour):
    page = read(render(Findings(topics_of([0, 1]))))
    assert [view.get_attribute("data-view") for view in tour(page)] == ["overview", "map", "method", "topic"]


@BOTH
def test_users_text_stays_text(read, tour):
    page = read(report_of(3, extra=TAGS))
    for view in tour(page):
        assert "</script><b" in view.text_content()
        assert page.locator(".theirs, img").count() == 0
    assert TAGS in page.locator("blockquote").first.inner_text()


def test_the_list_has_news_first_and_then_topics_by_their_counts(read):
    page = read(report_of(4))
    assert listed(page) == [13, 12, 11, 10]
    assert page.locator("td.rows").all_inner_texts() == ["35", "30", "25", "20"]
    expect(page.locator("main > :first-child")).to_contain_text("Update 2 · 2024-03-12 · tuesday.csv")
    assert [page.locator(f"[data-topic='{k}'] .badge").all_inner_texts() for k in (13, 11, 10)] == [
        ["new"],
        [],
        ["shaky"],
    ]
    page.click("text=Read 1 alert")
    expect(page.locator("main h3")).to_have_text([re.compile("tuesday"), re.compile("monday")])


@BOTH
def test_search_finds_other_forms_of_a_word_and_marks_them(read):
    page = read(report_of(6))
    for query, topic, word in [
        ("Refunds", 10, "refund"),
        ("fees", 11, "fee"),
        ("Native Americans", 12, "native"),
        ("cafe", 13, "café"),
        ("feel", 13, "feelings"),
    ]:
        page.fill("[type=search]", query)
        expect(page.locator("h2")).to_have_text(f"1 topic found for “{query}”")
        assert listed(page) == [topic]
        assert word in page.locator("mark").all_inner_texts()
    page.fill("[type=search]", "money charged fee")
    expect(page.locator("h2")).to_contain_text("2 topics")
    assert listed(page) == [11, 10]
    page.fill("[type=search]", "zebra (")
    expect(page.locator("main")).to_contain_text(re.compile("No topic found.*The search covers"))


@BOTH
def test_the_keyboard_opens_a_topic_and_returns_to_the_same_place(read):
    page = read(report_of(60))
    link = page.locator("[data-topic='25'] a")
    link.focus()
    scroll, title = page.evaluate("scrollY"), page.title()
    for leave in (page.go_back, lambda: page.keyboard.press("Escape")):
        page.keyboard.press("Enter")
        expect(page.locator("h2")).to_be_focused()
        assert page.title().startswith("25 k15w0")
        leave()
        expect(link).to_be_focused()
        assert (page.evaluate("scrollY"), page.title()) == (scroll, title)
    assert scroll > 500
    page.keyboard.type("/K57W3")
    page.reload()
    expect(page.locator("[type=search]")).to_have_value("K57W3")
    assert listed(page) == [67]


def test_a_link_to_a_merged_topic_opens_its_successor(read):
    page = read(report_of(3), "#topic-2")
    expect(page.locator("h2")).to_have_text("10 Own")
    expect(page.locator("main")).to_contain_text(
        re.compile("Topic 2 was merged into this one.*Took in topic 3")
    )
    page.keyboard.press("ArrowLeft")
    expect(page.locator("h2 .id")).to_have_text("11")
    assert {*page.locator("mark").all_inner_texts()} <= {"fee", "charged", *(f"k1w{n}" for n in range(12))}


def test_a_long_example_folds_at_a_sentence_and_can_be_read_whole(read):
    example = read(report_of(1, padding=200), "#topic-10").locator("blockquote").first
    assert example.inner_text().endswith(". Read the whole text")
    example.locator("button").click()
    assert example.inner_text().count("Sentence") == 200


def test_any_two_groups_can_be_compared_and_a_topic_shows_them_all(read):
    page = read(report_of(3), "#groups")
    page.select_option("[data-key=a]", "group 1")
    page.select_option("[data-key=b]", "group 5")
    expect(page.locator(".chart .name")).to_contain_text(["group 1", "group 5", "fee", "Own", "native"])
    differences = page.locator(".chart text[text-anchor=end]").all_text_contents()
    assert [difference[0] for difference in differences] == ["+", "0", "−"]
    page.click(".chart a")
    page.click(f"text=Show all {GROUPS} groups")
    expect(page.locator(".chart .name")).to_have_count(GROUPS)


def test_a_tap_on_a_phone_tells_a_value(read):
    page = read(report_of(4), "#map", width=360, has_touch=True)
    page.tap(".map a[href='#topic-13']")
    expect(page.locator(".tip")).to_contain_text("35 rows")
    page.tap(".map a[href='#topic-13']")
    page.locator(".target").first.tap()
    expect(page.locator(".tip")).to_contain_text(re.compile(r"2023-0\d: [\d.]+%"))


def test_the_tree_shows_which_topics_would_join(read):
    page = read(report_of(5), "#tree")
    page.fill("[type=number]", "3")
    assert sorted(page.locator("ul.joined .id").all_inner_texts()) == ["10", "11", "12"]


def test_circles_on_the_map_do_not_overlap(read):
    circles = read(report_of(150), "#map").locator(".map circle")
    boxes = circles.evaluate_all("all => all.map(circle => circle.getBoundingClientRect().toJSON())")
    x, y, r = np.array([[b["x"] + b["width"] / 2, b["y"] + b["width"] / 2, b["width"] / 2] for b in boxes]).T
    gaps = np.hypot(x - x[:, None], y - y[:, None]) - r - r[:, None]
    assert gaps[np.triu_indices(150, 1)].min() > -0.5


def test_print_has_every_topic_on_white_whatever_the_search(read):
    page = read(report_of(110), "#overview?q=refund", width=718, color_scheme="dark")
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    for each in ("[data-topic]", ".strip", ".map a"):
        expect(page.locator(f"{each}:visible")).to_have_count(110)
    expect(page.locator("thead .dates:visible")).to_contain_text("2022-01")
    assert page.locator(".paper").evaluate(SMALLEST_TEXT) >= 11
    assert dark != page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_a_figure_is_saved_on_white_as_svg_or_png(read):
    page, saved = read(report_of(3), color_scheme="dark"), {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.click(f"button:text('{kind}')")
        saved[kind] = download.value.path().read_bytes()
    names = ElementTree.fromstring(saved["SVG"]).findall(".//{*}text[@class='name']")
    assert (names[-1].text.strip(), names[-1].get("fill")) == ("Own", "rgb(29, 33, 38)")
    assert saved["PNG"].startswith(b"\x89PNG")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_view_is_accessible(read, tour, violations, scheme):
    page = read(report_of(3), color_scheme=scheme)
    for _ in tour(page):
        assert violations(page) == []


def test_topics_and_method_can_be_read_without_scripts(read):
    page = read(report_of(3), java_script_enabled=False)
    assert page.locator("tr:visible").count() == 4
    assert page.locator(".prose").first.is_visible()


def test_the_report_works_inside_a_notebook_cell(visit):
    page = visit("about:blank")
    page.set_content(report_of(3)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("[data-topic='11'] a").click()
    expect(frame.locator("h2")).to_contain_text("fee")
