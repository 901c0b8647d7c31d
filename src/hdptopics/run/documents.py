"""The rows as the user gets them back: their own columns, then their results with today's labels."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdptopics.readers.part import key, strings
from hdptopics.run.parts import Rows

if TYPE_CHECKING:
    from pandas import DataFrame

DIGITS = 4
RANKS = ("topic", "topic_2", "topic_3")
_OF_A_RANK = {"": pa.int64(), "_label": pa.string(), "_share": pa.float64()}
RESULTS = pa.schema(
    {rank + end: kind for rank in RANKS for end, kind in _OF_A_RANK.items()}
    | {"status": pa.string(), "update": pa.int64(), "row": pa.int64()}
    | {"subtopic": pa.int64(), "confidence": pa.float64(), "unsure": pa.bool_()}
)


def own_names(columns: Sequence[str], ours: Sequence[str] = tuple(RESULTS.names)) -> list[str]:
    """The user's column names, with `input_` before any that is also one of `ours`, whatever its case."""
    taken, names = {*map(key, columns), *ours}, []
    for name in columns:
        if key(name) in ours:
            while key(name) in taken:
                name = f"input_{name}"
            taken.add(key(name))
        names.append(name)
    return names


class Layout:
    """The columns of documents.csv. With `ids`, a column for the share of each of those topics follows."""

    def __init__(self, columns: Sequence[str], labels: Mapping[int, str], ids: Iterable[int] = ()) -> None:
        ours = pa.schema([*RESULTS, *share_fields(ids)])
        self.schema = pa.schema([*((name, pa.string()) for name in own_names(columns, ours.names)), *ours])
        self._columns = columns
        self._labels = strings([labels.get(topic, "") for topic in range(max(labels) + 1)])

    def table(self, rows: Rows, results: pa.Table, shares: Sequence[pa.Array] = ()) -> pa.Table:
        """Own columns are blank where the rows' input lacked them."""
        own, blank = {key(name): rows.table[name] for name in rows.columns}, pa.nulls(len(rows), pa.string())
        labels = {f"{rank}_label": self._labels.take(results[rank]) for rank in RANKS}
        ours = [labels[f.name] if f.name in labels else _as(results[f.name], f.type) for f in RESULTS]
        cells = [*(own.get(key(name), blank) for name in self._columns), *ours, *shares]
        return pa.Table.from_arrays(cells, schema=self.schema)


def _as(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """Results are stored narrow. A float that is widened gains false digits, which rounding takes off."""
    return pc.round(column.cast(kind), DIGITS) if kind == pa.float64() else column.cast(kind)


def share_fields(ids: Iterable[int]) -> list[pa.Field]:
    return [pa.field(f"share_{topic}", pa.float32()) for topic in ids]


def share_columns(shares: np.ndarray, topic: np.ndarray) -> list[pa.Array]:
    """Rows x topics as a column for each topic, which is null where the row has none."""
    return [pa.array(column, mask=topic < 0) for column in np.ascontiguousarray(shares.T, np.float32)]


def frame(schema: pa.Schema, tables: Iterable[pa.Table]) -> "DataFrame":
    """Ids stay whole numbers, though some are missing."""
    import pandas as pd

    table = pa.concat_tables([schema.empty_table(), *tables])
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
