"""How quickly a large run answers, and what whole commands cost: python -m benchmarks.store [ROWS] [ENCODER]

The texts are short and planted, on 60 themes, with a date and one of 20 groups. Changes are timed before
their exports, as the workbench makes them. Each line has the median time by the clock, then of the CPU.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from hdptopics import Run

THEMES, THEME_WORDS, LENGTH = 60, 40, 10
WORDS = np.array(["".join(letters) + "x" for letters in product("bdgklmprtvz", "aiou", repeat=2)] * 2, object)
WORDS[len(WORDS) // 2 :] += "o"


def tickets(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    themes = np.where(random.random((rows, LENGTH)) < 0.8, random.integers(THEMES, size=(rows, 1)), THEMES)
    words = WORDS[themes * THEME_WORDS + random.integers(THEME_WORDS, size=(rows, LENGTH))]
    days = np.datetime64("2024-01-01") + np.sort(random.integers(365, size=rows))
    own = {"ticket": [f"T{seed}-{row}" for row in range(rows)], "day": days.astype(str)}
    return pd.DataFrame(own | {"team": random.integers(20, size=rows), "text": list(map(" ".join, words))})


def processor() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(name: str, work: Callable[[], object], times: int = 3) -> None:
    spent = []
    for _ in range(times):
        clock, used = time.perf_counter(), processor()
        work()
        spent.append((time.perf_counter() - clock, processor() - used))
    clock, used = np.median(spent, axis=0)
    print(f"{name:<52}{clock:8.3f} s{used:8.3f} s", flush=True)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def in_process(folder: Path) -> None:
    run, turn = Run(folder, export=False), count(1)
    ids = run.topics()["id"].tolist()
    timed("a page of a topic, from a run just opened", lambda: Run(folder).page(topic=ids[0]))
    timed("a page of a topic, most typical first", lambda: run.page(topic=ids[0], order="typical"))
    timed("a page of all rows, least sure first", lambda: run.page(order="unsure"))
    timed("a page of a group and a month", lambda: run.page(group="3", since="2024-05", until="2024-05"))
    timed("a search for a theme's word", lambda: run.page(words=WORDS[0]))
    timed("a search for a word of one row in twenty", lambda: run.page(words=WORDS[THEMES * THEME_WORDS]))
    if run.overview().encoder != "none":
        timed("a search by meaning", lambda: run.page(meaning=f"{WORDS[next(turn)]} {WORDS[0]}"))
    timed("a rename", lambda: run.label(ids[0], f"Name {next(turn)}"))
    timed("a rename, and the findings after it", lambda: (run.label(ids[0], next(turn)), run.findings()))
    rows = np.linspace(1, run.overview().rows, 20, dtype=int).tolist()
    timed("a move of 1 row", lambda: run.correct({rows[0]: ids[next(turn)]}, follow=False))
    timed(
        "a move of 20 scattered rows", lambda: run.correct(dict.fromkeys(rows, ids[next(turn)]), follow=False)
    )
    timed("a merge", lambda: run.merge(ids.pop(), ids.pop()))
    timed("a regrouping", lambda: run.regroup(len(ids) - next(turn)))
    timed("the exports after these", run.export, 1)


def commands(home: Path, folder: Path, fit: list[object]) -> None:
    command, turn = partial(python, "-m", "hdptopics"), count(1)
    days = [home / f"day-{day}.csv" for day in range(3)]
    for seed, path in enumerate(days, 1):
        tickets(1000, seed).to_csv(path, index=False)
    tickets(10_000, 0).to_csv(home / "small.csv", index=False)
    small = home / "small"
    timed('python -c "import pandas"', lambda: python("-c", "import pandas"), 5)
    timed("fit, 10,000 rows", lambda: command("fit", home / "small.csv", "--out", small, "--overwrite", *fit))
    for name, run in (("10,000 rows", small), ("the large run", folder)):
        waiting, topic = iter(days), Run(run).topic_records()[0]["id"]
        timed(f"topics, {name}", partial(command, "topics", run), 5)
        timed(f"label, {name}", lambda run=run, topic=topic: command("label", run, topic, next(turn)), 5)
        timed(
            f"update with 1,000 rows, {name}", lambda run=run, day=waiting: command("update", run, next(day))
        )


def main(rows: str = "100000", encoder: str = "none") -> None:
    roles = {"id": "ticket", "date": "day", "group": "team", "encoder": encoder}
    with TemporaryDirectory() as scratch:
        folder, table = Path(scratch, "run"), tickets(int(rows), 0)
        timed(f"Run.fit, {len(table):,} rows", lambda: Run.fit(table, out=folder, **roles), 1)
        in_process(folder)
        commands(Path(scratch), folder, [f"--{name}={value}" for name, value in roles.items()])


if __name__ == "__main__":
    main(*sys.argv[1:])
