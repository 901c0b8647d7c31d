"""Whether a topic comes back when the model learns again from other rows, with another seed."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hdptopics.blocks.documents import Documents
from hdptopics.errors import InputError
from hdptopics.findings.methods import RESAMPLED
from hdptopics.findings.shares import ratio

REFITS = 10
FEWEST_ROWS, MOST_ROWS = 10, 50_000
AGREEMENT = 2 / 3  # for small topics, this is having in common half of the rows that either leads


def stability(model: Any, blocks: Iterable[Documents], refits: int = REFITS) -> dict[int, float]:
    """For each topic, the share of refits that have a topic which leads much the same rows.

    Resamples are drawn without replacement, since copies of a row would look like a subject.
    """
    if refits < 1:
        raise InputError(f"`refits=` must be at least 1, not {refits}.")
    random = np.random.default_rng(0)
    documents = _sample(blocks, random)
    ids, topics = model.tree_.ids, model.tree_.code(model.place(documents)).topic
    merged = [model.resolve(edit.numbers[0]) for edit in model.edits_ if edit.kind == "merge"]
    recurrences = np.zeros(len(ids))
    for seed in random.integers(2**31, size=refits).tolist():
        rows = random.permutation(len(documents))[: round(RESAMPLED * len(documents))]
        refit = model.refitted(documents[rows], seed)
        tree, placement = refit.tree_, refit.place(documents)
        own = tree.code(placement).topic
        # Fewer rows give fewer topics, so the refit is tried at the model's level too.
        level = tree.regrouped(int(np.clip(len(ids), len(tree.names), tree.most_topics)))
        recurs = [best_agreement(ids, topics, found) for found in (own, level.code(placement).topic)]
        recurs.append(best_agreement(ids, topics, _merged_like(topics, own)) * np.isin(ids, merged))
        recurrences += np.max(recurs, axis=0) > AGREEMENT
    return dict(zip(ids.tolist(), (recurrences / refits).tolist(), strict=True))


def best_agreement(ids: np.ndarray, topics: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each id, Cohen's κ between leading a row in `topics`, and its best match leading it in `others`."""
    known = topics >= 0
    names, columns = np.unique(others[known], return_inverse=True)
    both = np.zeros((len(ids), len(names)))
    np.add.at(both, (np.searchsorted(ids, topics[known]), columns), 1)
    one, other = both.sum(axis=1, keepdims=True), both.sum(axis=0)
    chance = one * other / both.sum()
    kappa = ratio(2 * (both - chance), one + other - 2 * chance)
    return np.where(both == both.sum(), 1, kappa).max(axis=1)


def _merged_like(topics: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`others` as a user would merge them: each takes the name that most of its rows have in `topics`."""
    both = np.zeros((others.max() + 2, topics.max() + 2))
    np.add.at(both, (others + 1, topics + 1), 1)
    return both.argmax(axis=1)[others + 1]


def _sample(blocks: Iterable[Documents], random: np.random.Generator) -> Documents:
    """All the rows that can have a topic, or a random `MOST_ROWS` of them."""
    kept: list[Documents] = []
    keys = np.empty(0)
    for block in blocks:
        usable = block[np.flatnonzero(block.status == "ok")]
        keys = np.append(keys, random.random(len(usable)))
        lowest = np.argsort(keys)[:MOST_ROWS]
        kept, keys = [Documents.joined([*kept, usable])[lowest]], keys[lowest]
    if len(keys) < FEWEST_ROWS:
        raise InputError(f"Stability needs {FEWEST_ROWS} texts that have topics, and there are {len(keys)}.")
    return kept[0]
