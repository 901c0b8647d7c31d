"""Coherence: do a topic's top words occur in the same documents?"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from zlib import crc32

import numpy as np

if TYPE_CHECKING:  # SciPy loads when it is needed, since a rename has no time for it
    from scipy.sparse import csc_array, csr_array

MOST_ENTRIES = 2_000_000  # (document, word) pairs in a sample: about 25,000 abstracts
CODES = 2**23  # few words share a code, and those are nearly always rare ones


def coherence(counts: "csr_array", columns: Sequence[Sequence[int] | np.ndarray]) -> np.ndarray:
    """The mean NPMI, log(p(a, b) / p(a) p(b)) / -log p(a, b), over the pairs in each list of columns.

    p is the fraction of non-empty documents. A pair that never occurs together scores -1.
    """
    wanted = np.unique(np.concatenate(columns))
    present = (counts[:, wanted] > 0).astype(np.float64).tocsc()
    documents = int(np.count_nonzero(np.diff(counts.indptr))) or 1
    return np.array([_npmi(present[:, np.searchsorted(wanted, top)], documents) for top in columns])


def _npmi(present: "csc_array", documents: int) -> float:
    if present.shape[1] < 2:
        return 0.0
    together = (present.T @ present).toarray() / documents
    one, other = np.triu_indices(len(together), 1)
    joint = together[one, other]
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(joint / (together[one, one] * together[other, other])) / -np.log(joint)
    return float(np.select([joint == 0, joint == 1], [-1.0, 1.0], scores).mean())


def codes(words: Iterable[str]) -> np.ndarray:
    """A number for each word that, unlike its column, stays the same as the vocabulary changes."""
    return np.array([crc32(str(word).encode(errors="replace")) % CODES for word in words], np.int32)


@dataclass(frozen=True)
class WordSample:
    """Which words occur in a bounded random sample of the distinct documents.

    A document's key is a hash of its words and the lowest keys are kept, so samples add in any order.
    Top words change as a model learns; a sample can answer for any of them, which counts of pairs could not.
    """

    keys: np.ndarray
    indices: np.ndarray
    indptr: np.ndarray

    @classmethod
    def of(cls, counts: "csr_array", words: Sequence[str] | np.ndarray) -> "WordSample":
        counts = counts[np.flatnonzero(np.diff(counts.indptr))]
        used = np.flatnonzero(np.bincount(counts.indices))
        code = np.zeros(counts.shape[1], np.int32)
        code[used] = codes(words[column] for column in used.tolist())
        mixed = code.astype(np.uint64) ** 3 * np.uint64(0x9E3779B97F4A7C15)
        keys = np.add.reduceat(mixed[counts.indices], counts.indptr[:-1])
        return cls.empty() + cls(keys, code[counts.indices], counts.indptr)

    @classmethod
    def empty(cls) -> "WordSample":
        return cls(np.empty(0, np.uint64), np.empty(0, np.int32), np.zeros(1, np.int32))

    def __add__(self, other: "WordSample") -> "WordSample":
        from scipy.sparse import vstack

        keys, rows = np.unique(np.concatenate([self.keys, other.keys]), return_index=True)
        both = vstack([self._matrix(), other._matrix()], format="csr")
        fits = np.cumsum(np.diff(both.indptr)[rows]) <= MOST_ENTRIES
        kept = both[rows[fits]]
        return WordSample(keys[fits], kept.indices.astype(np.int32, copy=False), kept.indptr)

    def coherence(self, words: Mapping[int, Sequence[str]]) -> dict[int, float]:
        """The NPMI of each topic's words."""
        if not len(self.keys):
            return {}
        scores = coherence(self._matrix(), [codes(top) for top in words.values()])
        return dict(zip(words, scores.tolist(), strict=True))

    def export(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        return dict(vars(self)), {}

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]) -> "WordSample":
        return cls(**arrays)

    def _matrix(self) -> "csr_array":
        """Documents x codes."""
        from scipy.sparse import csr_array

        entries = (np.ones(len(self.indices), bool), self.indices, self.indptr)
        return csr_array(entries, shape=(len(self.keys), CODES))
