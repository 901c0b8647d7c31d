import shutil

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def launched():
    """Gives the browser of a name, which is started when it is first needed."""
    browsers = {}

    def launch(name):
        program = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
        if program is None:
            pytest.skip(f"needs {name} on PATH")
        if name not in browsers:
            channel = "moz-firefox" if name == "firefox" else None  # an ordinary Firefox, not Playwright's
            browsers[name] = getattr(playwright, name).launch(executable_path=program, channel=channel)
        return browsers[name]

    with sync_playwright() as playwright:
        yield launch
        for browser in browsers.values():
            browser.close()


@pytest.fixture
def engine():
    """The browser's name. Tests that run in both parametrize it."""
    return "chromium"


@pytest.fixture
def visit(launched, engine):
    """Open an address. An error in the page, or a request to anywhere else, fails the test."""
    problems, pages = [], []

    def open_page(address, width=1280, **options):
        home = address.split("?")[0].split("#")[0]
        page = launched(engine).new_page(viewport={"width": width, "height": 800}, **options)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
        page.on(
            "request", lambda sent: sent.url.startswith((home, "blob:", "data:")) or problems.append(sent.url)
        )
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture
def violations():
    """Gives what axe-core finds wrong with a page."""

    def check(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE_SCRIPT)
        found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
        return [(rule["id"], rule["nodes"][0]["html"], rule["nodes"][0]["failureSummary"]) for rule in found]

    return check


@pytest.fixture
def tour():
    """Opens each tab of a page, and then a topic."""

    def views(page):
        page.wait_for_selector(".tabs a")
        for address in page.locator(".tabs a").evaluate_all("tabs => tabs.map(tab => tab.hash)"):
            page.click(f".tabs a[href='{address}']")
            yield page.wait_for_selector(f"main[data-view={address[1:]}]")
        page.click(".tabs a")
        page.click(".topics .topic-link")
        yield page.wait_for_selector("main[data-view=topic]")

    return views
