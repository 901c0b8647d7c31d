"""A label for a topic: the phrase of its own, or two, whose meaning is nearest to the topic's."""

from collections.abc import Callable, Collection, Iterable
from itertools import combinations

import numpy as np

from hdptopics.encoders.encoder import unit
from hdptopics.findings.words import echoes
from hdptopics.meaning.phrases import FEWEST_TEXTS
from hdptopics.meaning.subtopics import Subtopics
from hdptopics.tree import Tree

CANDIDATES = 16
#: What a phrase gains, beside its cosine with the topic, for being found all over the topic, for being
#: seldom found elsewhere, and for being more than a word, since a vague word is near to any mean.
WIDESPREAD, EXCLUSIVE, FULLER = 0.22, 0.15, 0.22
FULLNESS = np.array([0, 1, 1.1, 0.7])  #: of one to four words
ENOUGH, NARROW = 0.4, 0.08  #: of a topic's texts; and what a phrase loses, alone, for being in far fewer
SECOND = 0.08  #: the cosine that a second phrase must add


def choose(
    subtopics: Subtopics, tree: Tree, topics: Collection[int], embed: Callable[[list[str]], np.ndarray],
    taken: Iterable[str],
) -> dict[int, str]:  # fmt: skip
    """Labels for these topics, none of which is `taken`. `embed` gives phrases their points."""
    held, everywhere = tree.members @ subtopics.phrases, subtopics.phrases.sum(axis=0)
    # Roots, so that the subject line of one thread does not speak for a whole topic.
    breadth = tree.members @ subtopics.phrases.sqrt()
    centres = unit(tree.members @ (subtopics.means.directions * tree.leaves.sizes[:, None]))
    fullness = FULLNESS.take([phrase.count(" ") for phrase in subtopics.spellings], mode="clip")
    shortlists, sizes = {}, tree.sizes
    for row in sorted(np.searchsorted(tree.ids, list(topics)).tolist(), key=lambda row: -tree.sizes[row]):
        counts, spread = held[[row]].toarray()[0], breadth[[row]].toarray()[0]
        if len(columns := np.flatnonzero(counts >= FEWEST_TEXTS)):
            exclusive = (counts[columns] - 1) / everywhere[columns]
            wide = spread[columns] * np.sqrt(exclusive)
            merits = (
                np.sqrt(wide / wide.max()) * (WIDESPREAD + FULLER * fullness[columns]) + EXCLUSIVE * exclusive
            )
            best = np.argsort(-merits, kind="stable")[:CANDIDATES]
            narrow = np.maximum(1 - counts[columns] / (ENOUGH * sizes[row] + 1e-9), 0)
            shortlists[row] = columns[best], merits[best], narrow[best]
    wanted = np.unique([column for columns, *_ in shortlists.values() for column in columns]).astype(int)
    points = embed([subtopics.spellings[column] for column in wanted.tolist()])
    labels, used = {}, {label.casefold() for label in taken}
    for row, (columns, merits, narrow) in shortlists.items():
        phrases = [subtopics.spellings[column] for column in columns.tolist()]
        options = _ranked(phrases, points[np.searchsorted(wanted, columns)], merits, narrow, centres[row])
        if label := next((option for option in options if option.casefold() not in used), None):
            labels[int(tree.ids[row])] = label[0].upper() + label[1:]
            used.add(label.casefold())
    return labels


def _ranked(
    phrases: list[str], points: np.ndarray, merits: np.ndarray, narrow: np.ndarray, centre: np.ndarray
) -> Iterable[str]:
    """Each phrase, and each two that share no word, best first."""
    cosines, alike = points @ centre, points @ points.T
    alone = cosines + merits
    scores: dict[tuple[int, ...], float] = {
        (one,): alone[one] - NARROW * narrow[one] for one in range(len(phrases))
    }
    for one, other in combinations(np.argsort(-alone).tolist(), 2):
        together = (cosines[one] + cosines[other]) / np.sqrt(2 + 2 * alike[one, other] + 1e-6)
        scores[one, other] = together + (merits[one] + merits[other]) / 2 - SECOND
    for choice in sorted(scores, key=lambda choice: -scores[choice]):
        if len(choice) == 1 or not echoes(phrases[choice[0]], phrases[choice[1]]):
            yield ", ".join(phrases[one] for one in choice)
