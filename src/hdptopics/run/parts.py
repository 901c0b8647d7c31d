"""Input rows, copied once into parts of bounded size: the unit that is stored, placed and written."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdptopics.run.results import Roles

if TYPE_CHECKING:
    from scipy import sparse

    from hdptopics.blocks.documents import Documents
    from hdptopics.models.topic_model import TopicModel

MOST_ROWS = 4096  # a page of rows reads one part for each, and a part's shares are one dense array
OURS = "hdptopics:"
DATE, WEIGHT = f"{OURS}date", f"{OURS}weight"  # parsed, beside the row's own columns
WORDS, COUNTS = f"{OURS}words", f"{OURS}counts"  # a row of a count file, as two lists


def packed(table: pa.Table, meta: Any) -> memoryview:
    """An Arrow stream, which is read again without copying."""
    sink, table = pa.BufferOutputStream(), table.replace_schema_metadata({"meta": json.dumps(meta)})
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table.combine_chunks())
    return memoryview(sink.getvalue())


def unpacked(data: bytes) -> tuple[pa.Table, Any]:
    table = pa.ipc.open_stream(data).read_all()
    return table.replace_schema_metadata(), json.loads(table.schema.metadata[b"meta"])


@dataclass(frozen=True)
class Rows:
    """Some rows of one input, with what their columns are for."""

    table: pa.Table
    roles: Roles

    @classmethod
    def of_counts(cls, block: "sparse.csr_array", words: list[str]) -> Self:
        offsets = pa.array(block.indptr, pa.int64())
        values = {WORDS: pa.array(words, pa.string()).take(block.indices), COUNTS: pa.array(block.data)}
        lists = {name: pa.LargeListArray.from_arrays(offsets, array) for name, array in values.items()}
        return cls(pa.table(lists), Roles())

    @classmethod
    def read(cls, data: bytes | Path) -> Self:
        table, roles = unpacked(data.read_bytes() if isinstance(data, Path) else data)
        return cls(table, Roles.restore(roles))

    def pack(self) -> memoryview:
        return packed(self.table, asdict(self.roles))

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, rows: np.ndarray) -> Self:
        """The rows at these places. They are slices, since `take` would have to import pandas."""
        if len(rows) == len(self):
            return self
        slices = [self.table.slice(row, 1) for row in rows.tolist()]
        return type(self)(pa.concat_tables([self.table.slice(0, 0), *slices]).combine_chunks(), self.roles)

    def cut(self) -> Iterator[Self]:
        for start in range(0, len(self), MOST_ROWS):
            yield type(self)(self.table.slice(start, MOST_ROWS), self.roles)

    @property
    def columns(self) -> list[str]:
        """The user's own."""
        return [name for name in self.table.column_names if name not in (DATE, WEIGHT, WORDS, COUNTS)]

    def column(self, name: str | None) -> pa.Array:
        """A column of text, which is null throughout if there is no such."""
        return self.table[name].combine_chunks() if name else pa.nulls(len(self), pa.string())

    def text(self) -> pa.Array:
        from hdptopics.readers import joined

        columns = [self.column(name) for name in self.roles.text]
        return columns[0] if len(columns) == 1 else joined(columns)

    def texts(self) -> list[str]:
        return self.text().to_pylist() if self.roles.text else [""] * len(self)

    def names(self, numbers: Iterable[int]) -> list[str]:
        """Each row's id, or else its number."""
        ids = self.column(self.roles.id).to_pylist()
        return [name or str(number) for name, number in zip(ids, numbers, strict=True)]

    def dates(self) -> np.ndarray:
        return np.array(self.table[DATE]) if self.roles.date else np.full(len(self), "NaT", "datetime64[D]")

    def weights(self) -> np.ndarray:
        return np.array(self.table[WEIGHT]) if self.roles.weight else np.ones(len(self))

    def matrix(self, words: list[str] | None = None) -> tuple["sparse.csr_matrix", list[str]]:
        """The rows of a count file, with a column for each of `words`: by default, those that occur."""
        from scipy import sparse

        entries, counts = self.column(WORDS), self.column(COUNTS).flatten()
        known = entries.flatten().unique() if words is None else pa.array(words, pa.string())
        offsets = np.array(entries.offsets)
        layout = np.array(counts), np.array(pc.index_in(entries.flatten(), known)), offsets - offsets[0]
        return sparse.csr_matrix(layout, (len(self), len(known))), known.to_pylist()

    def documents(self, model: "TopicModel", vectors: np.ndarray | None = None) -> "Documents":
        """The rows in today's vocabulary. They are encoded only if their `vectors` are not given."""
        if not self.roles.text:
            return model.aligned_documents(*self.matrix())
        return replace(model.documents(self.texts(), vectors), weights=self.weights())


def recut(blocks: Iterable["Documents"], sizes: Iterable[int]) -> Iterator["Documents"]:
    """The same rows, in blocks of these sizes."""
    source, held, length = iter(blocks), [], 0
    for size in sizes:
        while length < size:
            held.append(next(source))
            length += len(held[-1])
        rows = held[0].joined(held)
        yield rows[:size]
        held, length = [rows[size:]], length - size
