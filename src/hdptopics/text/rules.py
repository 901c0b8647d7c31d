"""What turns a text into terms, and how that is learned from a sample."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hdptopics.text import boilerplate, filler, kernels, languages, phrases, spans
from hdptopics.text.bags import Bag
from hdptopics.text.cleaning import lacks_spaces, readable
from hdptopics.text.sample import TextSample
from hdptopics.text.settings import TextSettings
from hdptopics.text.tokens import Document, Tokenizer, Tokens, keys_of, spellings, tokenise
from hdptopics.text.vocabulary import Vocabulary

MAX_HASHES = 20_000
MIN_TOKENS = 300  # in a batch, for it to add a language


@dataclass(frozen=True)
class Rules:
    languages: tuple[str, ...] = ()
    segment: bool = False
    stop_words: frozenset[str] = frozenset()
    filler: frozenset[str] = frozenset()  # terms, dropped only after phrases are joined
    boilerplate: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    phrases: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))

    def bag(self, documents: list[Document], tokenizer: Tokenizer | None) -> Bag:
        return self._bag(documents, tokenise(documents, self.segment, tokenizer))

    def prose(self, documents: list[Document], tokenizer: Tokenizer | None = None) -> list[str]:
        """The texts as an encoder should read them: no markup, addresses, long numbers or boilerplate."""
        texts = [readable(each) if isinstance(each, str) else " ".join(each) for each in documents]
        if len(self.boilerplate):
            tokens = tokenise(documents, self.segment, tokenizer)
            covered = boilerplate.find(tokens, self.boilerplate)
            for row in np.unique(tokens.owners()[covered]):
                own = slice(*tokens.starts[row : row + 2])
                found = spans.locate(texts[row], tokens.words[tokens.ids[own]], self.segment)
                texts[row] = spans.without(texts[row], found, covered[own])
        return [" ".join(text.split()) for text in texts]

    def learn(self, sample: TextSample, settings: TextSettings, vocabulary: Vocabulary) -> "Rules":
        """These rules with what a sample adds."""
        pieces = sample.pieces
        prose = (piece for piece in pieces if isinstance(piece, str) and settings.tokenizer is None)
        rules = replace(self, segment=self.segment or lacks_spaces(prose))
        tokens = tokenise(pieces, rules.segment, settings.tokenizer)
        rules = rules._with_stop_words(tokens, settings, vocabulary)
        if not len(tokens.ids):
            return rules
        if settings.boilerplate:
            found = boilerplate.learn(tokens, rules._content(tokens), np.array(list(sample.copies.values())))
            rules = replace(rules, boilerplate=_extended(rules.boilerplate, found))
        if settings.phrases:
            known = vocabulary.columns(tokens.words, keys_of(tokens.words))[tokens.ids] >= 0
            found = phrases.learn(tokens, rules._content(tokens), known)
            rules = replace(rules, phrases=_extended(rules.phrases, found))
        # What a later batch has all over may be the news of the day.
        if settings.boilerplate and not vocabulary:
            rules = replace(rules, filler=filler.learn(rules._bag(pieces, tokens)))
        return rules

    def _with_stop_words(self, tokens: Tokens, settings: TextSettings, vocabulary: Vocabulary) -> "Rules":
        """A stream may gain a language. Its list spares the words that already have a column."""
        if settings.language is not None:
            codes = languages.parse(settings.language)
        else:
            enough = not self.languages or len(tokens.ids) >= MIN_TOKENS
            codes = languages.detect(tokens) if enough else ()
        codes = tuple(code for code in codes if code not in self.languages)
        unknown = settings.language is None and not codes and not self.stop_words
        listed = frozenset().union(*map(languages.stop_words, ("en",) if unknown else codes))
        added = listed.difference(vocabulary.words if listed else ()) | spellings(settings.stop_words)
        return replace(self, languages=self.languages + codes, stop_words=self.stop_words | added)

    def _content(self, tokens: Tokens) -> np.ndarray:
        stopped = kernels.look_up(tokens.hashes, self._stop_keys) >= 0
        return ~(stopped | boilerplate.find(tokens, self.boilerplate))

    @cached_property
    def _stop_keys(self) -> np.ndarray:
        """Tokens that come ready-made keep their capitals."""
        return keys_of({case(word) for word in self.stop_words for case in (str, str.capitalize, str.upper)})

    @cached_property
    def _dropped_keys(self) -> np.ndarray:
        return keys_of(self.filler | {phrase for phrase in self.stop_words if " " in phrase})

    def _bag(self, documents: list[Document], tokens: Tokens) -> Bag:
        lengths, keys = phrases.join(tokens, self._content(tokens), self.phrases)
        places = np.flatnonzero(lengths > 0)
        places = places[kernels.look_up(keys[places], self._dropped_keys) < 0]
        keys, starts = keys[places], np.searchsorted(places, tokens.starts)
        ids, firsts = kernels.number(keys)
        terms = tokens.words[tokens.ids[places[firsts]]]
        for term in np.flatnonzero(lengths[places[firsts]] > 1).tolist():
            place = int(places[firsts[term]])
            terms[term] = tokens.phrase(place, int(lengths[place]))
        blank = np.array([not (each.strip() if isinstance(each, str) else each) for each in documents], bool)
        sizes, fingerprints = np.diff(tokens.starts), kernels.hash_spans(keys, starts[:-1], np.diff(starts))
        return Bag(terms, keys[firsts], ids, starts, blank, sizes, fingerprints)


def _extended(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A stream keeps its latest phrases and boilerplate, up to a bound."""
    return np.concatenate([old[~np.isin(old, new)], new])[-MAX_HASHES:]
