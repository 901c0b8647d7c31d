"""How rules are learned from a sample, and added to by later ones."""

from dataclasses import replace
from itertools import filterfalse

import numpy as np

from hdptopics.text import boilerplate, codes, detection, filler, languages, phrases
from hdptopics.text.cleaning import lacks_spaces
from hdptopics.text.languages import Grammar
from hdptopics.text.parsed import Parsed
from hdptopics.text.rules import Rules
from hdptopics.text.sample import TextSample
from hdptopics.text.settings import TextSettings
from hdptopics.text.tokens import Tokens, spellings, tokenise
from hdptopics.text.vocabulary import Vocabulary

MAX_HASHES = 20_000


def learn(rules: Rules, sample: TextSample, settings: TextSettings, vocabulary: Vocabulary) -> Rules:
    """The rules with what a sample adds."""
    pieces, copies = sample.pieces, np.array(list(sample.copies.values()), np.int64)
    prose = (piece for piece in pieces if isinstance(piece, str) and settings.tokenizer is None)
    rules = replace(rules, segment=rules.segment or lacks_spaces(prose))
    tokens = tokenise(pieces, rules.segment, settings.tokenizer, rules.version)
    if not len(tokens.ids):
        return rules
    rules = replace(
        _with_languages(rules, tokens, copies, settings.language, first=not vocabulary),
        stop_words=rules.stop_words | spellings(settings.stop_words),
        keep_words=rules.keep_words | spellings(settings.keep_words),
    )
    parsed = rules.parse(pieces, settings.tokenizer, tokens)
    rules = _with_wording(rules, parsed, copies, settings, vocabulary)
    # What a later batch has all over may be the news of the day.
    if settings.boilerplate and not vocabulary:
        found = filler.learn(rules.bag_of(pieces, parsed)) - rules.keep_words
        rules = replace(rules, filler=frozenset(filterfalse(codes.is_named, found)))
    return rules


def _with_languages(
    rules: Rules, tokens: Tokens, copies: np.ndarray, language: str | None, first: bool
) -> Rules:
    """A stream may gain a language. While none is detected, English stands in without its code."""
    evidence = detection.LanguageEvidence(tokens, copies)
    found = evidence.detect(rules.languages) if language is None else languages.parse(language)
    added = [Grammar.listed(code) for code in found if code not in rules.languages]
    grammars = sorted([*rules.grammars, *added], key=lambda grammar: not grammar.code)
    if "en" in found:
        grammars = [grammar for grammar in grammars if grammar.code]
    if language is None and first and not grammars:
        grammars = [replace(Grammar.listed("en"), code="")]
    english = evidence.english() if first else rules.english
    return replace(rules, grammars=detection.with_clues(tokens, grammars), english=english)


def _with_wording(
    rules: Rules, parsed: Parsed, copies: np.ndarray, settings: TextSettings, vocabulary: Vocabulary
) -> Rules:
    """Boilerplate, codes and phrases, each found in what those before it leave."""
    tokens, free = parsed.tokens, rules.free(parsed)
    if settings.boilerplate:
        found = boilerplate.learn(tokens, rules.content(tokens, free), copies)
        rules = replace(rules, boilerplate=_extended(rules.boilerplate, found))
        free = rules.free(parsed) if len(found) else free
    if rules.version > 1:
        alone, names = codes.learn(tokens, rules.content(tokens, free), free)
        rules = replace(rules, codes=_extended(rules.codes, alone), names=_extended(rules.names, names))
    if settings.phrases:
        known = (vocabulary.columns(tokens.words, tokens.keys) >= 0)[tokens.ids]
        found = phrases.learn(tokens, rules.content(tokens, free), known)
        rules = replace(rules, phrases=_extended(rules.phrases, found))
    return rules


def _extended(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A stream keeps the latest, up to a bound."""
    return np.concatenate([old[~np.isin(old, new)], new])[-MAX_HASHES:]
