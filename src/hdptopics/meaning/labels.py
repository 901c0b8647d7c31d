"""A label for a topic: the phrase of its own, or two, whose meaning is nearest to the topic's."""

from collections.abc import Callable, Collection, Iterable
from itertools import combinations

import numpy as np

from hdptopics.encoders.encoder import unit
from hdptopics.findings.words import echoes
from hdptopics.meaning.subtopics import Subtopics
from hdptopics.tree import Tree

CANDIDATES = 16
LONGER = 1.0  #: the power of its words by which a phrase is favoured among the candidates
TYPICAL = 0.25  #: what being common in the topic, and rare elsewhere, counts for beside the cosine
FULLER = 0.1  #: what a phrase gains over a single word, which is nearer to a mean for being vague
SECOND = 0.1  #: the cosine that a second phrase must add


def choose(
    subtopics: Subtopics, tree: Tree, topics: Collection[int], embed: Callable[[list[str]], np.ndarray],
    taken: Iterable[str],
) -> dict[int, str]:  # fmt: skip
    """Labels for these topics, none of which is `taken`. `embed` gives phrases their points."""
    held, everywhere = tree.members @ subtopics.phrases, subtopics.phrases.sum(axis=0)
    centres = unit(tree.members @ (subtopics.means.directions * tree.leaves.sizes[:, None]))
    lengths = np.array([phrase.count(" ") + 1 for phrase in subtopics.spellings])
    shortlists = {}
    for row in np.argsort(-tree.sizes, kind="stable").tolist():
        own = slice(*held.indptr[row : row + 2])
        columns, counts = held.indices[own][held.data[own] >= 2], held.data[own][held.data[own] >= 2]
        if tree.ids[row] in topics and len(columns):
            merits = (counts - 1) * counts / everywhere[columns]
            best = np.lexsort((columns, -merits * lengths[columns] ** LONGER))[:CANDIDATES]
            shortlists[row] = columns[best], np.sqrt(merits[best] / merits.max())
    wanted = np.unique([column for columns, _ in shortlists.values() for column in columns]).astype(int)
    points = embed([subtopics.spellings[column] for column in wanted.tolist()])
    labels, used = {}, {label.casefold() for label in taken}
    for row, (columns, merits) in shortlists.items():
        phrases = [subtopics.spellings[column] for column in columns.tolist()]
        options = _ranked(phrases, points[np.searchsorted(wanted, columns)], merits, centres[row])
        if label := next((option for option in options if option.casefold() not in used), None):
            labels[int(tree.ids[row])] = label[0].upper() + label[1:]
            used.add(label.casefold())
    return labels


def _ranked(phrases: list[str], points: np.ndarray, merits: np.ndarray, centre: np.ndarray) -> Iterable[str]:
    """Each phrase, and each two that share no word, best first."""
    cosines, alike = points @ centre, points @ points.T
    merits = TYPICAL * merits + FULLER * np.minimum([phrase.count(" ") for phrase in phrases], 2) ** 0.5
    alone = cosines + merits
    scores = {(one,): alone[one] for one in range(len(phrases))}
    for one, other in combinations(np.argsort(-alone).tolist(), 2):
        together = (cosines[one] + cosines[other]) / np.sqrt(2 + 2 * alike[one, other] + 1e-6)
        scores[one, other] = together + (merits[one] + merits[other]) / 2 - SECOND
    for choice in sorted(scores, key=lambda choice: -scores[choice]):
        if len(choice) == 1 or not echoes(phrases[choice[0]], phrases[choice[1]]):
            yield ", ".join(phrases[one] for one in choice)
