"""What turns a text into terms."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from hdptopics.text import boilerplate, detection, kernels, negation, phrases, spans
from hdptopics.text.bags import Bag
from hdptopics.text.cleaning import readable
from hdptopics.text.languages import Grammar
from hdptopics.text.parsed import Parsed, TermPlaces
from hdptopics.text.tokens import Document, Tokenizer, Tokens, cased_keys, keys_of, tokenise

_HASHES = ("boilerplate", "phrases", "codes", "names")
_WORDS = ("stop_words", "keep_words", "filler")


def _no_hashes() -> np.ndarray:
    return np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Rules:
    version: int = 2  # of the format that the model was first saved in
    grammars: tuple[Grammar, ...] = ()
    english: float = 0.0  # the share of the first texts that were in English
    segment: bool = False
    stop_words: frozenset[str] = frozenset()  # dropped whatever the language
    keep_words: frozenset[str] = frozenset()
    filler: frozenset[str] = frozenset()  # terms, dropped only after phrases are joined
    boilerplate: np.ndarray = field(default_factory=_no_hashes)
    phrases: np.ndarray = field(default_factory=_no_hashes)
    codes: np.ndarray = field(default_factory=_no_hashes)  # see `codes`
    names: np.ndarray = field(default_factory=_no_hashes)

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(grammar.code for grammar in self.grammars if grammar.code)

    @property
    def negations(self) -> frozenset[str]:
        """As they are shown in terms."""
        return frozenset(shown for grammar in self.grammars for shown in grammar.negations.values())

    def bag(self, documents: list[Document], tokenizer: Tokenizer | None) -> Bag:
        return self.bag_of(documents, self.parse(documents, tokenizer))

    def prose(self, documents: list[Document], tokenizer: Tokenizer | None = None) -> list[str]:
        """The texts as an encoder should read them: no markup, addresses, long numbers or boilerplate."""
        texts = readable([each if isinstance(each, str) else " ".join(each) for each in documents])
        if len(self.boilerplate):
            tokens = self.parse(documents, tokenizer).tokens
            covered = boilerplate.find(tokens, self.boilerplate)
            for row in np.unique(tokens.owners()[covered]):
                own = slice(*tokens.starts[row : row + 2])
                found = spans.locate(texts[row], tokens.words[tokens.ids[own]], self.segment)
                texts[row] = spans.without(texts[row], found, covered[own])
        return [" ".join(text.split()) for text in texts]

    def parse(
        self, documents: list[Document], tokenizer: Tokenizer | None, tokens: Tokens | None = None
    ) -> Parsed:
        """Tokens, unless they are at hand, and their languages. Turkish capitals need a second reading."""
        tokens = tokens or tokenise(documents, self.segment, tokenizer, self.version)
        chosen, roles = detection.choose(tokens, self.grammars)
        if tokenizer is None and any(grammar.capitals for grammar in self.grammars):
            cased = [_cased(each, self.grammars[at]) for each, at in zip(documents, chosen, strict=True)]
            tokens = tokenise(cased, self.segment, None, self.version)
            chosen, roles = detection.choose(tokens, self.grammars)
        roles[tokens.among(self.kept_keys)] = 0
        return Parsed(tokens, self.grammars, chosen, roles)

    def free(self, parsed: Parsed) -> np.ndarray:
        """For each token, whether it is neither a stop word nor boilerplate."""
        tokens = parsed.tokens
        stopped = (parsed.roles & negation.STOP > 0) | tokens.among(self._stop_keys)
        return ~(stopped | boilerplate.find(tokens, self.boilerplate))

    def content(self, tokens: Tokens, free: np.ndarray) -> np.ndarray:
        """For each token, whether it may count."""
        content = free & (tokens.forms == kernels.PLAIN)
        odd = np.flatnonzero(free & (tokens.forms == kernels.ODD))
        content[odd[kernels.look_up(tokens.hashes[odd], self.codes) >= 0]] = True
        return content | tokens.among(self.kept_keys)

    def terms(self, parsed: Parsed) -> tuple[TermPlaces, np.ndarray]:
        """The terms that may count, and their hashes."""
        tokens, free = parsed.tokens, self.free(parsed)
        content, odd = self.content(tokens, free), free & (tokens.forms == kernels.ODD)
        heads = content & np.append(odd[1:], False)
        lists = [(self._kept_phrases, np.ones_like(free)), (self.names, heads | odd), (self.phrases, content)]
        lengths, keys = phrases.join(tokens, content, lists)
        denied = parsed.denied(lengths)
        lengths[denied.places], keys[denied.places] = denied.lengths, keys_of(parsed.spelled(denied))
        places = np.flatnonzero(lengths > 0)
        terms, keys = TermPlaces(places, lengths[places], np.full(len(places), -1)), keys[places]
        terms.negations[np.searchsorted(places, denied.places)] = denied.negations
        kept = kernels.look_up(keys, self._dropped_keys) < 0
        return (terms, keys) if kept.all() else (terms.only(kept), keys[kept])

    def bag_of(self, documents: list[Document], parsed: Parsed) -> Bag:
        tokens, (terms, keys) = parsed.tokens, self.terms(parsed)
        ids, firsts = kernels.number(keys)
        starts = np.searchsorted(terms.places, tokens.starts)
        blank = np.array([not (each.strip() if isinstance(each, str) else each) for each in documents], bool)
        sizes = np.maximum(np.diff(tokens.plain_starts()), np.diff(starts))
        fingerprints = kernels.hash_spans(keys, starts[:-1], np.diff(starts))
        return Bag(parsed.spelled(terms.only(firsts)), keys[firsts], ids, starts, blank, sizes, fingerprints)

    @cached_property
    def kept_keys(self) -> np.ndarray:
        return cased_keys(self.keep_words)

    @cached_property
    def _stop_keys(self) -> np.ndarray:
        return cased_keys(self.stop_words)

    @cached_property
    def _kept_phrases(self) -> np.ndarray:
        return cased_keys(word for word in self.keep_words if " " in word)

    @cached_property
    def _dropped_keys(self) -> np.ndarray:
        dropped = keys_of(self.filler | {phrase for phrase in self.stop_words if " " in phrase})
        return np.setdiff1d(dropped, self.kept_keys)

    def export(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        arrays = {name: getattr(self, name) for name in _HASHES}
        arrays |= {f"clues{number}": grammar.clues for number, grammar in enumerate(self.grammars)}
        meta = {name: getattr(self, name) for name in ("version", "languages", "english", "segment")}
        meta |= {name: sorted(getattr(self, name)) for name in _WORDS}
        return arrays, meta | {"grammars": [grammar.export() for grammar in self.grammars]}

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], meta: dict[str, Any]) -> Self:
        def hashes(name: str) -> np.ndarray:
            return arrays[name].astype(np.uint64).ravel()  # kernels trust types

        grammars = (Grammar(**each, clues=hashes(f"clues{n}")) for n, each in enumerate(meta["grammars"]))
        learned: dict[str, Any] = {name: hashes(name) for name in _HASHES}
        learned |= {name: frozenset(meta[name]) for name in _WORDS}
        return cls(meta["version"], tuple(grammars), meta["english"], meta["segment"], **learned)


def _cased(document: Document, grammar: Grammar) -> Document:
    if grammar.capitals and isinstance(document, str):
        return readable([document])[0].replace(*grammar.capitals)
    return document
