"""Users' counts, checked and cut into the blocks that kernels can trust."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse, vstack
from sklearn.utils import check_array

from hdptopics.errors import InputError
from hdptopics.inference.distinct import rows, rows_within

BLOCK_CELLS = 1_000_000
MAX_COUNT, LEAST_COUNT = 1e9, 1e-6  #: beyond these, float32 sums lose their meaning
MAX_DOCUMENT_CELLS = 200_000


def is_dask(counts: Any) -> bool:
    return hasattr(counts, "__dask_graph__")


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
        if block.shape[1] != (width := width or block.shape[1]):
            raise InputError(
                f"Blocks of counts must be equally wide, not {width} and {block.shape[1]} columns."
            )
        while block.nnz >= room:
            last = rows_within(block, room)
            yield _stacked([*pending, rows(block, 0, last)])
            pending, room, block = [], BLOCK_CELLS, rows(block, last, block.shape[0])
        pending.append(block)
        room -= block.nnz
    if pending:
        yield _stacked(pending)


def _stacked(blocks: list[csr_array]) -> csr_array:
    return blocks[0] if len(blocks) == 1 else vstack(blocks, format="csr")
