"""Rules and vocabulary together: all that a model knows about text. Learning returns a new one."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from hdptopics.blocks import Blocks
from hdptopics.inference.corpus import FEW_DOCUMENTS
from hdptopics.text import learning
from hdptopics.text.bags import MAX_COPIES, Bag
from hdptopics.text.copies import SKETCH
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
    preparation: Preparation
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
        rules = learning.learn(self.rules, texts.sum(TextSample.of), settings, vocabulary)
        if settings.stem and not vocabulary:
            vocabulary = replace(vocabulary, stemmer=(rules.languages or ("en",))[0])
        vocabulary = replace(vocabulary, negations=rules.negations)
        bags = texts.map(partial(rules.bag, tokenizer=settings.tokenizer))
        tally = bags.sum(TermCounts.of)
        least = partial(_least_texts, Preparation(rules, vocabulary), tally.documents, settings.min_documents)
        grown, evicted = vocabulary.grown(tally, least, settings.max_words)
        new = Preparation(rules, grown)
        training = bags.map(partial(new._count_passages, passage_words=settings.passage_words))
        passages = training.sum(_height)
        notes = _notes(self.rules, rules, tally)
        if not vocabulary and tally.documents < FEW_DOCUMENTS <= passages:
            notes.append(
                f"So few texts ({tally.documents}) were learned from as {passages:,} passages. "
                "A topic may be no more than the vocabulary of one text."
            )
        if len(vocabulary) < len(grown) == settings.max_words:
            notes.append(f"The vocabulary is full at `max_words={len(grown)}`; rarer words are left out.")
        matrix = training.matrix() if passages else None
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
        vocabulary, (arrays, meta) = self.vocabulary, self.rules.export()
        waiting = vocabulary.waiting if recent else TermCounts.empty()
        arrays |= {
            "keys": vocabulary.keys,
            "weights": vocabulary.weights,
            "waiting_keys": waiting.keys,
            "waiting_spread": waiting.spread,
            "waiting_sources": waiting.sources,
        }
        return arrays, meta | {
            "stemmer": vocabulary.stemmer,
            "words": vocabulary.words,
            "waiting": waiting.terms.tolist(),
            "documents": vocabulary.waiting.documents,
        }

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], meta: dict[str, Any]) -> Preparation:
        def array(name: str, kind: type, *shape: int) -> np.ndarray:
            return arrays[name].astype(kind).reshape(shape)  # kernels trust types and lengths

        if "version" not in meta:
            arrays, meta = _from_version_1(arrays, meta)
        rules = Rules.restore(arrays, meta)
        terms, words = np.array(meta["waiting"], object), list(map(str, meta["words"]))
        keys, spread = (
            array("waiting_keys", np.uint64, len(terms)),
            array("waiting_spread", np.int64, len(terms)),
        )
        waiting = TermCounts(
            terms, keys, spread, array("waiting_sources", np.uint8, len(terms), SKETCH), meta["documents"]
        )
        keys, weights = array("keys", np.uint64, len(words)), array("weights", float, len(words))
        return cls(rules, Vocabulary(meta["stemmer"], words, keys, weights, waiting, rules.negations))


def _from_version_1(
    arrays: dict[str, np.ndarray], meta: dict[str, Any]
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """It had one stop list for all its languages, and neither negations nor codes."""
    grammars = [{"code": code, "lists": {"words": meta["stop_words"]}} for code in meta["languages"]]
    english = float(list(meta["languages"][:1]) in ([], ["en"]))
    added = {
        "codes": np.zeros(0),
        "names": np.zeros(0),
        "waiting_sources": np.zeros((len(meta["waiting"]), SKETCH)),
    }
    added |= {f"clues{number}": np.zeros(0) for number in range(len(grammars))}
    return arrays | added, meta | {"version": 1, "grammars": grammars, "keep_words": [], "english": english}


def _least_texts(
    text: Preparation, batch: int, asked: int | None, terms: np.ndarray, keys: np.ndarray
) -> np.ndarray:
    """How many texts each term needs. Negations need more, or chance ones would crowd a large vocabulary."""
    least = np.full(len(terms), asked or least_documents(batch, text.vocabulary.waiting.documents + batch))
    if not asked:
        denials = [
            at for at, term in enumerate(terms.tolist()) if " " in term and text.vocabulary.denies(term)
        ]
        least[denials] = np.maximum(least[denials], round(batch**0.5 / 12))
    least[np.isin(keys, text.rules.kept_keys)] = 1
    return least


def _height(matrix: csr_matrix) -> int:
    return int(matrix.shape[0])


def why_empty(learned: Learned) -> str:
    """The message for texts that gave nothing to learn from."""
    statuses = Counter(status for counted in learned.rows() for status in counted.status)
    if not statuses:
        return "There are no texts to learn from. (A generator can be read only once.)"
    if "only rare words" in statuses:
        return (
            "No word occurs in enough different texts to learn from. "
            "Add more texts, give a long one as its paragraphs, or set `min_documents=1`."
        )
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
