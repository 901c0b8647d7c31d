"""Wording that many documents repeat beside their own: signatures, disclaimers, the labels of a form.

It is found and stored as hashes of windows: five words in a row, or a whole line that has fewer.
"""

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.text import kernels
from hdptopics.text.filler import association
from hdptopics.text.tokens import Tokens

WIDTH = 5
MIN_DOCUMENTS = 5
MIN_SHARE = 0.02
MAX_TESTED = 300
MIN_RUN = 7  # repeated words in a row; fewer, unless they are a whole line, are a turn of phrase


def find(tokens: Tokens, windows: np.ndarray) -> np.ndarray:
    """For each token, whether it is in one of these windows."""
    covered = np.zeros(len(tokens.ids), bool)
    if len(windows):
        places, lengths = kernels.line_windows(tokens.gaps, WIDTH)
        hits = np.flatnonzero(
            kernels.look_up(kernels.hash_spans(tokens.hashes, places, lengths), windows) >= 0
        )
        for offset in range(WIDTH):
            covered[places[hits] + np.minimum(offset, lengths[hits] - 1)] = True
    return covered


def learn(tokens: Tokens, content: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The windows of boilerplate in a sample, whose documents each stand for so many `copies`."""
    places, lengths = kernels.line_windows(tokens.gaps, WIDTH)
    hashes = kernels.hash_spans(tokens.hashes, places, lengths)
    numbers, firsts = kernels.number(hashes)
    owners, least = tokens.owners(), max(MIN_DOCUMENTS, MIN_SHARE * len(copies))
    common = np.flatnonzero(np.bincount(numbers)[numbers] >= least)
    holders = csr_matrix(
        (np.ones(len(common), bool), (numbers[common], owners[places[common]])), (len(firsts), len(copies))
    )
    spread = np.diff(holders.indptr)
    common = common[spread[numbers[common]] >= least]
    places, lengths, numbers = places[common], lengths[common], numbers[common]
    reach = np.zeros(len(owners), np.int64)  # for each token, the spread of the commonest window over it
    for offset in range(WIDTH):
        np.maximum.at(reach, places + np.minimum(offset, lengths - 1), spread[numbers])
    long, closing = (
        np.bincount(numbers, each, len(firsts)) for each in _runs(tokens, reach, places, lengths)
    )
    occurrences = np.bincount(numbers, minlength=len(firsts))

    # The windows of one passage have the same holders, and are judged together.
    passages: dict[bytes, list[int]] = {}
    for window in sorted(np.flatnonzero(long > 0.5 * occurrences), key=lambda window: -spread[window]):
        held_by = holders.indices[holders.indptr[window] : holders.indptr[window + 1]]
        passages.setdefault(held_by.tobytes(), []).append(int(window))
    if not passages:
        return np.zeros(0, np.uint64)
    members = list(passages.values())[:MAX_TESTED]
    leaders = [windows[0] for windows in members]
    groups = holders[leaders].T.astype(np.float32).toarray(order="C")

    own = content & (reach == 0)
    counts = csr_matrix(
        (np.ones(own.sum()), (tokens.ids[own], owners[own])), (len(tokens.words), len(copies))
    )
    strength, chance = association(counts[np.diff(counts.indptr) >= 3], groups)
    aside = (strength < 0.3 + 0.1 * chance) | (closing[leaders] > 0.8 * occurrences[leaders])
    aside &= _accompanied(owners[content], reach[content], groups, copies)
    return hashes[firsts[[window for i in np.flatnonzero(aside) for window in members[i]]]]


def _runs(
    tokens: Tokens, reach: np.ndarray, places: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each window: is it a whole line or in a long run of repeats? Does that run end a text?"""
    repeated = reach > 0
    runs = np.cumsum(~repeated | (tokens.gaps == kernels.DOCUMENT))
    gaps = np.append(tokens.gaps, kernels.DOCUMENT)
    whole_line = (gaps[places] >= kernels.LINE) & (gaps[places + lengths] >= kernels.LINE)
    long = np.bincount(runs, repeated)[runs[places]] >= MIN_RUN
    return long | whole_line, np.isin(runs[places], runs[gaps[1:] == kernels.DOCUMENT])


def _accompanied(owners: np.ndarray, reach: np.ndarray, groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """For each passage, whether most of its documents also say something much less widespread.

    If they do not, the passage is what they have to say: a stock answer, or a text made from a template.
    """
    verdicts = []
    for held in groups.T > 0:
        rest = np.bincount(owners[2 * reach < held.sum()], minlength=len(copies))
        verdicts.append(np.average(rest[held] >= 2, weights=copies[held]) > 0.75)
    return np.array(verdicts)
