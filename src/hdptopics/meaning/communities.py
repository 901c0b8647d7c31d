"""Groups of points that link to each other more than chance would have them, by the Louvain method."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array, csr_matrix, diags_array
from scipy.sparse.csgraph import connected_components

from hdptopics.core.jit import kernel
from hdptopics.meaning.neighbours import reweighted, within
from hdptopics.meaning.space import direction
from hdptopics.tree.joining import members, numbered

FINENESS = 0.6
MOST_ODDS = 25
MANY = 12  #: groups
CLOSE = 0.15  #: links between two groups, over those within, that make them one
FINE, ATTACHED = 6, 0.11  #: γ for the parts of a group; and the same for a part, over the links within it
SAME_WORDS, SAME_TOPICS = 0.6, 0.97  #: Bhattacharyya coefficients
MAX_PASSES = 20
NEARNESS = 3.0  #: what a point's cosine with a group's mean counts for, beside the share of its links there


@kernel
def _move(
    starts: np.ndarray, others: np.ndarray, weights: np.ndarray, degrees: np.ndarray,
    order: np.ndarray, penalty: float, groups: np.ndarray,
) -> None:  # fmt: skip
    """Move each point to the group where its links, less `penalty` x the two degrees, are most."""
    totals, links = np.zeros(len(groups)), np.zeros(len(groups))
    for point in range(len(groups)):
        totals[groups[point]] += degrees[point]
    for _ in range(MAX_PASSES):
        moved = 0
        for point in order:
            own, cost = groups[point], penalty * degrees[point]
            for at in range(starts[point], starts[point + 1]):
                links[groups[others[at]]] += weights[at] * (others[at] != point)
            totals[own] -= degrees[point]
            best, most = own, links[own] - cost * totals[own]
            for at in range(starts[point], starts[point + 1]):
                group = groups[others[at]]
                if links[group] > 0 and links[group] - cost * totals[group] > most + 1e-9:
                    best, most = group, links[group] - cost * totals[group]
                links[group] = 0
            groups[point] = best
            totals[best] += degrees[point]
            moved += best != own
        if moved <= len(groups) // 500:
            break


def louvain(links: csr_array, penalty: float, random: np.random.Generator) -> np.ndarray:
    """Each point's group. Modularity at resolution γ has the penalty γ / (the sum of all links)."""
    arrays = links.indptr.astype(np.int64), links.indices.astype(np.int64), links.data.astype(np.float32)
    degrees = links.sum(axis=1).astype(np.float64)

    def moved(groups: np.ndarray) -> np.ndarray:
        _move(*arrays, degrees, random.permutation(len(groups)), float(penalty), groups)
        return numbered(groups)

    groups = moved(np.arange(len(degrees)))
    if groups.max(initial=-1) + 1 == len(groups):
        return groups
    return moved(louvain(between(links, groups), penalty, random)[groups])


def between(links: csr_array, groups: np.ndarray) -> csr_array:
    adder = members(groups)
    return adder @ links @ adder.T


def penalty_for(links: csr_array, resolution: float, random: np.random.Generator) -> float:
    """Fine where groups stand clear of each other, and coarse where they blur, as people's categories are.

    γ grows with the root of the odds that a link stays inside a group at γ = 1, beyond chance. On noise it is
    so low that all points form one group. Modularity overlooks small groups among many, so γ grows with the
    root of their number too.
    """
    links = links - diags_array(links.diagonal())
    total = float(links.sum()) + 1e-9
    table = between(links, louvain(links, 1 / total, random))
    inside, chance = table.diagonal().sum() / total, np.square(table.sum(axis=1) / total).sum()
    odds = np.clip((inside - chance) / max(1 - inside, 1e-9), 0, MOST_ODDS)
    return FINENESS * resolution * float(odds * max(1 / (chance * MANY + 1e-9), 1)) ** 0.5 / total


def find(
    points: np.ndarray, links: csr_array, penalty: float, resolution: float, random: np.random.Generator
) -> np.ndarray:
    """Each point's topic, numbered from 0."""
    groups = _joined(links, louvain(links, penalty, random), partial(_closeness, resolution=resolution))
    inner, fine = reweighted(links, within(links, groups)), FINE * resolution / (links.sum() + 1e-9)
    if fine > penalty:
        groups = _joined(inner, louvain(inner, fine, random), partial(_attachment, resolution=resolution))
    for _ in range(2):
        adder = members(groups)
        votes = (links @ adder.T).toarray() / (links.sum(axis=1)[:, None] + 1e-9)
        groups = numbered((votes + NEARNESS * points @ direction(adder @ points).T).argmax(axis=1))
    return groups


def without_twins(groups: np.ndarray, counts: csr_matrix, shares: np.ndarray) -> np.ndarray:
    """Join groups that use the same words, and that the `HDP` does not tell apart.

    Texts that draw on a few words at random have neighbourhoods too, but its tests are not deceived by those.
    """
    adder = members(groups)
    words, topics = adder @ counts, adder @ shares
    words = (diags_array(1 / (words.sum(axis=1) + 1e-9)) @ words).sqrt()
    topics = np.sqrt(topics / topics.sum(axis=1, keepdims=True))
    twins = ((words @ words.T).toarray() > SAME_WORDS) & (topics @ topics.T > SAME_TOPICS)
    return connected_components(csr_array(twins))[1][groups]


def _joined(links: csr_array, groups: np.ndarray, strength: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Join the strongest pair of groups while its strength, from the table of their links, is 1 or more."""
    table, groups = between(links, groups).toarray().astype(np.float64), groups.copy()
    while True:
        strengths = np.triu(strength(table), 1)
        kept, gone = np.unravel_index(strengths.argmax(), table.shape)
        if strengths[kept, gone] < 1:
            return numbered(groups)
        table[kept] += table[gone]
        table[:, kept] += table[:, gone]
        table[gone] = table[:, gone] = 0
        groups[groups == gone] = kept


def _closeness(table: np.ndarray, resolution: float) -> np.ndarray:
    """Modularity cuts up a subject that is much larger than the others. Its parts stay closely linked."""
    inner, degrees = table.diagonal() + 1, table.sum(axis=1) + 1e-9
    over_chance = table * degrees.sum() / np.outer(degrees, degrees)
    return np.minimum(table / np.sqrt(np.outer(inner, inner)) / (CLOSE * resolution), over_chance)


def _attachment(table: np.ndarray, resolution: float) -> np.ndarray:
    """It also overlooks a small subject beside a large one. That has few links to the rest of its group."""
    inner = table.diagonal() + 1
    return table / np.minimum.outer(inner, inner) / (ATTACHED * resolution)
