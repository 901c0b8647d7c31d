"""Wording that many documents repeat beside their own: signatures, disclaimers, the labels of a form.

It is found and stored as hashes of windows: five words in a row, or a whole line that has fewer.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.text import kernels
from hdptopics.text.filler import association
from hdptopics.text.tokens import Tokens

WIDTH = 5
MIN_DOCUMENTS = 5
MIN_SHARE = 0.02
MAX_TESTED = 300
MIN_RUN = WIDTH + 1  # repeated words in a row; fewer, unless they are a whole line, are a turn of phrase


class _Passage(NamedTuple):
    windows: np.ndarray
    places: np.ndarray  # where it starts, in each document that holds it


def find(tokens: Tokens, windows: np.ndarray) -> np.ndarray:
    """For each token, whether it is in one of these windows. A number goes with the word before it."""
    covered = np.zeros(len(tokens.ids), bool)
    if len(windows):
        plain, positions = tokens.plain(), np.flatnonzero(tokens.forms == kernels.PLAIN)
        places, lengths = kernels.line_windows(plain.gaps, WIDTH)
        hits = np.flatnonzero(
            kernels.look_up(kernels.hash_spans(plain.hashes, places, lengths), windows) >= 0
        )
        for offset in range(WIDTH):
            covered[positions[places[hits] + np.minimum(offset, lengths[hits] - 1)]] = True
        covered[1:] |= covered[:-1] & (tokens.forms[1:] != kernels.PLAIN) & (tokens.gaps[1:] < kernels.LINE)
    return covered


def learn(tokens: Tokens, content: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """The windows of boilerplate in a sample, whose documents each stand for so many `copies`.

    A repeated passage must leave its documents something to say, or it is a stock answer or a template.
    A signature closes them. Any other boilerplate comes with every subject alike.
    """
    tokens, content = tokens.plain(), content[tokens.forms == kernels.PLAIN]
    owners = tokens.owners()
    passages, reach = _repeats(tokens, owners)
    if not passages:
        return np.zeros(0, np.uint64)
    groups = np.zeros((len(copies), len(passages)), np.float32)
    for group, passage in enumerate(passages):
        groups[owners[passage.places], group] = 1
    own = content & (reach == 0)
    counts = csr_matrix(
        (np.ones(own.sum()), (tokens.ids[own], owners[own])), (len(tokens.words), len(copies))
    )
    strength, chance = association(counts[np.diff(counts.indptr) >= 3], groups)

    found = [np.zeros(0, np.uint64)]
    for passage, anywhere in zip(passages, strength < 0.3 + 0.1 * chance, strict=True):
        holders = owners[passage.places]
        rarer = np.flatnonzero(content & (2 * reach < len(holders)))
        edges = np.searchsorted(rarer, [tokens.starts[holders], passage.places, tokens.starts[holders + 1]])
        before, after = np.diff(edges, axis=0)
        gap = np.median(tokens.gaps[passage.places])
        set_apart = gap == kernels.LINE or (gap == kernels.PUNCTUATION and len(holders) > len(copies) / 4)
        closes = (before >= (3 if set_apart else 8)) & (after <= 2)
        aside = closes | (anywhere & (before + after >= 8))
        if np.average(aside, weights=copies[holders]) > 2 / 3:
            found.append(passage.windows)
    return np.concatenate(found)


def _repeats(tokens: Tokens, owners: np.ndarray) -> tuple[list[_Passage], np.ndarray]:
    """The most widespread passages; and for each token, how many documents repeat a window over it."""
    least = max(MIN_DOCUMENTS, MIN_SHARE * (len(tokens.starts) - 1))
    places, lengths = kernels.line_windows(tokens.gaps, WIDTH)
    hashes = kernels.hash_spans(tokens.hashes, places, lengths)
    numbers, _ = kernels.number(hashes)
    kept = kernels.number(hashes + owners[places].astype(np.uint64))[1]  # once for each document
    spread = np.bincount(numbers[kept])[numbers]
    common, reach = spread >= least, np.zeros(len(owners), np.int64)
    for offset in range(WIDTH):
        np.maximum.at(reach, places[common] + np.minimum(offset, lengths[common] - 1), spread[common])

    gaps = np.append(tokens.gaps, kernels.DOCUMENT)
    runs = np.cumsum((reach == 0) | (tokens.gaps == kernels.DOCUMENT))
    long = np.bincount(runs, reach > 0)[runs[places]] >= MIN_RUN
    long |= (gaps[places] >= kernels.LINE) & (gaps[places + lengths] >= kernels.LINE)
    kept = kept[common[kept]]
    kept = kept[np.lexsort((numbers[kept], -spread[kept]))]

    # The windows of one passage are in the same documents.
    passages: dict[bytes, list[np.ndarray]] = {}
    for window in np.split(kept, np.flatnonzero(np.diff(numbers[kept])) + 1):
        if 2 * long[window].sum() > len(window):
            passages.setdefault(owners[places[window]].tobytes(), []).append(window)
    tested = list(passages.values())[:MAX_TESTED]
    return [_Passage(hashes[each][:, 0], places[each].min(axis=0)) for each in map(np.array, tested)], reach
