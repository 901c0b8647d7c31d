"""The numbers, codes and single letters that name something, as against ids, amounts and dates.

A code stands alone: "503", "e102", "c++". A name is a word with what is too short or too round to stand
alone: "vitamin d", "windows 11", "error 500". Each must recur, and the more so where its kind is mostly used
once, as ticket ids are.
"""

import re
from collections import Counter
from statistics import median
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from hdptopics.text import kernels
from hdptopics.text.tokens import Tokens, keys_of

MIN_TEXTS = 3
ONE_OFFS = 10  # of a kind, for each text more that its members need
NAME_SHARE = 0.1  # of a word's uses, for it to make a name with what follows
LETTER_SHARE = 0.01  # of the texts, for a letter to stand alone
LETTER_LEAD = 8  # times the usual letter's texts; initials and list marks use the whole alphabet

_CODE = re.compile(r"0x[\da-f]+|[a-z](?:\+\+|#)|(?=.*[^\W\d_])(?:\D*\d){3,5}\D*|[^\W\d_]\W?\d\d")
_NUMBER = re.compile(r"(?!19\d\d$|20\d\d$)\d{2,3}[1-9]")
_SUFFIX = re.compile(r"[a-z]|\d{1,4}")
_DIGITS = re.compile(r"\d+")
# What follows these is private or a date, however often it recurs.
_BARRED = """
    account acct card ending ends pin phone tel telephone mobile call ext extension fax zip postcode
    password xxxx cuenta tarjeta compte carte konto karte conta cartão conto telefon teléfono téléphone
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
"""
_LABELS = frozenset(["error", "code", "status", "fehler", "erreur", "errore", "erro", "código", "ошибка"])
_BETWEEN = "number num nr nummer numéro número numero"


class _Mention(NamedTuple):
    word: str
    head: str  # the word right before it, if that is content
    text: int
    amount: bool  # whether a unit follows; for a letter, whether it stands as an initial does


def learn(tokens: Tokens, content: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hashes of codes and of names, among the tokens that are `free` of stop lists and boilerplate."""
    mentions = _mentions(tokens, content, free)
    spread = Counter(word for word, _ in {(each.word, each.text) for each in mentions})
    pairs, placed = _pairs(mentions), Counter[str]()
    for (_, word), n in pairs.items():
        placed[word] += n
    numbers = {word for word, n in placed.items() if _NUMBER.fullmatch(word) and 3 * n >= spread[word]}
    names = _names(tokens, {pair: n for pair, n in pairs.items() if pair[0] and pair[1] not in numbers})
    for head, word in names:
        spread[word] -= pairs[head, word]
    codes = _lettered(spread) | numbers | _letters(spread, len(tokens.starts) - 1)
    return keys_of(sorted(codes)), keys_of(sorted(map(" ".join, names)))


def is_named(term: str) -> bool:
    """Whether a term holds a code or a name. It says something even if it comes with every subject."""
    return bool(re.search(r"\d|(?<!\S)[a-z](?:\+\+|#)?(?!\S)", term))


def _lettered(spread: Counter[str]) -> set[str]:
    """Codes such as "e102", whose kind is their letters. One that starts with a digit may be an amount."""
    kinds = {word: _DIGITS.sub("0", word) for word in spread if _CODE.fullmatch(word)}
    one_offs = Counter(kind for word, kind in kinds.items() if spread[word] == 1)
    least = {word: MIN_TEXTS - word[0].isalpha() + one_offs[kind] / ONE_OFFS for word, kind in kinds.items()}
    return {word for word in kinds if spread[word] >= least[word]}


def _letters(spread: Counter[str], texts: int) -> set[str]:
    usual = median(spread[letter] for letter in ascii_lowercase)
    least = max(2 * MIN_TEXTS, LETTER_SHARE * texts, LETTER_LEAD * usual)
    return {letter for letter in ascii_lowercase if spread[letter] >= least}


def _names(tokens: Tokens, pairs: dict[tuple[str, str], int]) -> list[tuple[str, str]]:
    uses = np.bincount(tokens.ids)[kernels.look_up(keys_of(head for head, _ in pairs), tokens.keys)]
    return [
        (head, word)
        for ((head, word), n), total in zip(pairs.items(), uses, strict=True)
        if (head in _LABELS and word.isdigit() and len(word) < 6)
        or (_SUFFIX.fullmatch(word) and n > MIN_TEXTS and n >= NAME_SHARE * total)
    ]


def _pairs(mentions: list[_Mention]) -> dict[tuple[str, str], int]:
    """In how many texts each head comes with a number or letter, where that is often enough and no amount."""
    spread = Counter((head, word) for word, head, _, _ in set(mentions))
    amounts = Counter((head, word) for word, head, _, amount in set(mentions) if amount)
    one_offs = Counter(head for (head, _), n in spread.items() if n == 1)
    return {
        pair: n
        for pair, n in spread.items()
        if n >= MIN_TEXTS + one_offs[pair[0]] / ONE_OFFS and 2 * amounts[pair] < n
    }


def _mentions(tokens: Tokens, content: np.ndarray, free: np.ndarray) -> list[_Mention]:
    places = np.flatnonzero((tokens.forms == kernels.ODD) & free)
    spaced = tokens.gaps == kernels.SPACE
    owners = np.searchsorted(tokens.starts, places, "right") - 1
    words = np.append(-1, np.flatnonzero(content & ~tokens.among(keys_of(_BETWEEN.split()))))
    latest = words[np.searchsorted(words, places) - 1]
    near = latest >= np.maximum(places - 3, tokens.starts[owners])
    kept = ~(near & np.isin(tokens.hashes[latest], keys_of(_BARRED.split())))
    heads = np.where(spaced[places] & content[places - 1], tokens.words[tokens.ids[places - 1]], "")
    after = (places + 1) % len(tokens.ids)
    initials = np.isin(tokens.hashes[places], keys_of(ascii_lowercase)) & (
        tokens.gaps[after] == kernels.PUNCTUATION
    )
    amounts = (spaced[after] & _units(tokens)[tokens.ids[after]]) | (initials & content[after])
    columns = tokens.words[tokens.ids[places]], heads, owners, amounts
    return list(map(_Mention, *(column[kept].tolist() for column in columns), strict=True))


def _units(tokens: Tokens) -> np.ndarray:
    """For each word, whether it mostly follows numbers, and several small ones, as "hours" does."""
    places = np.flatnonzero((tokens.forms[:-1] != kernels.PLAIN) & (tokens.gaps[1:] == kernels.SPACE))
    used, which = np.unique(tokens.ids[places], return_inverse=True)
    digits = np.array([len(word) * word.isdigit() for word in tokens.words[used]], int)[which]
    small, width = places[(digits == 1) | (digits == 2)], len(tokens.words)
    small = small[kernels.number(kernels.hash_spans(tokens.hashes, small, np.full(len(small), 2)))[1]]
    counted = np.bincount(tokens.ids[places[digits > 0] + 1], minlength=width)
    return (np.bincount(tokens.ids[small + 1], minlength=width) >= 2) & (
        5 * counted >= np.bincount(tokens.ids)
    )
