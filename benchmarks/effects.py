"""Whether the intervals of `effects` can be believed: `python -m benchmarks.effects`.

Each simulated corpus has six themes and two groups. Group B has more of theme 0 and less of theme 1.
"""

from typing import NamedTuple

import click
import numpy as np
import pandas as pd

from hdptopics import TopicModel
from hdptopics.findings import CodedRows
from hdptopics.findings.effects import effects
from hdptopics.tree import Coding

THEMES, WORDS_OF_A_THEME, LENGTH, STRAY = 6, 25, 6, 0.4
ROWS, ROWS_OF_AN_AUTHOR = 1000, 10
MEANS = np.array([[0.15, 0.25, 0.15, 0.15, 0.15, 0.15], [0.25, 0.15, 0.15, 0.15, 0.15, 0.15]])
TRUTH = MEANS[1] - MEANS[0]


class Corpus(NamedTuple):
    themes: np.ndarray
    data: pd.DataFrame


def simulate(seed: int, weighted: bool = False, clustered: bool = False, confounded: bool = False) -> Corpus:
    """If `weighted`, B's texts on theme 0 were sampled half as often. If `clustered`, each author
    has favourite themes. If `confounded`, it is age that matters, and B is older."""
    rng = np.random.default_rng(seed)
    author = np.arange(ROWS) // ROWS_OF_AN_AUTHOR
    group = author % 2
    old = rng.random(ROWS) < 0.1 + 0.8 * group
    means = MEANS[old.astype(int) if confounded else group]
    if clustered:
        means = np.array([rng.dirichlet(5 * mean) for mean in means[::ROWS_OF_AN_AUTHOR]])[author]
    themes = rng.multinomial(1, means).argmax(axis=1)
    chance = np.where(weighted & (group == 1) & (themes == 0), 0.5, 1)
    data = {"group": np.array(["A", "B"])[group], "author": author, "old": old, "weight": 1 / chance}
    kept = rng.random(ROWS) < chance
    return Corpus(themes[kept], pd.DataFrame(data)[kept].reset_index(drop=True))


def known_effects(corpus: Corpus, adjust: tuple[str, ...] = (), cluster: str | None = None) -> pd.DataFrame:
    """The effects on the true themes, in their order."""
    themes, sure = corpus.themes, np.ones(len(corpus.themes))
    coding = Coding(np.arange(THEMES), np.eye(THEMES)[themes], themes, themes, sure, sure < 0, sure)
    rows = CodedRows(coding, np.arange(len(themes)), weights=corpus.data["weight"].to_numpy())
    return effects([rows], corpus.data, "group", adjust, cluster).sort_values("topic")


def covered(table: pd.DataFrame, truth: np.ndarray | float) -> np.ndarray:
    return ((table["low"] <= truth) & (truth <= table["high"])).to_numpy()


def coverage(corpora: int, weighted: bool = False, clustered: bool = False) -> float:
    cluster = "author" if clustered else None
    tables = (known_effects(simulate(seed, weighted, clustered), cluster=cluster) for seed in range(corpora))
    return float(np.mean([covered(table, TRUTH) for table in tables]))


def write(themes: np.ndarray, seed: int) -> list[list[str]]:
    """A text on each theme, with some words from any other."""
    rng = np.random.default_rng(seed)
    shape = (len(themes), LENGTH)
    source = np.where(rng.random(shape) < STRAY, rng.integers(THEMES, size=shape), themes[:, None])
    words = source * WORDS_OF_A_THEME + rng.integers(WORDS_OF_A_THEME, size=shape)
    return [[f"w{word}" for word in text] for text in words.tolist()]


def fitted_effects(corpus: Corpus, texts: list[list[str]], learned_from: list[list[str]]) -> pd.DataFrame:
    """The effects on the fitted topic that best stands for each theme, in the themes' order."""
    model = TopicModel(encoder="none", n_jobs=1).fit(learned_from)
    matches = pd.crosstab(corpus.themes, model.predict(texts)).idxmax(axis=1)
    return model.effects(corpus.data["group"], texts).set_index("topic").loc[matches]


def _row(name: str, tables: list[pd.DataFrame], truth: np.ndarray | float) -> None:
    inside = np.mean([covered(table, truth) for table in tables], axis=0)
    effect = np.mean([table["effect"].iloc[0] for table in tables])
    false = np.mean(
        [(t["significant"] & (truth == 0)).sum() / max(t["significant"].sum(), 1) for t in tables]
    )
    click.echo(f"| {name} | {inside.mean():.1%} | {inside[0]:.1%} | {effect:.3f} | {false:.1%} |")


@click.command()
@click.option("--corpora", default=200, help="How many to simulate.")
@click.option("--fits", default=100, help="How many of them to fit topics to as well.")
def main(corpora: int, fits: int) -> None:
    click.echo(f"The true effect on theme 0 is {TRUTH[0]:.3f}, or 0 where age is the cause.\n")
    click.echo("| Case | Covered | On theme 0 | Its mean effect | False discoveries |\n|---|---|---|---|---|")
    seeds = range(corpora)
    _row("Plain", [known_effects(simulate(seed)) for seed in seeds], TRUTH)
    _row("Weighted", [known_effects(simulate(seed, weighted=True)) for seed in seeds], TRUTH)
    for name, weighted, cluster in (
        ("Authors, clustered", False, "author"),
        ("Authors, clustered and weighted", True, "author"),
        ("Authors, not clustered", False, None),
    ):
        _row(name, [known_effects(simulate(seed, weighted, True), cluster=cluster) for seed in seeds], TRUTH)
    for name, adjust in (("Age is the cause, adjusted", ("old",)), ("Age is the cause, not adjusted", ())):
        _row(name, [known_effects(simulate(seed, confounded=True), adjust) for seed in seeds], 0)
    same, apart = [], []
    for seed in range(fits):
        corpus, other = simulate(seed), corpora + seed
        texts = write(corpus.themes, seed)
        same.append(fitted_effects(corpus, texts, texts))
        apart.append(fitted_effects(corpus, texts, write(simulate(other).themes, other)))
    if fits:
        _row("Topics fitted to the same texts", same, TRUTH)
        _row("Topics fitted to other texts", apart, TRUTH)


if __name__ == "__main__":
    main()
