"""Loops that tell copies of a text, and repeats within one, from what many people say.

A sketch stands for a text. Its first byte says whether the text is long enough to be told from a common
answer. Each other byte is a bin, with part of the least hash of the terms and pairs of terms that fall in it.
The share of bins on which two sketches agree estimates the share of those that the texts have in common.
"""

import numpy as np

from hdptopics.core.jit import kernel

BINS = 32
SKETCH = 1 + BINS
ALIKE = 0.45
_MIXER = np.uint64(0xD6E8FEB86659FD93)


@kernel
def sketches(keys: np.ndarray, ids: np.ndarray, starts: np.ndarray, long: np.ndarray) -> np.ndarray:
    """Texts x SKETCH."""
    found, least = np.zeros((len(long), SKETCH), np.uint8), np.zeros(BINS, np.uint64)
    for d in range(len(long)):
        least[:] = ~np.uint64(0)
        previous = np.uint64(0)
        for at in range(starts[d], starts[d + 1]):
            term = keys[ids[at]] * _MIXER
            for code in (term, (previous * _MIXER + term) * _MIXER):
                place = (code >> np.uint64(40)) % np.uint64(BINS)
                least[place] = min(least[place], code)
            previous = term
        found[d, 0] = long[d]
        for place in range(BINS):
            if ~least[place]:
                found[d, 1 + place] = 1 + int(least[place] >> np.uint64(16)) % 255
    return found


@kernel
def _alike(one: np.ndarray, other: np.ndarray) -> bool:
    filled = same = 0
    for place in range(1, SKETCH):
        filled += (one[place] | other[place]) != 0
        same += one[place] != 0 and one[place] == other[place]
    return one[0] != 0 and other[0] != 0 and same >= ALIKE * filled


@kernel
def holders(
    ids: np.ndarray, starts: np.ndarray, sketches: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each term: how many texts hold it; and the sketch of the first if all are alike, or else zeros."""
    spread, latest, source = np.zeros(width, np.int64), np.full(width, -1), np.full(width, -1)
    for d in range(len(sketches)):
        for at in range(starts[d], starts[d + 1]):
            term = ids[at]
            if latest[term] != d:
                if latest[term] < 0:
                    source[term] = d
                elif source[term] >= 0 and not _alike(sketches[source[term]], sketches[d]):
                    source[term] = -1
                latest[term] = d
                spread[term] += 1
    sources = np.zeros((width, SKETCH), np.uint8)
    for term in range(width):
        for place in range(SKETCH if source[term] >= 0 else 0):
            sources[term, place] = sketches[source[term], place]
    return spread, sources


@kernel
def keep_alike(sources: np.ndarray, rows: np.ndarray, others: np.ndarray) -> None:
    """Set to zeros each of these rows of `sources` that is unlike its row of `others`."""
    for i in range(len(rows)):
        if not _alike(sources[rows[i]], others[i]):
            sources[rows[i], :] = 0


@kernel
def thinned(ids: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """So many of each text's terms, taken at even steps."""
    kept, n = np.empty(lengths.sum(), ids.dtype), 0
    for d in range(len(lengths)):
        step = (starts[d + 1] - starts[d]) / max(1, lengths[d])
        for i in range(lengths[d]):
            kept[n + i] = ids[starts[d] + int(i * step)]
        n += lengths[d]
    return kept
