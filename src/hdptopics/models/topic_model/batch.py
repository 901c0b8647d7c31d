"""What one call learns from, and what is kept of it for the findings that follow."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from hdptopics.blocks import Blocks
from hdptopics.blocks.documents import Documents
from hdptopics.encoders import packed
from hdptopics.models.topic_model.reading import Callback, Known, Reader, keys_of
from hdptopics.text.preparation import Learned
from hdptopics.text.tokens import Document


class Batch(NamedTuple):
    """What one call learns from."""

    learned: Learned
    texts: Blocks[list[Document]] | None = None  #: counts have none
    vectors: Known | None = None  #: the user's own
    callback: Callback | None = None

    def rows(self) -> Iterator[Documents]:
        """With their counts alone."""
        return (Documents.of(*counted) for counted in self.learned.rows())


class LastBatch:
    """What was last learned from. It is in no file and no pickle."""

    def __init__(self, batch: Batch, reader: Reader, weights: np.ndarray | None) -> None:
        self.batch, self._weights = batch, weights
        self._reader = reader.given(batch.vectors)

    def __iter__(self) -> Iterator[tuple[Documents, list[Document] | None]]:
        done = 0
        for documents, texts in zip(self._documents, self.batch.texts or repeat(None), strict=False):
            rows = slice(done, done := done + len(documents))
            yield (
                documents if self._weights is None else replace(documents, weights=self._weights[rows]),
                texts,
            )

    @cached_property
    def _documents(self) -> Iterable[Documents]:
        """Rows outside the sample are encoded only when they are first asked for."""
        learned, texts = self.batch.learned, self.batch.texts
        if texts is None:
            return Blocks(self.batch.rows())
        return Blocks(map(self._reader.documents, texts, learned.rows(), strict=True))


def ready(texts: Blocks[list[Document]], vectors: Any) -> Known | None:
    """The user's own vectors, one for each text."""
    if vectors is None:
        return None
    keys = np.concatenate(list(texts.each(keys_of)))
    return Known(keys, packed(vectors, len(keys)))
