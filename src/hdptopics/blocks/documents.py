"""A block of rows, with all that a model needs to know of each."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

UNDECIDED = -1


@dataclass(frozen=True)
class Documents:
    """Every field has one row for each document, so a selection or a join keeps them together."""

    counts: csr_matrix  #: documents x words
    status: np.ndarray  #: "ok", or why the row can have no topic
    vectors: np.ndarray  #: documents x dimensions, in int8; no columns if the model has no encoder
    weights: np.ndarray  #: how many cases each stands for, as in a weighted survey
    decisions: np.ndarray  #: the id of the topic that the user gave it, or `UNDECIDED`
    keys: np.ndarray  #: a hash of its text; 0 for counts

    @classmethod
    def of(cls, counts: csr_matrix, status: np.ndarray) -> Self:
        """Rows of weight 1, with only their counts, on which nothing is decided."""
        n = len(status)
        return cls(
            counts,
            status,
            np.empty((n, 0), np.int8),
            np.ones(n),
            np.full(n, UNDECIDED),
            np.zeros(n, np.uint64),
        )

    @classmethod
    def joined(cls, blocks: list[Self]) -> Self:
        counts, *arrays = zip(*(block._columns() for block in blocks), strict=True)
        return cls(vstack(counts, format="csr"), *map(np.concatenate, arrays))

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    def _columns(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]
