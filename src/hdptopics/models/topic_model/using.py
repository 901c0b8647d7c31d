"""The part of `TopicModel` that says what it makes of texts, without learning from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hdptopics.blocks import Blocks
from hdptopics.blocks.documents import Documents
from hdptopics.core.machine import n_threads
from hdptopics.errors import InputError
from hdptopics.findings.findings import frame
from hdptopics.findings.words import relevance
from hdptopics.models.topic_model.base import Base, Texts
from hdptopics.models.topic_model.batch import ready
from hdptopics.models.topic_model.fitted import Fitted
from hdptopics.models.topic_model.reading import Reader, keys_of
from hdptopics.text import marks, matrices
from hdptopics.text.preparation import Counted
from hdptopics.text.tokens import Document
from hdptopics.tree import Coding, Placement

if TYPE_CHECKING:
    from pandas import DataFrame


class TopicUse(Base):
    def predict(self, texts: Texts, vectors: Any = None) -> np.ndarray:
        """Each text's topic id, or -1 if it has nothing to go by."""
        return self.code(texts, vectors)["topic"].to_numpy()

    def code(self, texts: Texts, vectors: Any = None) -> "DataFrame":
        """A row for each text: topic, label, subtopic, confidence, unsure and status."""
        import pandas as pd

        state, reader, blocks = self._reading(texts, vectors)
        parts = list(blocks.each(partial(_columns, state, reader)))
        coded = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        coded.insert(1, "label", coded["topic"].map(state.topics.labels))
        return coded

    def subtopics(self) -> "DataFrame":
        """A row for each subtopic: id, topic, share and words."""
        state = self._fitted()
        counts, leaves, words = state.word_counts, state.tree.leaves, state.text.vocabulary.words
        everywhere, rows = counts.sum(axis=0), []
        for at, (subtopic, topic) in enumerate(
            zip(leaves.ids.tolist(), state.tree.homes.tolist(), strict=True)
        ):
            own = counts[[at]]
            best = own.indices[np.argsort(-relevance(own.data + 1e-9, everywhere[own.indices] + 1e-9))[:10]]
            share = float(leaves.sizes[at] / leaves.sizes.sum())
            rows.append(
                {"id": subtopic, "topic": topic, "share": share, "words": ", ".join(words[w] for w in best)}
            )
        return frame(rows)

    def score(self, texts: Texts, y: None = None) -> float:
        """Held-out log-likelihood per word, under `hdp_`; higher is better."""
        return float(self.hdp_.score(self._matrix(texts)))

    def perplexity(self, texts: Texts) -> float:
        return float(np.exp(-self.score(texts)))

    def counts(self, texts: Texts) -> Counted:
        """The texts as counts of `words_`, and for each "ok" or why nothing was counted."""
        return matrices.joined(
            self._read(texts).each(partial(self._fitted().text.count, tokenizer=self.tokenizer))
        )

    def align_counts(self, X: Any, words: Iterable[str]) -> Counted:
        """Counts of `words` as counts of `words_`."""
        return matrices.align(self._fitted().text.vocabulary, X, words)

    def last_counts(self) -> Iterator[Counted]:
        """The counts of the rows last learned from, in blocks, with no second tokenising."""
        return self._batch().batch.learned.rows()

    def marks(self, text: str) -> list[tuple[int, int, int]]:
        """(start, end, column) of each counted word or phrase in a text."""
        return marks.find(self._fitted().text, text, self.tokenizer)

    def documents(self, texts: Texts, vectors: np.ndarray | None = None) -> Documents:
        """The texts, tokenised and encoded. `vectors` are those that this gave them before."""
        reader, blocks = self._reader(), list(self._read(texts))
        if vectors is None:
            return Documents.joined(list(map(reader.documents, blocks)))
        return reader.documents([text for block in blocks for text in block], vectors=vectors)

    def aligned_documents(self, X: Any, words: Iterable[str]) -> Documents:
        return Documents.of(*self.align_counts(X, words))

    def last_documents(self) -> Iterator[Documents]:
        """The rows last learned from, in blocks."""
        return (documents for documents, _ in self._batch())

    def place(self, documents: Documents) -> Placement:
        """Rows' shares of the subtopics, from which `tree_.code` gives their topics."""
        return self._fitted().place(documents, n_threads(self.n_jobs))

    def nearness(self, query: str, vectors: np.ndarray) -> np.ndarray:
        """The cosine of a query with each of the vectors of some `documents`."""
        reader = self._reader()
        if not reader.encoder.dimensions:
            raise InputError("This model has no encoder, so it can be searched by words only.")
        wanted = reader.encoded([query], keys_of([query]), np.ones(1, bool))[0].astype(np.float32)
        blocks = (vectors[first : first + 1024].astype(np.float32) for first in range(0, len(vectors), 1024))
        cosines = [block @ wanted / np.sqrt(np.einsum("rd,rd->r", block, block) + 1) for block in blocks]
        return np.concatenate([wanted[:0], *cosines]) / np.sqrt(wanted @ wanted + 1)

    def _shares(self, texts: Texts, vectors: Any) -> Any:
        state, reader, blocks = self._reading(texts, vectors)
        return blocks.rows(partial(_shares, state, reader), len(state.tree.ids))

    def _reading(self, texts: Texts, vectors: Any) -> tuple[Fitted, Reader, Blocks[list[Document]]]:
        state, blocks = self._fitted(), self._read(texts)
        reader = self._reader(state).given(self._last.batch.vectors if self._last else None)
        reader = reader.given(ready(blocks, vectors))
        return state, replace(reader, threads=1) if blocks.remote else reader, blocks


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
