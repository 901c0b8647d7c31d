"""Counts that were made elsewhere, with the words that name their columns."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.blocks import Blocks, stacked
from hdptopics.errors import InputError
from hdptopics.text.cleaning import fold
from hdptopics.text.corpus import BLOCK_DOCUMENTS
from hdptopics.text.preparation import Counted, Learned, Preparation
from hdptopics.text.vocabulary import Vocabulary


def learn(preparation: Preparation, counts: Any, words: Iterable[str], stop_words: list[str]) -> Learned:
    """Give a column to each word that has none, but for the user's stop words. Nothing else is pruned."""
    words, old, stopped = list(map(str, words)), preparation.vocabulary, set(map(fold, stop_words))
    wanted = [word for word in words if fold(word) not in stopped]
    if isinstance(counts, Iterator):  # they are read more than once
        counts = Blocks(counts)
    if words == (old.words or wanted):
        vocabulary, training = old or old.extended(words), counts
        next(_blocks(counts, len(words)), None)  # checks the width
    else:
        unknown = (word for word, column in zip(wanted, old.own_columns(wanted), strict=True) if column < 0)
        vocabulary = old.extended(list(dict.fromkeys(unknown)))
        training = Blocks(each.matrix for each in _aligned(vocabulary, counts, words)).matrix()
    new = replace(preparation, vocabulary=vocabulary)
    return Learned(new, training, lambda: _aligned(vocabulary, counts, words), np.zeros(0, np.int64), [])


def align(vocabulary: Vocabulary, counts: Any, words: Iterable[str]) -> Counted:
    """Counts of `words` as counts of the vocabulary."""
    return joined(_aligned(vocabulary, counts, list(map(str, words))))


def joined(blocks: Iterable[Counted]) -> Counted:
    matrices, statuses = zip(*blocks, strict=True)
    return Counted(stacked(list(matrices)), np.concatenate(statuses))


def _aligned(vocabulary: Vocabulary, counts: Any, words: list[str]) -> Iterator[Counted]:
    columns = np.arange(len(words)) if words == vocabulary.words else vocabulary.own_columns(words)
    known = np.flatnonzero(columns >= 0)
    moves = csr_matrix(
        (np.ones(len(known), np.int32), (known, columns[known])), (len(words), len(vocabulary))
    )
    for block in _blocks(counts, len(words)):
        matrix = (block @ moves).sorted_indices()
        status = np.where(block.sum(axis=1).A1 != 0, "only rare words", "empty").astype(object)
        status[np.diff(matrix.indptr) > 0] = "ok"
        yield Counted(matrix, status)


def _blocks(counts: Any, width: int) -> Iterator[csr_matrix]:
    parts: Iterable[Any]
    if hasattr(counts, "to_delayed"):
        parts = (part.compute() for part in counts.rechunk({1: -1}).to_delayed().ravel())
    else:
        parts = [counts] if hasattr(counts, "shape") else counts
    for matrix in map(csr_matrix, parts):
        if matrix.shape[1] != width:
            raise InputError(f"The counts have {matrix.shape[1]:,} columns, but {width:,} words were given.")
        for row in range(0, max(1, matrix.shape[0]), BLOCK_DOCUMENTS):
            yield matrix[row : row + BLOCK_DOCUMENTS]
