"""What a `TopicModel` says of texts, without learning from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.blocks import Blocks
from hdptopics.blocks.documents import Documents
from hdptopics.encoders import packed
from hdptopics.errors import InputError
from hdptopics.findings.findings import frame
from hdptopics.findings.words import relevance
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.models.topic_model.learning import Batch
from hdptopics.models.topic_model.reading import Known, Reader, keys_of
from hdptopics.text.tokens import Document
from hdptopics.tree import Coding

if TYPE_CHECKING:
    from pandas import DataFrame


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
            return Blocks(Documents.of(*counted) for counted in learned.rows())
        return Blocks(map(self._reader.documents, texts, learned.rows()))


def ready(texts: Blocks[list[Document]], vectors: Any) -> Known | None:
    """The user's own vectors, one for each text."""
    if vectors is None:
        return None
    keys = np.concatenate(list(texts.each(keys_of)))
    return Known(keys, packed(vectors, len(keys)))


def shares(state: Fitted, reader: Reader, texts: Blocks[list[Document]]) -> Any:
    return texts.rows(partial(_shares, *_for_workers(state, reader, texts)), len(state.tree.ids))


def table(state: Fitted, reader: Reader, texts: Blocks[list[Document]]) -> "DataFrame":
    import pandas as pd

    columns = list(texts.each(partial(_columns, *_for_workers(state, reader, texts))))
    coded = pd.DataFrame({name: np.concatenate([block[name] for block in columns]) for name in columns[0]})
    coded.insert(1, "label", coded["topic"].map(state.topics.labels))
    return coded


def subtopics(state: Fitted) -> "DataFrame":
    counts, leaves, words = state.word_counts, state.tree.leaves, state.text.vocabulary.words
    everywhere, rows = counts.sum(axis=0), []
    for at, (subtopic, topic) in enumerate(zip(leaves.ids.tolist(), state.tree.homes.tolist(), strict=True)):
        own = counts[[at]]
        best = own.indices[np.argsort(-relevance(own.data + 1e-9, everywhere[own.indices] + 1e-9))[:10]]
        share = float(leaves.sizes[at] / leaves.sizes.sum())
        rows.append(
            {"id": subtopic, "topic": topic, "share": share, "words": ", ".join(words[w] for w in best)}
        )
    return frame(rows)


def nearness(reader: Reader, query: str, vectors: np.ndarray) -> np.ndarray:
    if not reader.encoder.dimensions:
        raise InputError("This model has no encoder, so it can be searched by words only.")
    wanted = reader.encoded([query], keys_of([query]), np.ones(1, bool))[0].astype(np.float32)
    blocks = (vectors[first : first + 1024].astype(np.float32) for first in range(0, len(vectors), 1024))
    cosines = [block @ wanted / np.sqrt(np.einsum("rd,rd->r", block, block) + 1) for block in blocks]
    return np.concatenate([wanted[:0], *cosines]) / np.sqrt(wanted @ wanted + 1)


def _for_workers(state: Fitted, reader: Reader, texts: Blocks[Any]) -> tuple[Fitted, Reader]:
    return state, replace(reader, threads=1) if texts.remote else reader


def _coded(state: Fitted, reader: Reader, texts: list[Document]) -> tuple[Coding, Documents]:
    documents = reader.documents(texts)
    return state.tree.code(state.place(documents, reader.threads), documents.decisions), documents


def _shares(state: Fitted, reader: Reader, texts: list[Document]) -> np.ndarray:
    """A row with no topic gets the corpus's shares."""
    coded, _ = _coded(state, reader, texts)
    found = np.where(coded.topic[:, None] < 0, state.tree.sizes, coded.shares).astype(np.float64)
    return found / found.sum(axis=1, keepdims=True)


def _columns(state: Fitted, reader: Reader, texts: list[Document]) -> dict[str, np.ndarray]:
    coded, documents = _coded(state, reader, texts)
    return {name: getattr(coded, name) for name in ("topic", "subtopic", "confidence", "unsure")} | {
        "status": documents.status
    }
