"""Texts of random words have neighbourhoods too. Three signs together tell them from a small survey."""

import numpy as np
from scipy.sparse import csr_array, triu

from hdptopics.meaning.scene import Scene, with_others
from hdptopics.tree.joining import members

LOOSE_KNIT = 0.2  #: the mean cosine of a row with the others of its group
PAIRS = (500, 500_000)  #: of words in one text: the fewest that can show anything, and the most that are read
EXCESS, ERRORS = 1.2, 2  #: a factor and standard errors, by which more pairs must recur than by chance


def is_noise(scene: Scene, groups: np.ndarray, random: np.random.Generator) -> bool:
    """The `HDP` has one topic, the groups hardly hang together, and words keep no company."""
    if scene.shares.shape[1] > 1:
        return False
    if with_others(scene.points, (members(groups) @ scene.points)[groups]).mean() > LOOSE_KNIT:
        return False
    counts = scene.window.documents.counts
    lengths = np.diff(counts.indptr).astype(np.int64)
    pairs = np.cumsum(lengths * (lengths - 1) // 2)
    if pairs[pairs <= PAIRS[1]].max(initial=0) < PAIRS[0]:
        return False
    read = counts[: np.count_nonzero(pairs <= PAIRS[1])]
    chance = np.mean([_recurring(random.permutation(read.indices), read.indptr) for _ in range(5)])
    return bool(_recurring(read.indices, read.indptr) < EXCESS * chance + ERRORS * (chance + 1) ** 0.5)


def _recurring(words: np.ndarray, starts: np.ndarray) -> int:
    """How many pairs of words meet in more than one text."""
    held = csr_array((np.ones(len(words), np.float32), words, starts), copy=True)
    held.sum_duplicates()
    held.data[:] = 1
    return int(np.count_nonzero(triu(held.T @ held, 1).data > 1))
