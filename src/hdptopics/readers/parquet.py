"""Parquet files, one part for each row group. Structs become columns such as `user.name`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from hdptopics.readers import limits
from hdptopics.readers.part import BLOCK_CHARACTERS, Block, Part, cell, distinct_names, strings
from hdptopics.readers.source import Options, Source

_KIND = "a complete Parquet file"
Field = tuple[str, ...]  # the names that lead to a column through the structs around it


def _open(source: Source) -> Any:
    from pyarrow.parquet import ParquetFile

    with source.open() as stream:
        packed = not hasattr(stream, "raw")
    return ParquetFile(source.whole() if packed else source.path, buffer_size=1 << 20, pre_buffer=False)


def _leaves(fields: Any, path: Field = ()) -> Iterator[Field]:
    for field in fields:
        if pa.types.is_struct(field.type):
            yield from _leaves(field.type, (*path, field.name))
        else:
            yield (*path, field.name)


def _texts(source: Source, batch: pa.RecordBatch, field: Field) -> pa.Array:
    array = batch[field[0]]
    for name in field[1:]:
        array = array.flatten()[array.type.get_field_index(name)]
    if array.type in (pa.string(), pa.large_string()) and not array.null_count:
        array = array.cast(pa.string())
        array.validate(full=True)
    else:
        array = strings([cell(value) for value in array.to_pylist()])
    if array.nbytes > limits.CELL and any(len(text.as_py()) > limits.CELL for text in array):
        raise source.too_large(f"a cell of over {limits.CELL:,} characters")
    return array


def _read(source: Source, group: int, fields: list[Field], wanted: Sequence[int]) -> Iterator[Block]:
    with source.parsed_as(_KIND), _open(source) as file:
        stored = file.metadata.row_group(group)
        # Repeated values are stored once, so the stored size alone can promise too many rows.
        rows = min(max(BLOCK_CHARACTERS * stored.num_rows // (stored.total_byte_size + 1), 1), 4096)
        columns = list(dict.fromkeys(fields[i][0] for i in wanted))
        for batch in file.iter_batches(rows, [group], columns, use_threads=False):
            yield len(batch), [_texts(source, batch, fields[i]) for i in wanted]


def open_parquet(source: Source, options: Options, notes: list[str]) -> list[Part]:
    with source.parsed_as(_KIND), _open(source) as file:
        fields, groups = list(_leaves(file.schema_arrow)), file.num_row_groups
    names = distinct_names(map(".".join, fields))
    parts = [Part(names, partial(_read, source, group, fields)) for group in range(groups)]
    return parts or [Part(names, _no_rows)]


def _no_rows(wanted: Sequence[int]) -> Iterator[Block]:
    return iter(())
