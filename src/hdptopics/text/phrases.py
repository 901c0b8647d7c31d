"""Two or three words that mostly come together, and in one order: "new york", "secretary of state"."""

from collections.abc import Iterable

import numpy as np

from hdptopics.text import kernels
from hdptopics.text.tokens import Tokens, keys_of

MIN_DOCUMENTS = 5
MIN_NPMI = 0.5
SURE = 15  # occurrences; fewer may be chance, unless one end is seldom seen elsewhere
# The stop words that may stand inside a phrase: "of" and "and", in several languages.
_LINKS = "of and de du des del della di da do dos das van von der af av et und en og och"


def learn(tokens: Tokens, content: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The hashes of the phrases among `content` tokens.

    A phrase whose ends are both `known` is left out: it would take counts from columns that topics
    already use, and so look like a new theme.
    """
    found, owners = [], tokens.owners()
    for length in (2, 3):
        places = _candidates(tokens, content, length)
        places = places[content[places + 1] | np.isin(tokens.hashes[places + 1], keys_of(_LINKS.split()))]
        hashes = _hashes(tokens.hashes, places, length)
        numbers, firsts = kernels.number(hashes)
        once_each = kernels.number(hashes + owners[places].astype(np.uint64))[1]
        common = np.bincount(numbers[once_each], minlength=len(firsts)) >= MIN_DOCUMENTS
        counts, firsts = np.bincount(numbers)[common], firsts[common]
        good = _bound(tokens, content, places[firsts], length, counts)
        # Words of one theme also meet often, but in either order.
        backwards = _hashes(tokens.hashes[::-1].copy(), len(tokens.ids) - length - places[firsts], length)
        good &= 10 * _occurrences(backwards, hashes) <= counts
        good &= ~(known[places[firsts]] & known[places[firsts] + length - 1])
        found.append(hashes[firsts[good]])
    return np.concatenate(found)


def join(
    tokens: Tokens, content: np.ndarray, lists: Iterable[tuple[np.ndarray, np.ndarray]]
) -> tuple[np.ndarray, np.ndarray]:
    """For each token, the length and the hash of the term that starts there. The length is 0 for none.

    Each of the `lists` has the hashes of phrases, and the tokens that may end them. The earlier list wins.
    """
    free, lengths, keys = np.ones(len(content), bool), np.zeros(len(content), np.uint8), tokens.hashes.copy()
    for phrases, ends in lists:
        for length in (3, 2) if len(phrases) else ():
            places = _candidates(tokens, ends & free, length)
            hashes = _hashes(tokens.hashes, places, length)
            hits = np.flatnonzero(kernels.look_up(hashes, phrases) >= 0)
            hits = hits[kernels.claim(free, places[hits], length)]
            lengths[places[hits]], keys[places[hits]] = length, hashes[hits]
    return lengths + (content & free), keys


def _candidates(tokens: Tokens, content: np.ndarray, length: int) -> np.ndarray:
    """Where `length` tokens start and end with content, and have only spaces between them."""
    n = max(0, len(content) - length + 1)
    fits = content[:n] & content[length - 1 :]
    for offset in range(1, length):
        fits &= tokens.gaps[offset : offset + n] == kernels.SPACE
    return np.flatnonzero(fits)


def _hashes(hashes: np.ndarray, places: np.ndarray, length: int) -> np.ndarray:
    return kernels.hash_spans(hashes, places, np.full(len(places), length, np.int64))


def _occurrences(wanted: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    counts = np.bincount(kernels.look_up(hashes, wanted) + 1, minlength=len(wanted) + 1)
    return counts[kernels.look_up(wanted, wanted) + 1]


def _bound(
    tokens: Tokens, content: np.ndarray, places: np.ndarray, length: int, counts: np.ndarray
) -> np.ndarray:
    """Whether, wherever a phrase is cut, its parts have a high normalised pointwise mutual information."""
    total = len(tokens.ids)
    everywhere = {n: _hashes(tokens.hashes, np.arange(total - n + 1), n) for n in range(1, length)}
    good = np.ones(len(places), bool)
    for cut in range(1, length):
        left = _occurrences(everywhere[cut][places], everywhere[cut])
        right = _occurrences(everywhere[length - cut][places + cut], everywhere[length - cut])
        good &= np.log(counts * total / (left * right)) >= MIN_NPMI * np.log(total / counts)
        if length == 3:  # not a phrase with just any of its neighbours
            good &= ~content[places + 1] | (3 * counts >= (left if cut == 2 else right))
    frequencies = np.bincount(tokens.ids)
    rarer_end = np.minimum(frequencies[tokens.ids[places]], frequencies[tokens.ids[places + length - 1]])
    return good & ((counts >= SURE) | (counts >= 0.3 * rarer_end))
