"""Users' counts, checked and cut into the blocks that kernels can trust."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from hdptopics.blocks.local import Blocks, stacked
from hdptopics.errors import InputError
from hdptopics.inference.distinct import rows, rows_within

BLOCK_CELLS = 1_000_000
MAX_COUNT, LEAST_COUNT = 1e9, 1e-6  #: beyond these, float32 sums lose their meaning
MAX_DOCUMENT_CELLS = 200_000


class CountBlocks:
    """A matrix or a series of blocks, checked and evened each time that it is read."""

    def __init__(self, counts: Any) -> None:
        self._matrix = canonical(counts) if is_matrix(counts) else None
        self._source = counts
        self._n_rows: int | None = None

    def __iter__(self) -> Iterator[csr_array]:
        n_rows = 0
        for block in evened(map(canonical, self._source) if self._matrix is None else [self._matrix]):
            n_rows += block.shape[0]
            yield block
        if self._n_rows not in (None, n_rows):
            raise InputError(
                f"The counts had {self._n_rows:,} rows, and {n_rows:,} when read again. "
                "They must not change, and a generator can be read only once: "
                "pass a list, or an object whose __iter__ starts afresh."
            )
        self._n_rows = n_rows


def dask_blocks(counts: Any) -> Blocks[csr_array]:
    """The same for a Dask array, whose workers check their own chunks."""
    from hdptopics.blocks.cluster import ClusterBlocks

    if getattr(counts, "ndim", None) != 2 or not hasattr(counts, "numblocks"):
        raise InputError("HDP takes a Dask array of counts. For a bag or series of texts, use TopicModel.")
    array = counts if counts.numblocks[1] == 1 else counts.rechunk({1: -1})
    parts = list(array.to_delayed().ravel())
    width = parts[0].shape[1].compute() if math.isnan(counts.shape[1]) else counts.shape[1]
    return ClusterBlocks(parts, partial(_chunk, width), heights=array.chunks[0])


def _chunk(width: int, chunk: Any) -> CountBlocks:
    _check_width(chunk, width)  # Dask takes a declared shape on trust
    return CountBlocks(chunk)


def _check_width(block: Any, width: int) -> None:
    if block.shape[1] != width:
        raise InputError(f"Blocks of counts must be equally wide, not {width} and {block.shape[1]} columns.")


def is_matrix(counts: Any) -> bool:
    """Whether this is meant as one matrix, and not as a series of blocks."""
    if isinstance(counts, list | tuple):
        return len(counts) > 0 and not issparse(counts[0])
    return (
        issparse(counts)
        or hasattr(counts, "__array__")
        or not isinstance(counts, Iterable)
        or isinstance(counts, str)
    )


def canonical(counts: Any) -> csr_array:
    """CSR with sorted, distinct int32 columns and positive float32 counts. The input is left as it is."""
    try:
        return _canonical(counts)
    except ValueError as error:  # scikit-learn's and SciPy's messages name the problem well
        raise InputError(str(error)) from None


def _canonical(counts: Any) -> csr_array:
    if not issparse(counts):
        from sklearn.utils import check_array

        counts = np.asarray(counts) if isinstance(counts, np.matrix) else counts  # what todense() gives
        counts = check_array(counts, "csr", ensure_min_samples=0, ensure_all_finite=False, input_name="X")
    if counts.ndim != 2 or counts.dtype.kind not in "biuf":
        raise InputError(f"Counts must be a matrix of real numbers, not {counts.ndim}-D of {counts.dtype}.")
    given = csr_array(counts, dtype=np.float32 if counts.dtype == np.float16 else None)
    if max(given.nnz, *given.shape) >= 2**31:
        raise InputError("This matrix has over 2 billion cells, rows or columns. Pass a list of row blocks.")
    low, high = given.data.min(initial=1), given.data.max(initial=1)
    if not np.isfinite(low) or not np.isfinite(high):
        raise InputError("The counts contain NaN or infinity. Every count must be a finite number.")
    if low < 0:
        raise InputError(f"Negative values in data: a count is {low}. Counts must be 0 or more.")
    if high > MAX_COUNT:
        raise InputError(f"A count is {high:g}, and the limit is {MAX_COUNT:g}.")
    arrays = zip((given.data, given.indices, given.indptr), (np.float32, np.int32, np.int32), strict=True)
    result = csr_array(tuple(np.require(array, kind, ["C", "W"]) for array, kind in arrays), given.shape)
    result.check_format()  # kernels do not check their indices
    if low < LEAST_COUNT or not result.has_canonical_format:
        result = result.copy()
        result.sum_duplicates()
        result.data[result.data < LEAST_COUNT] = 0
        result.eliminate_zeros()
    if (longest := np.diff(result.indptr).max(initial=0)) > MAX_DOCUMENT_CELLS:
        raise InputError(
            f"A document has {longest:,} different words, and the limit is {MAX_DOCUMENT_CELLS:,}. "
            "Cut long documents into passages."
        )
    return result


def evened(blocks: Iterable[csr_array]) -> Iterator[csr_array]:
    """The same rows in blocks of about BLOCK_CELLS: small ones waste time, and large ones memory."""
    pending: list[csr_array] = []
    room, width = BLOCK_CELLS, None
    for block in blocks:
        _check_width(block, width := width or block.shape[1])
        while block.nnz >= room:
            last = rows_within(block, room)
            yield stacked([*pending, rows(block, 0, last)])
            pending, room, block = [], BLOCK_CELLS, rows(block, last, block.shape[0])
        pending.append(block)
        room -= block.nnz
    if pending:
        yield stacked(pending)
