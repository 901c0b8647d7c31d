"""How soon the workbench answers on a large run, from the click to the page as drawn, in Chromium.

    python -m benchmarks.workbench questions.csv --text text --rows 100000

Texts are joined in random pairs until there are enough, and are given dates and groups. A change is timed
until the page shows the run as it then is. With --keep, the run is fitted once and used again.
"""

import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from hdptopics import Run
from hdptopics.workbench import Workbench

VIEW, EDIT, REGROUP = 0.2, 0.3, 1.0  # the seconds allowed
WATCH = """() => {
    window.shown = new Promise((resolve) => {
        let start;
        const begin = () => (start = performance.now());
        const end = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
        for (const type of ["click", "hashchange"]) addEventListener(type, begin, true);
        addEventListener("drawn", end, { once: true });
    });
}"""

Trial = tuple[str, float, float]


def rows_from(texts: np.ndarray, count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    first = rng.integers(len(texts), size=count)
    second = np.minimum(first + rng.integers(1, 20, count), len(texts) - 1)
    days = np.datetime64("2023-01-01") + np.sort(rng.integers(730, size=count))
    groups = [f"Region {group}" for group in rng.integers(12, size=count)]
    return pd.DataFrame(
        {"text": texts[first] + " " + texts[second], "day": days.astype(str), "region": groups}
    )


def seconds(page: Page, act: Callable[[], object]) -> float:
    page.evaluate(WATCH)
    act()
    return page.evaluate("shown") / 1000


def views(page: Page, run: Run, repeat: int) -> Iterator[Trial]:
    topic = run.topics().iloc[repeat]
    word = topic["words"].split(", ")[0]
    addresses = {
        "A topic's rows": f"topic-{topic['id']}",
        "Filtered, least sure first": f"topic-{topic['id']}?order=unsure&group=Region+3&since=2024-01-01",
        "All rows, page 1,000": f"rows?page={1000 + repeat}",
        "Search by words": f"rows?q={word}",
        "Search by meaning": f"rows?q={word}&by=meaning" if run.overview().encoder != "none" else None,
    } | {name.capitalize(): name for name in ("review", "tree", "map", "timeline", "groups", "overview")}
    for name, address in addresses.items():
        if address:
            yield name, VIEW, seconds(page, lambda to=address: page.evaluate("to => location.hash = to", to))


def changes(page: Page, run: Run, repeat: int) -> Iterator[Trial]:
    ids = run.topics()["id"].tolist()
    for topic in ids[-2:]:
        page.check(f"[data-topic='{topic}'] input")
    yield "Merge", REGROUP, seconds(page, lambda: page.click(".selection .primary"))
    page.click(".topics .topic-link")
    page.click("[data-key=Rename]")
    page.fill("dialog input", f"Name {repeat}")
    yield "Rename", EDIT, seconds(page, lambda: page.click("dialog .primary"))
    page.click("[data-row] > button")
    yield "Move a row", EDIT, seconds(page, lambda: page.click("#choice-1"))
    page.click("a[href='#tree']")
    page.fill("[type=number]", str(len(ids) - 3))
    yield "Regroup", REGROUP, seconds(page, lambda: page.click("main .primary"))


def measure(run: Run, repeats: int) -> list[Trial]:
    with Workbench(run.path) as workbench, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(workbench.address)
        page.wait_for_selector("[data-topic]")
        click.echo(f"{len(run.topics())} topics; the first page took {time.perf_counter() - start:.2f} s")
        return [trial for n in range(repeats) for step in (views, changes) for trial in step(page, run, n)]


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True))
@click.option("--text", default="text", show_default=True)
@click.option("--rows", default=100_000, show_default=True)
@click.option("--encoder", default="fast", show_default=True)
@click.option("--repeats", default=5, show_default=True)
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for the fitted run.")
def main(path: str, text: str, rows: int, encoder: str, repeats: int, keep: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        fitted = keep or Path(scratch, "fitted")
        if not fitted.exists():
            table = rows_from(pd.read_csv(path)[text].dropna().to_numpy(object), rows)
            Run.fit(table, out=fitted, text="text", date="day", group="region", encoder=encoder)
        trials = measure(Run(shutil.copytree(fitted, Path(scratch, "run"))), repeats)
    click.echo(f"{'Seconds':36}{'allowed':>8}{'median':>8}{'first':>8}{'worst':>8}")
    for name, allowed in dict.fromkeys(trial[:2] for trial in trials):
        taken = [time for each, _, time in trials if each == name]
        click.echo(f"{name:36}{allowed:8.1f}{median(taken):8.2f}{taken[0]:8.2f}{max(taken):8.2f}")


if __name__ == "__main__":
    main()
