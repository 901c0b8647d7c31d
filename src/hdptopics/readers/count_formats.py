"""LDA-C, UCI, Matrix Market and SciPy files, as blocks of rows of a documents x words matrix."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hdptopics.errors import InputError
from hdptopics.readers import limits
from hdptopics.readers.source import Source

BLOCK_ROWS, BLOCK_CHARACTERS = 8192, 1 << 21

_LDAC_LINE = re.compile(
    r"\s*+(\d{1,9})((?:\s++\d{1,9}:\d{1,15}+(?:\.\d*+)?+(?:e[-+]?\d\d?)?+)*+)\s*+", re.ASCII
)
_BANNER = re.compile(
    r"%%matrixmarket\s+matrix\s+coordinate\s+(real|integer|unsigned-integer|pattern)\s+general\s*"
)


class Matrix(NamedTuple):
    """A file that has been checked from end to end."""

    shape: tuple[int, int]
    blocks: Callable[[], Iterator[sparse.csr_matrix]]
    transposed: Callable[[], Iterator[sparse.csr_matrix]] | None  # None where a row is surely a document


def _chunks(lines: Iterator[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    chunk, size = [], 0
    for line in lines:
        if not line[1].isspace():
            chunk.append(line)
            size += len(line[1]) + 16
            if size > BLOCK_CHARACTERS:
                yield chunk
                chunk, size = [], 0
    if chunk:
        yield chunk


def _bad_line(source: Source, line: tuple[int, str], expected: str) -> InputError:
    return InputError(f"Line {line[0]} of {source.name} ({line[1].strip()[:40]!r}) should be {expected}.")


def _check_shape(source: Source, rows: int, columns: int, counts: int) -> None:
    if min(rows, columns) > limits.WORDS or max(rows, columns) > counts + limits.EMPTY_DOCUMENTS:
        raise InputError(
            f"{source.name} claims {rows:,} documents and {columns:,} words for {counts:,} counts. "
            f"Limits: {limits.WORDS:,} words, {limits.EMPTY_DOCUMENTS:,} more documents than counts."
        )


def _csr(
    rows: np.ndarray, columns: np.ndarray, counts: np.ndarray, shape: tuple[int, int]
) -> sparse.csr_matrix:
    return sparse.csr_matrix((counts, (rows.astype(np.int64), columns.astype(np.int64))), shape)


def _ldac_blocks(source: Source) -> Iterator[sparse.csr_matrix]:
    """Each block is only as wide as its own words need."""
    for chunk in _chunks(enumerate(source.lines(), 1)):
        lengths, pairs = [], []
        for line in chunk:
            found = _LDAC_LINE.fullmatch(line[1])
            if not found or int(found[1]) != found[2].count(":"):
                raise _bad_line(source, line, "a number of words and that many pairs, like '2 0:1 7:3'")
            lengths.append(int(found[1]))
            pairs.append(found[2])
        words, counts = np.fromstring("".join(pairs).replace(":", " "), sep=" ").reshape(-1, 2).T
        yield _csr(
            np.repeat(np.arange(len(chunk)), lengths),
            words,
            counts,
            (len(chunk), int(words.max(initial=0)) + 1),
        )


def open_ldac(source: Source) -> Matrix:
    shapes = [block.shape for block in _ldac_blocks(source)]
    shape = sum(rows for rows, _ in shapes), max((width for _, width in shapes), default=0)
    return Matrix(shape, partial(_ldac_blocks, source), None)


class _Triples(NamedTuple):
    """The lines "document word count", numbered from 1, under a header of `skip` lines."""

    source: Source
    skip: int
    shape: tuple[int, int]
    entries: int
    fields: int = 3  # 2 where every count is 1

    def _parse(self, chunk: list[tuple[int, str]]) -> np.ndarray:
        try:
            table = np.loadtxt([text for _, text in chunk], ndmin=2, comments=None)
            places = table[:, :2]
            if table.shape[1] == self.fields and np.isfinite(table).all() and (table >= 0).all():  # noqa: SIM102
                if ((places >= 1) & (places <= self.shape) & (places % 1 == 0)).all():
                    return np.column_stack(
                        [places - 1, table[:, 2] if self.fields == 3 else np.ones(len(table))]
                    )
        except ValueError:
            pass
        if len(chunk) > 1:  # halve it until the line at fault is alone
            self._parse(chunk[: len(chunk) // 2])
            self._parse(chunk[len(chunk) // 2 :])
        expected = "a row from 1 to {:,}, a column from 1 to {:,} and a count that is not negative"
        raise _bad_line(self.source, chunk[0], expected.format(*self.shape))

    def tables(self) -> Iterator[np.ndarray]:
        return map(self._parse, _chunks(islice(enumerate(self.source.lines(), 1), self.skip, None)))

    def blocks(self, axis: int, in_order: bool) -> Iterator[sparse.csr_matrix]:
        """Blocks of the documents along `axis`. The last document of a chunk may go on in the next."""
        tables = self.tables()
        if not in_order:
            if self.entries > limits.UNSORTED_COUNTS:
                raise self.source.too_large(
                    f"over {limits.UNSORTED_COUNTS:,} counts not in order of document"
                )
            whole = np.concatenate(list(tables))
            tables = iter([whole[np.argsort(whole[:, axis], kind="stable")]])
        held, start = np.empty((0, 3)), 0
        while start < self.shape[axis]:
            stop = min(start + BLOCK_ROWS, self.shape[axis])
            if not len(held) or held[-1, axis] <= start:
                if (table := next(tables, None)) is not None:
                    held = np.concatenate([held, table])
                    continue
            else:
                stop = min(stop, int(held[-1, axis]))
            block, held = np.split(held, [np.searchsorted(held[:, axis], stop)])
            yield _csr(
                block[:, axis] - start, block[:, 1 - axis], block[:, 2], (stop - start, self.shape[1 - axis])
            )
            start = stop

    def checked(self) -> Matrix:
        _check_shape(self.source, *self.shape, self.entries)
        entries, last, in_order = 0, np.zeros((1, 2)), np.ones(2, bool)
        for table in self.tables():
            in_order &= (np.diff(table[:, :2], axis=0, prepend=last) >= 0).all(axis=0)
            entries, last = entries + len(table), table[-1:, :2]
        if entries != self.entries:
            raise InputError(
                f"{self.source.name} promises {self.entries:,} counts but has {entries:,}. Is it whole?"
            )
        return Matrix(
            self.shape, partial(self.blocks, 0, bool(in_order[0])), partial(self.blocks, 1, bool(in_order[1]))
        )


def _sizes(source: Source, line: tuple[int, str]) -> tuple[tuple[int, int], int]:
    if not (found := re.fullmatch(r"\s*(\d{1,30})\s+(\d{1,30})\s+(\d{1,30})\s*", line[1])):
        raise _bad_line(source, line, "the numbers of documents, words and counts")
    return (int(found[1]), int(found[2])), int(found[3])


def open_uci(source: Source) -> Matrix:
    header = " ".join(line.strip() for line in islice(source.lines(), 3))
    return _Triples(source, 3, *_sizes(source, (1, header))).checked()._replace(transposed=None)


def open_mtx(source: Source) -> Matrix:
    lines = enumerate(source.lines(), 1)
    first = next(lines, (1, ""))
    if not (banner := _BANNER.fullmatch(first[1].lower())):
        raise _bad_line(
            source, first, "'%%MatrixMarket matrix coordinate integer general', as for a sparse matrix"
        )
    line = next((line for line in lines if line[1].strip()[:1] not in ("", "%")), (2, ""))
    return _Triples(source, line[0], *_sizes(source, line), 2 if banner[1] == "pattern" else 3).checked()


def _load_npz(source: Source) -> sparse.csr_matrix:
    with source.parsed_as("a matrix from scipy.sparse.save_npz"):
        matrix = sparse.load_npz(source.whole())
        rows, columns = matrix.shape
        _check_shape(source, rows, columns, matrix.data.size)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
        matrix = sparse.csr_matrix(matrix)
    if matrix.dtype.kind not in "biuf" or not np.isfinite(matrix.data).all() or (matrix.data < 0).any():
        raise InputError(
            f"{source.name} holds values that are negative or not finite, so they are not counts."
        )
    return matrix


def _npz_blocks(source: Source, transpose: bool) -> Iterator[sparse.csr_matrix]:
    matrix = _load_npz(source).T.tocsr() if transpose else _load_npz(source)
    for start in range(0, matrix.shape[0], BLOCK_ROWS):
        yield matrix[start : start + BLOCK_ROWS].astype(np.float64)


def open_npz(source: Source) -> Matrix:
    return Matrix(
        _load_npz(source).shape, partial(_npz_blocks, source, False), partial(_npz_blocks, source, True)
    )


READERS = {"ldac": open_ldac, "uci": open_uci, "mtx": open_mtx, "npz": open_npz}
