"""A document as a point: its encoder's vector, its words, and the words of its `HDP` topics, together."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from hdptopics.blocks.documents import Documents
from hdptopics.encoders.encoder import unit

LEAST_WIDTH = 512
HASHES = 4  #: coordinates that each word is spread over
WORDS = ((10, 50), (0.25, 0.8))  #: distinct words in the median text, and their weight beside a vector
TOPICS = 0.2  #: the same for the `HDP`'s topics; with no encoder, twice this beside the words
DECISIVE = 1.5  #: more weight for those, where they leave no doubt
SHRINKAGE = 5  #: imagined documents at the origin, so that the mean of a few does not cancel them
GRID = 2048


def exact(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1 at most, rounded so that float32 holds their products' sums exactly, in any order."""
    return np.rint(rows * np.float32(GRID), dtype=np.float32) / np.float32(GRID)


def direction(rows: np.ndarray) -> np.ndarray:
    return exact(unit(rows))


class Space(NamedTuple):
    """What documents have in common is taken away, so that what sets them apart decides."""

    centre: np.ndarray  #: the mean of the encoder's vectors
    words: csr_array  #: words x width: a random direction for each, as long as the word is rare
    word_centre: np.ndarray
    word_scale: np.ndarray  #: one number: their weight
    topics: np.ndarray  #: the `HDP`'s topics x width: the mean direction of each one's words
    topic_centre: np.ndarray
    topic_scale: np.ndarray  #: one number, which gives them their weight

    def points(self, documents: Documents, shares: np.ndarray) -> np.ndarray:
        """`shares` are those of the `HDP`'s topics. A point depends on its own document alone."""
        worded = (np.diff(documents.counts.indptr) > 0)[:, None]
        words = unit(_word_vectors(documents, self.words) - self.word_centre * worded)
        topics = (exact(np.sqrt(shares)) @ self.topics - self.topic_centre) * (self.topic_scale * worded)
        if not len(self.centre):
            return direction(words + 2 * topics)
        points = self.word_scale * words + topics
        points[:, : len(self.centre)] += unit(
            unit(documents.vectors) - self.centre * documents.vectors.any(axis=1, keepdims=True)
        )
        return direction(points)


def fit(documents: Documents, shares: np.ndarray, word_keys: np.ndarray, trust: float) -> Space:
    """The space in which these documents spread around the origin. `trust` in the `HDP` is from 0 to 1."""
    n_docs, width = len(documents), max(documents.vectors.shape[1], LEAST_WIDTH)
    holders = np.bincount(documents.counts.indices, minlength=len(word_keys))
    words = _directions(word_keys, np.log((n_docs + 1) / (holders + 0.5)), width)
    vectors = _word_vectors(documents, words)
    word_centre, roots = _centre(vectors), exact(np.sqrt(shares))
    # Backwards, so that a document's words and its topics' words do not add up to one direction.
    topics = direction(shares.T.astype(np.float32) @ (vectors - word_centre))[:, ::-1].copy()
    around = roots - roots.mean(axis=0)
    spread = np.sqrt(max(np.sum((around.T @ around) * (topics @ topics.T)) / n_docs, 0))
    weight = np.interp(np.median(np.diff(documents.counts.indptr)), *WORDS)
    share = TOPICS + trust * DECISIVE
    word_scale, topic_scale = np.array(
        [[weight], [share / spread if len(topics) > 1 and spread else 0]], np.float32
    )
    centre = _centre(unit(documents.vectors))
    return Space(centre, words, word_centre, word_scale, topics, roots.mean(axis=0) @ topics, topic_scale)


def _centre(rows: np.ndarray) -> np.ndarray:
    return (rows.sum(axis=0, dtype=np.float64) / (len(rows) + SHRINKAGE)).astype(np.float32)


def _directions(keys: np.ndarray, lengths: np.ndarray, width: int) -> csr_array:
    """Sixteen bits of a word's hash give each coordinate and its sign."""
    bits = (keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).astype("<u8").view("<u2").astype(np.int32)
    values = np.where(bits & 1, 1, -1) * np.repeat(lengths, HASHES)
    starts = np.arange(len(keys) + 1) * HASHES
    return csr_array((values.astype(np.float32), (bits >> 1) % width, starts), (len(keys), width))


def _word_vectors(documents: Documents, words: csr_array) -> np.ndarray:
    counts = documents.counts
    weights = np.log2(1 + counts.data.astype(np.float32))
    return unit((csr_array((weights, counts.indices, counts.indptr), counts.shape) @ words).toarray())
