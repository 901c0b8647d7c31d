"""A block's tokens with the language of each text, and the terms that they make."""

from typing import NamedTuple

import numpy as np

from hdptopics.text import negation
from hdptopics.text.languages import Grammar
from hdptopics.text.tokens import Tokens


class TermPlaces(NamedTuple):
    """For each term, in reading order."""

    places: np.ndarray  # its first token,
    lengths: np.ndarray  # its number of tokens,
    negations: np.ndarray  # and the token that denies it, or -1

    def only(self, which: np.ndarray) -> TermPlaces:
        return TermPlaces(self.places[which], self.lengths[which], self.negations[which])


class Parsed(NamedTuple):
    tokens: Tokens
    grammars: tuple[Grammar, ...]
    chosen: np.ndarray  # for each text, the index of its grammar
    roles: np.ndarray  # for each token, its flags (see `negation`)

    def denied(self, lengths: np.ndarray) -> TermPlaces:
        """The terms that negations deny, given the length of the term that starts at each token."""
        places = np.flatnonzero(self.roles & negation.NEGATION)
        sides = np.array([negation.SIDES.index(grammar.denies) for grammar in self.grammars], np.int64)
        found = negation.denied(self.roles, self.tokens.gaps, lengths, places, sides[self._chosen_at(places)])
        denied, firsts = np.unique(found, return_index=True)
        terms = TermPlaces(denied, np.maximum(lengths[denied], 1), places[firsts // found.shape[1]])
        return terms.only(denied >= 0)

    def spelled(self, terms: TermPlaces) -> np.ndarray:
        """The terms as they are shown."""
        words, ids = self.tokens.words, self.tokens.ids
        spelled = words[ids[terms.places]]
        for offset in (1, 2):
            longer = terms.lengths > offset
            spelled[longer] += " " + words[ids[terms.places[longer] + offset]]
        which = np.flatnonzero(terms.negations >= 0)
        places, _, negations = terms.only(which)
        columns = which, self._chosen_at(places), words[ids[negations]], negations < places
        for at, grammar, word, leads in zip(*(column.tolist() for column in columns), strict=True):
            shown = self.grammars[grammar].negations.get(word.lower(), word)
            spelled[at] = f"{shown} {spelled[at]}" if leads else f"{spelled[at]} {shown}"
        return spelled

    def _chosen_at(self, places: np.ndarray) -> np.ndarray:
        return self.chosen[np.searchsorted(self.tokens.starts, places, "right") - 1]
