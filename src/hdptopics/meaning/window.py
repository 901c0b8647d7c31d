"""A bounded sample of the distinct texts seen so far, from which the subtopics are worked out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, vstack

from hdptopics.blocks.documents import UNDECIDED, Documents
from hdptopics.meaning.cells import FEWEST_TEXTS
from hdptopics.meaning.neighbours import KEPT

MOST_ROWS = 20_000
VOTERS = 10
UNPLACED = -1
REMEMBERED = -1  #: in place of an update, for a row that stands in for those of a saved subtopic
BY_ROW = ("texts", "updates", "subtopics", "loose")  #: the plain arrays


@dataclass(frozen=True)
class Window:
    documents: Documents  #: weighted by the rows that each stands for; decided where the user has taught it
    phrases: csr_matrix  #: rows x `spellings`: those that each holds
    spellings: list[str]
    texts: np.ndarray  #: how many people wrote each; none for a category's name
    updates: np.ndarray  #: the one that brought each
    subtopics: np.ndarray
    loose: np.ndarray  #: it fits no topic well enough to shape one, and its subtopic is merely the nearest
    neighbours: np.ndarray  #: see `neighbours.search`

    @classmethod
    def of(
        cls, documents: Documents, texts: np.ndarray, update: int,
        phrases: tuple[csr_matrix, list[str]] | None = None,
    ) -> Self:  # fmt: skip
        """Rows with distinct keys, which have no place yet."""
        n = len(documents)
        held, spellings = phrases or (csr_matrix((n, 0), dtype=np.float32), [])
        unplaced = np.full(n, UNPLACED), np.zeros(n, bool), np.full((n, KEPT), -1, np.int32)
        return cls(documents, held, spellings, texts, np.full(n, update), *unplaced)

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, rows: np.ndarray) -> Self:
        places = np.full(len(self) + 1, -1, np.int32)
        places[rows] = np.arange(len(rows))
        held = self.phrases[rows]
        used = np.unique(held.indices)
        by_row = {name: getattr(self, name)[rows] for name in BY_ROW}
        spellings = [self.spellings[at] for at in used.tolist()]
        return type(self)(
            self.documents[rows], held[:, used], spellings, neighbours=places[self.neighbours[rows]], **by_row
        )

    @property
    def taught(self) -> np.ndarray:
        return self.documents.decisions != UNDECIDED

    def support(self, topics: np.ndarray) -> np.ndarray:
        """How much of each row's neighbourhood, the nearest counting most, shares its topic."""
        near = self.neighbours[:, :VOTERS]
        votes = (near >= 0) / np.arange(2, VOTERS + 2)
        own = np.maximum(self.texts - 1, 1e-6)
        return (own + (votes * (topics[near] == topics[:, None])).sum(axis=1)) / (own + votes.sum(axis=1))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row with each key, or -1."""
        order = np.argsort(self.documents.keys)
        rows = order[np.minimum(np.searchsorted(self.documents.keys, keys, sorter=order), len(order) - 1)]
        return np.where(self.documents.keys[rows] == keys, rows, -1)

    def joined(self, batch: Self) -> Self:
        """With a batch at the end. A text that is here already gains the batch's weight and decision."""
        twins, own, given = self.find(batch.documents.keys), self.documents, batch.documents
        again, fresh = twins >= 0, batch[np.flatnonzero(twins < 0)]
        weights, decisions, texts = own.weights.copy(), own.decisions.copy(), self.texts.copy()
        weights[twins[again]] += given.weights[again]
        texts[twins[again]] += batch.texts[again] * is_short(given)[again] * (given.weights[again] > 0)
        decisions[twins[again & batch.taught]] = given.decisions[again & batch.taught]
        documents = Documents.joined([replace(own, weights=weights, decisions=decisions), fresh.documents])
        columns = {phrase: at for at, phrase in enumerate(dict.fromkeys(self.spellings + fresh.spellings))}
        moved = np.array([columns[phrase] for phrase in fresh.spellings], int)[fresh.phrases.indices]
        held = [_with_columns(self.phrases, self.phrases.indices, len(columns))]
        held.append(_with_columns(fresh.phrases, moved, len(columns)))
        earlier = replace(self, texts=texts)
        by_row = {name: np.append(getattr(earlier, name), getattr(fresh, name)) for name in BY_ROW}
        near = np.vstack([self.neighbours, np.full_like(fresh.neighbours, -1)])
        return type(self)(documents, vstack(held, format="csr"), list(columns), neighbours=near, **by_row)

    def aged(self, n_words: int, forgotten: np.ndarray, kept: float) -> Self:
        """With the vocabulary's new columns, without the words that lost theirs, and faded."""
        counts = _with_columns(self.documents.counts, self.documents.counts.indices, n_words).copy()
        counts.data[np.isin(counts.indices, forgotten)] = 0
        counts.eliminate_zeros()
        return replace(
            self, documents=replace(self.documents, counts=counts, weights=self.documents.weights * kept)
        )

    def recounted(self, keys: np.ndarray, counts: csr_matrix) -> Self:
        """With these counts for the rows that have these keys."""
        rows, sources = self.find(keys), np.arange(len(self))
        sources[rows[rows >= 0]] = len(self) + np.flatnonzero(rows >= 0)
        counts = vstack([self.documents.counts, counts], format="csr")[sources]
        return replace(self, documents=replace(self.documents, counts=counts))

    def bounded(self, random: np.random.Generator) -> Self:
        """Rows leave at random, and their subtopic's others take their weight. No subtopic is emptied."""
        if len(self) <= MOST_ROWS:
            return self
        chances = random.random(len(self)) + self.loose
        order = np.lexsort((chances + (self.texts == 0), self.subtopics))
        ranks = np.empty(len(self), int)
        ranks[order] = np.arange(len(self)) - np.searchsorted(self.subtopics[order], self.subtopics[order])
        rows = np.sort(np.argsort(chances - 4 * (ranks < FEWEST_TEXTS) - 2 * self.taught)[:MOST_ROWS])
        window, weights = self[rows], self.documents.weights
        before = np.bincount(self.subtopics, weights)[window.subtopics]
        after = np.bincount(window.subtopics, weights[rows])[window.subtopics]
        return replace(
            window, documents=replace(window.documents, weights=weights[rows] * before / (after + 1e-30))
        )


def is_short(documents: Documents) -> np.ndarray:
    """People who give the same answer in so few counted words are not copying each other."""
    return np.diff(documents.counts.indptr) <= 4


def _with_columns(matrix: csr_matrix, columns: np.ndarray, width: int) -> csr_matrix:
    return csr_matrix((matrix.data, columns, matrix.indptr), (matrix.shape[0], width))
