"""Documents told apart, shuffled and sampled by a hash of their counts, so that row order cannot matter."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from hdptopics.core.jit import kernel
from hdptopics.inference.state import Floats, Ints


@kernel
def _mix(x: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> np.uint64(31)


@kernel
def _hash_rows(indptr: Ints, words: Ints, count_bits: Ints, seed: np.uint64, out: Ints) -> None:
    for d in range(len(out)):
        value = seed
        for u in range(np.uint64(indptr[d]), np.uint64(indptr[d + 1])):  # unsigned, so that it vectorises
            value += _mix(np.uint64(words[u]) << np.uint64(32) | np.uint64(count_bits[u]))
        out[d] = _mix(value)


def row_hashes(counts: csr_array, seed: int = 0) -> Ints:
    """64 bits for each row, which depend on its counts and the seed alone."""
    out = np.empty(counts.shape[0], np.uint64)
    _hash_rows(counts.indptr, counts.indices, counts.data.view(np.uint32), np.uint64(seed), out)
    return out


def cell_offsets(counts: csr_array) -> Floats:
    """A uniform number for each cell, which depends on its document and its word alone."""
    mixed = np.repeat(row_hashes(counts), np.diff(counts.indptr)) ^ counts.indices.astype(np.uint64)
    return (mixed * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) / 2**24


def thinned(counts: csr_array, max_tokens: float, keep_zeros: bool = False) -> csr_array:
    """Of each longer document, a sample of about so many whole tokens."""
    lengths = counts.sum(1)
    if lengths.max(initial=0) <= max_tokens:
        return counts
    kept, result = (
        np.repeat(max_tokens / np.maximum(lengths, max_tokens), np.diff(counts.indptr)),
        counts.copy(),
    )
    np.copyto(result.data, np.floor(counts.data * kept + cell_offsets(counts)), where=kept < 1)
    if not keep_zeros:
        result.eliminate_zeros()
    return result


def rows(counts: csr_array, first: int, last: int) -> csr_array:
    """A range of rows that shares its cells with `counts`. SciPy's slices copy them."""
    indptr = counts.indptr[first : last + 1]
    block = csr_array((len(indptr) - 1, counts.shape[1]), dtype=counts.dtype)
    block.data, block.indices = counts.data[indptr[0] : indptr[-1]], counts.indices[indptr[0] : indptr[-1]]
    block.indptr = indptr - indptr[0]
    return block


def rows_within(counts: csr_array, max_cells: float) -> int:
    """How many of the first rows fit in this many cells; at least one, if there is one."""
    limit = counts.indptr.dtype.type(min(max_cells, counts.nnz))
    return min(max(int(np.searchsorted(counts.indptr, limit, "right")) - 1, 1), counts.shape[0])


class Distinct(NamedTuple):
    """Distinct, non-empty documents in the order of their hashes."""

    docs: csr_array
    copies: Floats  #: how often each occurs
    hashes: Ints

    def joined(self, other: Distinct, max_cells: float = np.inf) -> Distinct:
        """The sample of both samples' documents together."""
        docs = vstack([self.docs, other.docs], format="csr")
        return lowest(docs, np.r_[self.copies, other.copies], np.r_[self.hashes, other.hashes], max_cells)


def distinct(counts: csr_array, seed: int = 0, max_cells: float = np.inf) -> Distinct:
    """The documents with the lowest hashes, up to the one that reaches `max_cells`."""
    return lowest(counts, np.ones(counts.shape[0]), row_hashes(counts, seed), max_cells)


def lowest(docs: csr_array, copies: Floats, hashes: Ints, max_cells: float) -> Distinct:
    """The documents with the lowest of these keys, which are equal only for equal documents."""
    cells = np.diff(docs.indptr)
    filled = np.flatnonzero(cells)
    hashes, first, inverse = np.unique(hashes[filled], return_index=True, return_inverse=True)
    chosen = filled[first]
    # Keeping the document that crosses the bound makes the sample the same however the rows were divided.
    kept = np.cumsum(cells[chosen]) - cells[chosen] < max_cells
    summed = np.bincount(inverse, copies[filled], len(hashes)).astype(np.float64)
    return Distinct(docs[chosen[kept]], summed[kept], hashes[kept])
