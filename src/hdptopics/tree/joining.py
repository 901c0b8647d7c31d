"""Join groups two at a time, those first that are most linked for their sizes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

RANK = 1e6  #: more than any strength, so that a pair's rank decides before its strength does
EVENNESS = 0.5  #: the power of their size by which large groups wait, so that none swallows the rest


class Join(NamedTuple):
    kept: int
    gone: int
    strength: float  #: links between the two, over those that chance would give


def members(groups: np.ndarray, n_groups: int | None = None) -> csr_array:
    """Groups x items: the matrix that adds up the items of each group. Groups are numbered from 0."""
    n_items = len(groups)
    shape = (n_items, groups.max(initial=-1) + 1 if n_groups is None else n_groups)
    return csr_array((np.ones(n_items, np.float32), groups, np.arange(n_items + 1)), shape).T.tocsr()


def numbered(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0."""
    return np.unique(labels, return_inverse=True)[1]


def joins(links: np.ndarray, sizes: np.ndarray, families: np.ndarray, aloof: np.ndarray) -> Iterator[Join]:
    """Every join, down to one group. The larger of two is kept.

    Groups of one family join before any others. The more `aloof` two groups are, the later they join.
    """
    links, sizes, aloof = (links + links.T).astype(np.float64) / 2, sizes + 1e-9, aloof.copy()
    scale, live = sizes.sum() ** 2 / (links.sum() + 1e-9), np.ones(len(sizes), bool)
    smallest = sizes.mean()

    def priorities(group: int) -> np.ndarray:
        strength = (
            scale * links[group] / (sizes[group] * sizes) * (smallest / (sizes[group] + sizes)) ** EVENNESS
        )
        strength = np.minimum(strength, RANK / 2)
        ranks = (families == families[group]) - 2 * (aloof + aloof[group])
        return np.where(live & (np.arange(len(live)) != group), strength + RANK * ranks, -np.inf)

    table = np.array([priorities(group) for group in range(len(sizes))])
    best = table.max(axis=1)
    for _ in range(len(sizes) - 1):
        one = int(best.argmax())
        kept, gone = sorted((one, int(table[one].argmax())), key=lambda group: -sizes[group])
        yield Join(kept, gone, float(scale * links[kept, gone] / (sizes[kept] * sizes[gone])))
        stale = live & (np.maximum(table[:, kept], table[:, gone]) >= best)
        stale[[kept, gone]] = True
        links[kept] = links[:, kept] = links[kept] + links[gone]
        sizes[kept], aloof[kept] = sizes[kept] + sizes[gone], max(aloof[kept], aloof[gone])
        live[gone], table[gone], table[:, gone] = False, -np.inf, -np.inf
        table[kept] = table[:, kept] = priorities(kept)
        best = np.maximum(best, table[kept])
        best[stale] = table[stale].max(axis=1)


def cut(order: Iterator[Join], n_items: int, n_groups: int) -> np.ndarray:
    """Each item's group, numbered from 0, once the first joins have left this many."""
    groups = np.arange(n_items)
    for _ in range(n_items - n_groups):
        kept, gone, _ = next(order)
        groups[groups == gone] = kept
    return numbered(groups)
