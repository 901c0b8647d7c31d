"""What turns a text into terms."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hdptopics.text import boilerplate, detection, kernels, negation, phrases, spans
from hdptopics.text.bags import Bag
from hdptopics.text.cleaning import readable
from hdptopics.text.languages import Grammar
from hdptopics.text.tokens import Document, Tokenizer, Tokens, cased_keys, keys_of, tokenise

_HASHES = ("boilerplate", "phrases", "codes", "names")
_WORDS = ("stop_words", "keep_words", "filler")


def _no_hashes() -> np.ndarray:
    return np.zeros(0, np.uint64)


class Parsed(NamedTuple):
    tokens: Tokens
    grammars: np.ndarray  # for each text, the index of its own
    roles: np.ndarray  # for each token, its flags (see `negation`)


class Terms(NamedTuple):
    """For each term of a block, in reading order."""

    places: np.ndarray  # its first token,
    lengths: np.ndarray  # its number of tokens,
    negations: np.ndarray  # the token that denies it, or -1,
    keys: np.ndarray  # and its hash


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
        return Parsed(tokens, chosen, roles)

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

    def terms(self, parsed: Parsed) -> Terms:
        tokens, free = parsed.tokens, self.free(parsed)
        content, odd = self.content(tokens, free), free & (tokens.forms == kernels.ODD)
        heads = content & np.append(odd[1:], False)
        lists = [(self._kept_phrases, np.ones_like(free)), (self.names, heads | odd), (self.phrases, content)]
        lengths, keys = phrases.join(tokens, content, lists)
        denied, negations = self._denied(parsed, lengths)
        lengths[denied] = np.maximum(lengths[denied], 1)
        keys[denied] = keys_of(self._spelled(parsed, denied, lengths[denied], negations))
        places = np.flatnonzero(lengths > 0)
        deniers = np.full(len(places), -1)
        deniers[np.searchsorted(places, denied)] = negations
        kept = kernels.look_up(keys[places], self._dropped_keys) < 0
        places = places[kept]
        return Terms(places, lengths[places], deniers[kept], keys[places])

    def spelled(self, parsed: Parsed, terms: Terms, which: np.ndarray) -> np.ndarray:
        """These terms as they are shown."""
        return self._spelled(parsed, terms.places[which], terms.lengths[which], terms.negations[which])

    def bag_of(self, documents: list[Document], parsed: Parsed) -> Bag:
        tokens, terms = parsed.tokens, self.terms(parsed)
        ids, firsts = kernels.number(terms.keys)
        starts = np.searchsorted(terms.places, tokens.starts)
        blank = np.array([not (each.strip() if isinstance(each, str) else each) for each in documents], bool)
        odd = np.searchsorted(np.flatnonzero(tokens.forms != kernels.PLAIN), tokens.starts)
        sizes = np.maximum(np.diff(tokens.starts - odd), np.diff(starts))
        fingerprints = kernels.hash_spans(terms.keys, starts[:-1], np.diff(starts))
        return Bag(
            self.spelled(parsed, terms, firsts), terms.keys[firsts], ids, starts, blank, sizes, fingerprints
        )

    def _denied(self, parsed: Parsed, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The tokens that start a denied term, and the negation of each."""
        tokens = parsed.tokens
        places = np.flatnonzero(parsed.roles & negation.NEGATION)
        sides = np.array([negation.SIDES.index(grammar.denies) for grammar in self.grammars], np.int64)
        own = sides[parsed.grammars[np.searchsorted(tokens.starts, places, "right") - 1]]
        found = negation.denied(parsed.roles, tokens.gaps == kernels.SPACE, lengths, places, own).ravel()
        denied, firsts = np.unique(found, return_index=True)
        return denied[denied >= 0], places[firsts[denied >= 0] // 2]

    def _spelled(
        self, parsed: Parsed, places: np.ndarray, lengths: np.ndarray, negations: np.ndarray
    ) -> np.ndarray:
        tokens = parsed.tokens
        terms = tokens.words[tokens.ids[places]]
        for offset in (1, 2):
            longer = lengths > offset
            terms[longer] += " " + tokens.words[tokens.ids[places[longer] + offset]]
        denied = np.flatnonzero(negations >= 0)
        grammars = parsed.grammars[np.searchsorted(tokens.starts, places[denied], "right") - 1]
        words, leads = tokens.words[tokens.ids[negations[denied]]], negations[denied] < places[denied]
        for at, grammar, word, first in zip(
            denied.tolist(), grammars.tolist(), words, leads.tolist(), strict=True
        ):
            shown = self.grammars[grammar].negations.get(word.lower(), word)
            terms[at] = f"{shown} {terms[at]}" if first else f"{terms[at]} {shown}"
        return terms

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
