"""Input rows, copied once into parts of bounded size: the unit in which they are scored and written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from hdptopics.errors import InputError

if TYPE_CHECKING:
    from hdptopics.models.topic_model import TopicModel
    from hdptopics.text.preparation import Counted

MOST_ROWS = 16_384  # a part's shares are held as one dense array
DATE = "hdptopics:date"  # the parsed date, beside the row's own columns
WORDS, COUNTS = "hdptopics:words", "hdptopics:counts"  # a row of a count file, as two lists


def damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged. Restore the folder from a copy, or fit again.")


@dataclass(frozen=True)
class Roles:
    """What each of the user's columns is for. Count files have no `text`."""

    text: str | None = None
    id: str | None = None
    date: str | None = None
    group: str | None = None
    date_order: str | None = None


class Part(NamedTuple):
    """`first` rows come before it in the run, and it arrived with `update`."""

    name: str
    rows: int
    first: int
    update: int
    roles: Roles

    def file(self, folder: Path) -> Path:
        return folder / f"{self.name}.parquet"

    def read(self, folder: Path, columns: list[str] | None = None) -> pa.Table:
        try:
            with pq.ParquetFile(self.file(folder)) as file:
                return file.read(columns)
        except pa.ArrowInvalid as error:
            raise damaged(self.file(folder)) from error

    def texts(self, folder: Path) -> list[str]:
        assert self.roles.text is not None
        return self.read(folder, [self.roles.text])[self.roles.text].to_pylist()

    def counted(self, folder: Path, model: "TopicModel") -> "Counted":
        """The rows' counts in today's vocabulary."""
        if self.roles.text is not None:
            return model.counts(self.texts(folder))
        return model.align_counts(*self.matrix(folder))

    def matrix(self, folder: Path, words: list[str] | None = None) -> tuple[sparse.csr_matrix, list[str]]:
        """The rows of a count file, with a column for each of `words`: by default, those that occur."""
        table = self.read(folder)
        entries, counts = table[WORDS].combine_chunks(), table[COUNTS].combine_chunks().flatten()
        known = entries.flatten().unique() if words is None else pa.array(words, pa.string())
        layout = counts, pc.index_in(entries.flatten(), known), entries.offsets
        return sparse.csr_matrix(tuple(map(np.array, layout)), (self.rows, len(known))), known.to_pylist()


def text_rows(block: pa.RecordBatch, dates: np.ndarray | None) -> pa.Table:
    table = pa.table(block)
    return table if dates is None else table.append_column(DATE, pa.array(dates, pa.date32()))


def count_rows(block: sparse.csr_array, words: list[str]) -> pa.Table:
    offsets = pa.array(block.indptr, pa.int64())
    values = {WORDS: pa.array(words, pa.string()).take(block.indices), COUNTS: pa.array(block.data)}
    return pa.table({name: pa.LargeListArray.from_arrays(offsets, array) for name, array in values.items()})


def write(tables: Iterable[pa.Table], folder: Path, prefix: str) -> list[tuple[str, int]]:
    """Store `tables`, and give the name and length of each part. Names sort in the order of the rows."""
    written: list[tuple[str, int]] = []
    for table in tables:
        for start in range(0, len(table), MOST_ROWS):
            name, rows = f"{prefix}-{len(written):05d}", table.slice(start, MOST_ROWS)
            pq.write_table(rows, folder / f"{name}.parquet", write_statistics=False)
            written.append((name, len(rows)))
    return written


def recut(blocks: Iterable["Counted"], parts: Iterable[Part]) -> Iterator["Counted"]:
    """The same rows, cut where the parts end."""
    source, held, length = iter(blocks), [], 0
    for part in parts:
        while length < part.rows:
            held.append(next(source))
            length += len(held[-1].status)
        matrix = sparse.vstack([block.matrix for block in held], format="csr")
        status = np.concatenate([block.status for block in held])
        yield held[0]._replace(matrix=matrix[: part.rows], status=status[: part.rows])
        held = [held[0]._replace(matrix=matrix[part.rows :], status=status[part.rows :])]
        length -= part.rows
