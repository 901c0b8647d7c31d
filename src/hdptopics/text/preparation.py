"""Rules and vocabulary together: all that a model knows about text. Learning returns a new one."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.blocks import Blocks
from hdptopics.inference.corpus import FEW_DOCUMENTS
from hdptopics.text.bags import MAX_COPIES, Bag
from hdptopics.text.rules import Rules
from hdptopics.text.sample import TextSample
from hdptopics.text.settings import TextSettings
from hdptopics.text.terms import TermCounts
from hdptopics.text.tokens import Document, Tokenizer
from hdptopics.text.vocabulary import Vocabulary, least_documents


class Counted(NamedTuple):
    matrix: csr_matrix  # documents x words
    status: np.ndarray  # "ok", or why the row is empty


class Learned(NamedTuple):
    preparation: "Preparation"
    training: Any  # the counts to learn topics from, as `HDP` takes them; None if there are none
    rows: Callable[[], Iterator[Counted]]  # the counts of each input row, in blocks
    evicted: np.ndarray  # columns that now stand for other words
    notes: list[str]


@dataclass(frozen=True)
class Preparation:
    rules: Rules = field(default_factory=Rules)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def learn(self, texts: Blocks[list[Document]], settings: TextSettings) -> Learned:
        vocabulary = self.vocabulary
        rules = self.rules.learn(texts.sum(TextSample.of), settings, vocabulary)
        if settings.stem and not vocabulary:
            vocabulary = replace(vocabulary, stemmer=(rules.languages or ("en",))[0])
        bags = texts.map(partial(rules.bag, tokenizer=settings.tokenizer))
        tally = bags.sum(partial(TermCounts.of, passage_words=settings.passage_words))
        total = vocabulary.waiting.documents + tally.documents
        least = settings.min_documents or least_documents(tally.documents, total)
        grown, evicted = vocabulary.grown(tally, least, settings.max_words)
        notes = _notes(self.rules, rules, tally)
        if not vocabulary and tally.texts < FEW_DOCUMENTS <= tally.documents:
            notes.append(
                f"So few texts ({tally.texts}) were learned from as {tally.documents:,} passages. "
                "A topic may be no more than the vocabulary of one text."
            )
        if len(vocabulary) < len(grown) == settings.max_words:
            notes.append(f"The vocabulary is full at max_words={len(grown):,}; rarer words are left out.")
        new = Preparation(rules, grown)
        training = bags.map(partial(new._count_passages, passage_words=settings.passage_words))
        matrix = training.matrix() if training.sum(attrgetter("nnz")) else None
        return Learned(new, matrix, lambda: map(new._count_bag, bags), evicted, notes)

    def count(self, documents: list[Document], tokenizer: Tokenizer | None) -> Counted:
        return self._count_bag(self.rules.bag(documents, tokenizer))

    def matrix(self, documents: list[Document], tokenizer: Tokenizer | None) -> csr_matrix:
        return self.count(documents, tokenizer).matrix

    def _count_bag(self, bag: Bag) -> Counted:
        matrix = bag.matrix(self.vocabulary.columns(bag.terms, bag.keys), len(self.vocabulary))
        return Counted(matrix, bag.status(matrix))

    def _count_passages(self, bag: Bag, passage_words: int | None) -> csr_matrix:
        matrix = bag.passages(passage_words).matrix(
            self.vocabulary.columns(bag.terms, bag.keys), len(self.vocabulary)
        )
        filled = np.diff(matrix.indptr) > 0
        return matrix if filled.all() else matrix[filled]

    def export(self, recent: bool) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and metadata. Only `recent` has the waiting words, which may come from one document."""
        rules, vocabulary = self.rules, self.vocabulary
        waiting = vocabulary.waiting if recent else TermCounts.empty()
        arrays = {
            "boilerplate": rules.boilerplate,
            "phrases": rules.phrases,
            "keys": vocabulary.keys,
            "weights": vocabulary.weights,
            "waiting_keys": waiting.keys,
            "waiting_spread": waiting.spread,
        }
        return arrays, {
            "languages": rules.languages,
            "segment": rules.segment,
            "stop_words": sorted(rules.stop_words),
            "filler": sorted(rules.filler),
            "stemmer": vocabulary.stemmer,
            "words": vocabulary.words,
            "waiting": waiting.terms.tolist(),
            "documents": vocabulary.waiting.documents,
        }

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], meta: dict[str, Any]) -> "Preparation":
        def array(name: str, kind: type = np.uint64, length: int = -1) -> np.ndarray:
            return arrays[name].astype(kind).reshape(length)  # kernels trust types and lengths

        dropped = frozenset(meta["stop_words"]), frozenset(meta["filler"])
        rules = Rules(
            tuple(meta["languages"]), meta["segment"], *dropped, array("boilerplate"), array("phrases")
        )
        terms, words = np.array(meta["waiting"], object), list(map(str, meta["words"]))
        keys, spread = array("waiting_keys", length=len(terms)), array("waiting_spread", np.int64, len(terms))
        waiting = TermCounts(terms, keys, spread, meta["documents"])
        keys, weights = array("keys", length=len(words)), array("weights", float, len(words))
        return cls(rules, Vocabulary(meta["stemmer"], words, keys, weights, waiting))


def why_empty(learned: Learned) -> str:
    """The message for texts that gave nothing to learn from."""
    statuses = Counter(status for counted in learned.rows() for status in counted.status)
    if not statuses:
        return "There are no texts to learn from. (A generator can be read only once.)"
    if "only rare words" in statuses:
        return "No word occurs in enough of the texts to learn from. Add more texts, or lower min_documents."
    found = ", ".join(f"{status}: {n:,}" for status, n in statuses.most_common())
    return f"The texts have no words to learn from ({found})."


def _notes(old: Rules, new: Rules, tally: TermCounts) -> list[str]:
    """Notes go into shared reports, so they quote only words that many documents hold."""
    notes = []
    if len(new.boilerplate) > len(old.boilerplate):
        notes.append(
            "Wording that many documents repeat, such as a signature or a stock phrase, was left out."
        )
    if filler := sorted(new.filler - old.filler):
        more = f" and {len(filler) - 8} more" if len(filler) > 8 else ""
        notes.append(f"Words that turn up whatever the subject were left out: {', '.join(filler[:8])}{more}.")
    if tally.copies:
        notes.append(
            f"{tally.copies:,} duplicates get topics but do not shape them; "
            f"only the first {MAX_COPIES} copies of a text do."
        )
    return notes
