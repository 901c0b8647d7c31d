"""Codebooks, corrections, confidence and second topics: `python -m benchmarks.steering CORPORA`."""

import time
from copy import copy
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.corpora import labelled
from hdptopics import TopicModel

DRAWS, EXAMPLES, CORRECTED = 10, 5, 100


def with_examples(known: pd.DataFrame, names: list[str], seed: int) -> pd.DataFrame:
    rows = known[known["label"].isin(names)].groupby("label").sample(EXAMPLES, random_state=seed)
    return pd.DataFrame({"name": rows["label"], "example": rows["text"]})


def right(model: TopicModel, rows: pd.DataFrame) -> np.ndarray:
    return model.code(rows["text"])["label"].to_numpy() == rows["label"].to_numpy()


def whole_codebooks(plain: TopicModel, rows: pd.DataFrame, known: pd.DataFrame) -> TopicModel:
    names = sorted(set(rows["label"]))
    named = copy(plain).add_codebook(names)
    taught = [copy(plain).add_codebook(with_examples(known, names, seed)) for seed in range(3)]
    click.echo(f"{len(names)} names: {right(named, rows).mean():.1%} of rows right")
    click.echo(f"With five examples each: {np.mean([right(model, rows) for model in taught]):.1%}")
    return taught[0]


def few_categories(plain: TopicModel, rows: pd.DataFrame, known: pd.DataFrame) -> None:
    scores, others = [], []
    for seed in range(DRAWS):
        names = np.random.default_rng(seed).choice(sorted(set(rows["label"])), 3, replace=False).tolist()
        coded = copy(plain).add_codebook(with_examples(known, names, seed)).code(rows["text"])
        for name in names:
            given, true = (coded["label"] == name).to_numpy(), (rows["label"] == name).to_numpy()
            scores.append([(given & true).sum() / max(given.sum(), 1), (given & true).sum() / true.sum()])
        rest = ~rows["label"].isin(names).to_numpy()
        others.append(adjusted_mutual_info_score(rows["label"][rest], coded["topic"][rest]))
    click.echo("Three categories: precision {:.3f}, recall {:.3f}".format(*np.mean(scores, axis=0)))
    before = adjusted_mutual_info_score(rows["label"], plain.predict(rows["text"]))
    click.echo(f"  AMI of the other rows {np.mean(others):.3f}, and {before:.3f} with no codebook")


def corrections(model: TopicModel, rows: pd.DataFrame) -> None:
    def gain(chosen: np.ndarray) -> int:
        other = copy(model)
        other.correct(rows["text"].iloc[chosen], rows["label"].iloc[chosen].tolist())
        return right(other, rows).sum() - before

    before, doubtful = right(model, rows).sum(), np.argsort(model.code(rows["text"])["confidence"].to_numpy())
    start, gained = time.perf_counter(), gain(doubtful[:CORRECTED])
    seconds = time.perf_counter() - start
    by_chance = np.mean(
        [gain(np.random.default_rng(seed).permutation(len(rows))[:CORRECTED]) for seed in range(5)]
    )
    click.echo(
        f"Correcting the 100 least confident of {len(rows):,} rows gains {gained}, in {seconds:.2f} s;"
    )
    click.echo(f"  100 random ones gain {by_chance:.0f}")


def confidence(model: TopicModel, rows: pd.DataFrame, strangers: pd.Series) -> None:
    """The rows are not those that the model learned from."""
    coded = model.code(rows["text"])
    caught = model.code(strangers)["unsure"].mean()
    click.echo(f"Unsure: {caught:.1%} of strangers, {coded['unsure'].mean():.1%} of others")
    if model.labels_:
        fifths = np.array_split(right(model, rows)[np.argsort(coded["confidence"].to_numpy())], 5)
        click.echo(
            "  right in each fifth of confidence: " + ", ".join(f"{part.mean():.1%}" for part in fifths)
        )


def second_codes(rows: pd.DataFrame, encoder: str) -> None:
    """A code's topic is the one that most of the rows with that code alone are in."""
    shares = TopicModel(encoder=encoder).fit_transform(rows["text"])
    codes, tops = rows["codes"].str.split("|"), shares.argmax(axis=1)
    alone = (codes.str.len() == 1) & (rows["codes"] != "")
    homes = pd.Series(tops)[alone].groupby(rows["codes"][alone]).agg(lambda own: own.mode()[0])
    pairs = pd.DataFrame({place: codes.str[place].map(homes) for place in (0, 1)}).dropna().astype(int)
    pairs = pairs[pairs[0] != pairs[1]]
    for title, has in (
        ("a share of 0.1", shares >= 0.1),
        ("one topic a row", np.eye(shares.shape[1])[tops] > 0),
    ):
        first, second = (has[pairs.index, pairs[place]] for place in (0, 1))
        click.echo(
            f"With {title}, of {len(pairs):,} rows whose first two codes have different topics, "
            f"{second.mean():.1%} get the second's, and {(first & second).mean():.1%} both "
            f"({has[pairs.index].sum(axis=1).mean():.2f} topics a row; "
            f"{has[alone].sum(axis=1).mean():.2f} with one code)"
        )


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--encoder", default="auto")
def main(corpora: Path, encoder: str) -> None:
    rows, known = labelled(corpora, "banking"), labelled(corpora, "banking-large")
    plain, strangers = (
        TopicModel(encoder=encoder).fit(rows["text"]),
        labelled(corpora, "stackoverflow")["text"],
    )
    taught = whole_codebooks(plain, rows, known)
    few_categories(plain, rows, known)
    corrections(taught, rows)
    for model in (plain, taught):
        confidence(model, known[:3000], strangers[:1000])
    second_codes(labelled(corpora, "patients"), encoder)


if __name__ == "__main__":
    main()
