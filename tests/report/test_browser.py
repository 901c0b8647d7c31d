import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from hdptopics.findings import Topics
from hdptopics.report import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")

TAGS = '</script><b class="theirs">bold</b><img src="picture.png"><!-- & {{ 1 }}'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report from a file, offline. Any error, or any request for something else, fails the test."""
    problems, pages = [], []

    def open_page(report, width=1280, **options):
        file = tmp_path / "report.html"
        report.save(file)
        page = browser.new_page(offline=True, viewport={"width": width, "height": 800}, **options)
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))
        page.goto(file.as_uri())
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def tour(page):
    """Open each view, and then a topic."""
    for link in page.locator(".bar a").all():
        link.click()
        yield page.locator(".view:visible")
    page.click(".bar a")
    page.click(".topic-row a")
    yield page.locator("#topic:visible")


@pytest.mark.parametrize(("count", "width"), [(1, 1280), (20, 340), (500, 1280)])
def test_every_view_works_and_fits_the_screen(visit, report_of, count, width):
    page = visit(report_of(count, extra="x" * 70), width)
    for view in tour(page):
        assert "NaN" not in view.inner_html()
        assert "undefined" not in view.inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".topic-row").count() == count


def test_a_model_alone_has_a_report(visit):
    page = visit(render(Topics(np.eye(2) * 9 + 0.1, [0, 1], np.ones(2), ["tea", "jam"])))
    assert [view.get_attribute("id") for view in tour(page)] == ["overview", "map", "method", "topic"]


def test_users_text_stays_text(visit, report_of):
    page = visit(report_of(12, extra=TAGS))
    for view in tour(page):
        assert TAGS in view.text_content()
    assert page.locator(".theirs, img").count() == 0
    assert TAGS in page.locator("#topic blockquote").first.inner_text()


def test_a_topic_shows_marked_words_trend_groups_and_lineage(visit, report_of):
    page = visit(report_of(3))
    page.click("[data-topic='10'] a")
    marked = page.locator("mark").all_inner_texts()
    assert marked
    assert set(marked) <= {f"k0w{n}" for n in range(12)}
    for text in (
        "Over time",
        "part period",
        "group 0",
        "Took in topic 3 (now retired)",
        "Gave up a part to 12",
    ):
        expect(page.locator("#topic")).to_contain_text(text)
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()


def test_search_and_topics_work_by_keyboard(visit, report_of):
    page = visit(report_of(60))
    page.keyboard.type("/K57W3")
    expect(page.locator(".topic-row:visible")).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#topic h2")).to_be_focused()
    expect(page.locator("#topic h2 .id")).to_have_text("67")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#topic h2 .id")).not_to_have_text("67")
    page.keyboard.press("Escape")
    page.fill("#search", "private (")
    expect(page.locator("#found")).to_contain_text("No topic found")
    page.fill("#search", "private")
    expect(page.locator("#found")).to_contain_text("60 topics found by examples")


def test_circles_on_the_map_do_not_overlap(visit, report_of):
    page = visit(report_of(150))
    page.click("a[href='#map']")
    boxes = page.locator(".map a circle").evaluate_all(
        "all => all.map(c => c.getBoundingClientRect().toJSON())"
    )
    x, y, r = np.array([[b["x"] + b["width"] / 2, b["y"] + b["width"] / 2, b["width"] / 2] for b in boxes]).T
    gaps = np.hypot(x - x[:, None], y - y[:, None]) - r - r[:, None]
    assert gaps[np.triu_indices(150, 1)].min() > -0.5


def test_print_has_every_topic_and_chart_on_white(visit, report_of):
    page = visit(report_of(60), color_scheme="dark")
    dark = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".topic-row:visible")).to_have_count(60)
    expect(page.locator(".chart:visible")).to_have_count(3)
    assert dark != page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_topics_and_method_can_be_read_without_scripts(visit, report_of):
    page = visit(report_of(3), java_script_enabled=False)
    assert page.locator(".topic-row:visible, .prose:visible").count() == 4


def test_the_report_works_inside_a_notebook_cell(browser, report_of):
    page = browser.new_page(offline=True)
    page.set_content(report_of(3)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("[data-topic='11'] a").click()
    expect(frame.locator("#topic h2")).to_contain_text("k1w0")
    page.close()
