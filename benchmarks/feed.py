"""Whether a daily feed's alerts are news and its names stay right: `python -m benchmarks.feed CORPORA`.

CORPORA/labelled holds `banking-large.csv.gz` (text, label) and `reuters-feed.csv.gz` (date, title, body).
"""

import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.preprocessing import normalize

from hdptopics import Run, TopicModel

INTENTS, FITTED, DAYS, DAILY = 20, 600, 30, 90
LARGE_INTENTS = 25  # smaller ones would not last the month
NEWS, NEWS_DAY = 12, 100
FIRST_FIT, OCTOBER, CRASH_DAYS = "1987-03-06", "1987-10-01", ("1987-10-19", "1987-10-20")
NAMED, DORMANT = 20, 3


@contextmanager
def started(rows: pd.DataFrame, encoder: str, seed: int, **columns: str) -> Iterator[Run]:
    with TemporaryDirectory() as folder:
        out = Path(folder) / "run"
        Run.fit(rows, out=out, text="text", encoder=encoder, random_state=seed, **columns)
        yield Run(out, export=False)


def draw(questions: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of some intents, shuffled, and those of one other."""
    held_out, *usual = np.random.default_rng(seed).permutation(questions["label"].unique())[: INTENTS + 1]
    rows = questions.sample(frac=1, random_state=seed)
    return rows[rows["label"].isin(usual)], rows[rows["label"] == held_out]


def steady(questions: pd.DataFrame, encoder: str, seeds: int) -> None:
    alarms, gaps = [], []
    large = questions[questions["label"].isin(questions["label"].value_counts().index[:LARGE_INTENTS])]
    for seed in range(seeds):
        rows = draw(large, seed)[0][: FITTED + DAYS * DAILY]
        with started(rows[:FITTED], encoder, seed) as run:
            days = range(FITTED, len(rows), DAILY)
            alarms += [bool(run.update(rows[start : start + DAILY]).changes) for start in days]
            models = run.model, TopicModel(encoder=encoder, random_state=seed).fit(rows["text"])
            gaps.append([adjusted_mutual_info_score(rows["label"], m.predict(rows["text"])) for m in models])
    click.echo(f"Steady feed: alerts on {sum(alarms)} of {len(alarms)} days ({np.mean(alarms):.1%}; aim 5%)")
    click.echo(
        "  AMI {:.3f}, and {:.3f} for one fit of all rows (aim: within 0.02)".format(*np.mean(gaps, axis=0))
    )


def news(questions: pd.DataFrame, encoder: str, seeds: int) -> None:
    """After five usual days, one brings an intent never seen."""
    firsts = []
    for seed in range(2 * seeds):
        rows, unseen = draw(questions, seed)
        with started(rows[:FITTED], encoder, seed) as run:
            *usual, last = range(FITTED, FITTED + 6 * NEWS_DAY, NEWS_DAY)
            for start in usual:
                run.update(rows[start : start + NEWS_DAY])
            day = pd.concat([rows[last : last + NEWS_DAY - NEWS], unseen[:NEWS]])
            alerts = run.update(day.sample(frac=1, random_state=seed)).changes
            topics = run.model.predict(unseen["text"][:NEWS])
            right = alerts and (topics == alerts[0].topic).sum() > alerts[0].documents / 2
            firsts.append(alerts[0].kind if right else "missed")
    kinds = ", ".join(f"{kind} {count}" for kind, count in pd.Series(firsts).value_counts().items())
    click.echo(
        f"Held-out intent: first alert, as new, in {firsts.count('new') / len(firsts):.0%} (aim 85%): {kinds}"
    )


def newswire(stories: pd.DataFrame, encoder: str, verbose: bool) -> None:
    first, october = stories[stories["date"] <= FIRST_FIT], stories[stories["date"] >= OCTOBER]
    with started(first, encoder, 0, date="date") as run:
        first = first.assign(topic=run.model.predict(first["text"]))
        named = _worth_naming(first)
        labels = run.topics().set_index("id")["label"]
        for topic in named:
            run.label(topic, f"{labels[topic]} (March)")
        counts, born = [], []
        for date, day in stories[stories["date"] > FIRST_FIT].groupby("date"):
            known = len(run.tree.events)
            alerts = run.update(day).changes
            counts.append(len(alerts))
            topics = run.model.predict(day["text"])
            born += [
                (topics == event.topic).sum() for event in run.tree.events[known:] if event.kind == "born"
            ]
            if date in CRASH_DAYS and alerts:
                titles = day["title"][topics == alerts[0].topic].str.strip().str.lower()
                click.echo(f"  {date}, first alert (aim: the crash): {'; '.join(titles)}")
            for alert in alerts if verbose or date in CRASH_DAYS else ():
                click.echo(f"  {date} ({len(day)} rows) {alert.kind} {alert.label}: {alert.description}")
        click.echo(
            f"Newswire: {sum(counts)} alerts in {len(counts)} days, median {np.median(counts):g} (aim 3)"
        )
        click.echo(f"  {len(born)} births, of which {sum(n < 3 for n in born)} led under three documents")
        october = october.assign(topic=run.model.predict(october["text"]))
        _judge_names({topic: run.resolve(topic) for topic in named}, labels, first, october)


def _worth_naming(first: pd.DataFrame) -> list[int]:
    """The commonest topics, and as many single stories: the small topics whose rows fall most on one day."""
    sizes = first["topic"][first["topic"] >= 0].value_counts()
    common, others = sizes.index[: NAMED // 2], sizes[NAMED // 2 :]
    peaks = pd.crosstab(first["topic"], first["date"], normalize="index").max(axis=1)
    return [*common, *peaks[others.index[others >= 5]].nlargest(NAMED // 2).index]


def _judge_names(
    named: dict[int, int], labels: pd.Series, first: pd.DataFrame, october: pd.DataFrame
) -> None:
    """A name is right if, by TF-IDF, its rows in October are nearer its rows in March than any other's."""
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit(first["text"])

    def centre(rows: pd.DataFrame) -> np.ndarray:
        return normalize(np.asarray(words.transform(rows["text"]).mean(axis=0)))[0]

    march = {topic: centre(rows) for topic, rows in first.groupby("topic")}
    verdicts = []
    for topic, heir in named.items():
        rows = october[october["topic"] == heir]
        if len(rows) < DORMANT:
            verdicts.append("dormant")
        else:
            nearness = pd.Series(np.array(list(march.values())) @ centre(rows), list(march))
            verdicts.append("right" if nearness.idxmax() == topic else "wrong")
        titles = "; ".join(rows["title"].sample(min(3, len(rows)), random_state=0).str[:50].str.lower())
        click.echo(f"  {verdicts[-1]:<8}{labels[topic]} ({len(rows)} rows): {titles}")
    click.echo(f"  names right or dormant: {len(named) - verdicts.count('wrong')} of {len(named)} (aim 18)")


def speed(questions: pd.DataFrame, encoder: str) -> None:
    """Whole commands, each on 1,000 short texts. The first may compile kernels, and is not counted."""
    seconds = []
    with started(questions.sample(1000, random_state=0), encoder, 0) as run, TemporaryDirectory() as folder:
        for day in range(1, 32):
            file = Path(folder) / f"{day}.csv"
            questions.sample(1000, random_state=day).to_csv(file, index=False)
            start = time.perf_counter()
            command = [sys.executable, "-m", "hdptopics", "update", run.path, file]
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
    early, late = np.median(seconds[1:6]), np.median(seconds[-5:])
    click.echo(
        f"An update of 1,000 texts: {early:.2f} s in the first week, {late:.2f} s after a month (aim 3)"
    )


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(["steady", "news", "newswire", "speed"]))
@click.option("--encoder", default="auto")
@click.option("--seeds", default=10, help="Draws of the steady feed; there are twice as many of news.")
@click.option("--verbose", is_flag=True, help="Print every alert of the newswire.")
def main(corpora: Path, only: tuple[str, ...], encoder: str, seeds: int, verbose: bool) -> None:
    logging.getLogger("hdptopics").setLevel(logging.ERROR)
    questions = pd.read_csv(corpora / "labelled" / "banking-large.csv.gz")
    stories = pd.read_csv(corpora / "labelled" / "reuters-feed.csv.gz").fillna("")
    stories = stories.assign(text=stories["title"] + "\n\n" + stories["body"])[["date", "title", "text"]]
    parts = {
        "steady": lambda: steady(questions, encoder, seeds),
        "news": lambda: news(questions, encoder, seeds),
        "newswire": lambda: newswire(stories, encoder, verbose),
        "speed": lambda: speed(questions, encoder),
    }
    for name in only or parts:
        parts[name]()


if __name__ == "__main__":
    main()
