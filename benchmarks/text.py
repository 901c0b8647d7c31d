"""Reading and counting a CSV file, against pandas with scikit-learn's CountVectorizer.

    python -m benchmarks.text abstracts.csv.gz --text abstract

Our side also detects the language and finds phrases, boilerplate, filler and duplicates.
"""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import click
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from hdptopics import TopicModel
from hdptopics.core.machine import n_threads
from hdptopics.readers import Table
from hdptopics.text import settings
from hdptopics.text.corpus import text_blocks
from hdptopics.text.preparation import Preparation


def ours(path: str, column: str, n_jobs: int | None) -> Any:
    texts = text_blocks(Table([path]).texts(column), n_threads(n_jobs))
    return Preparation().learn(texts, settings.checked(TopicModel().get_params())).training


def peer(path: str, column: str) -> Any:
    return CountVectorizer(stop_words="english", min_df=5).fit_transform(pd.read_csv(path)[column].fillna(""))


def seconds(job: Callable[[], Any]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.argument("path", type=click.Path(exists=True))
@click.option("--text", help="The text column; found when it is obvious.")
@click.option("--repeats", default=3, show_default=True)
def main(path: str, text: str | None, repeats: int) -> None:
    column = Table([path]).text_column(text)
    jobs = {
        "pandas + CountVectorizer": lambda: peer(path, column),
        "hdptopics, all cores": lambda: ours(path, column, None),
        "hdptopics, n_jobs=1": lambda: ours(path, column, 1),
    }
    ours(path, column, None)  # compiles the kernels, or loads them
    rounds = [[seconds(job) for job in jobs.values()] for _ in range(repeats)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    for name, taken in zip(jobs, medians, strict=True):
        click.echo(f"{name:26}{taken:6.2f} s  {medians[0] / taken:4.1f}x")

    texts = pd.read_csv(path, nrows=3000)[column].fillna("").tolist()
    model = TopicModel().fit(texts)
    short = [" ".join(text.split()[:20]) for text in texts[:500]]
    latency = median(seconds(lambda text=text: model.transform([text])) for text in short)  # type: ignore[misc]
    click.echo(f"transform of one 20-word text, {model.n_components_} topics: {1000 * latency:.2f} ms")


if __name__ == "__main__":
    main()
