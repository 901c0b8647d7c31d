"""How stable topics are, and how long it takes to tell: `python -m benchmarks.stability TABLE...`.

Each table is a CSV file with a column `text`.
"""

import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

from hdptopics import TopicModel
from hdptopics.findings import SHAKY
from hdptopics.models.topic_model.stability import AGREEMENT, best_agreement


@click.command()
@click.argument("tables", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--encoder", default="auto")
def main(tables: tuple[Path, ...], encoder: str) -> None:
    click.echo("| Table | Rows | Topics | Shared by two seeds | Mean stability | Shaky | Seconds |")
    click.echo("|---" * 7 + "|")
    for table in tables:
        texts = pd.read_csv(table)["text"]
        model = TopicModel(encoder=encoder).fit(texts)
        start = time.perf_counter()
        stability = np.array(list(model.stability().values()))
        seconds = time.perf_counter() - start
        other = TopicModel(encoder=encoder, random_state=1).fit(texts)
        shared = best_agreement(model.topic_ids_, model.predict(texts), other.predict(texts)) > AGREEMENT
        click.echo(
            f"| {table.name} | {len(texts):,} | {len(stability)} | {shared.mean():.0%} "
            f"| {stability.mean():.2f} | {np.sum(stability < SHAKY)} | {seconds:.0f} |"
        )


if __name__ == "__main__":
    main()
