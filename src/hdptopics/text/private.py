"""Addresses and long numbers, which are never words, and which no encoder is shown.

Patterns are slow, so a kernel first finds the few stretches of a block that they could match. Each pattern is
bounded or cannot backtrack, so that no text takes more than linear time.
"""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from hdptopics.core.jit import kernel

DIGITS = 7  # in a phone, card or account number

# Scripts without spaces, and their punctuation. An address in another script ends where they begin.
_WIDE = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff"
_NAME = rf"[^\s!\"(),/:;<>?@\[\\\]{_WIDE}]"
_WIDE_NAME = r"[^\s!\"(),/:;<>?@\[\\\]、。]"
_URL = re.compile(rf"(?i)(?:(?:https?|ftps?)://|www\.)(?:[^\s{_WIDE}]++|(?<=[/=.])[^\s、。,]++)++")
_PATH = re.compile(r"(?i)(?<![\w.-])[\w.-]++(?:(?<=\.com|\.org|\.gov|\.edu)|(?<=\.co\.\w\w))/\S*+")
_AT = re.compile(r"(?i) ?[\[({]at[\])}] ?(?=[\w-]++(?:\.\w| ?[\[({]dot))")
_DOT = re.compile(r"(?i) ?[\[({]dot[\])}] ?")
_ADDRESS = re.compile(  # e-mail addresses and @handles
    rf'(?:(?i:mailto:)|"[^"@]{{1,64}}+"(?=@))?'
    rf"(?:(?<!{_NAME}){_NAME}*+(?<![{_WIDE}])|(?<!{_WIDE_NAME}){_WIDE_NAME}*+(?<=[{_WIDE}])|)"
    rf"@(?:{_NAME}++(?:(?<=\.){_WIDE_NAME}++)?|{_WIDE_NAME}++)"
)
LONG_NUMBER = re.compile(  # with a prefix such as INC-, or the country and bank of an IBAN
    r"(?i)(?<![a-z\d])(?!0x)(?:[a-z]{2}\d\d ?[a-z]{4} ?|[a-z]{1,6}+[-_]?|[+(])?"
    rf"\d(?:[ \t()./\u2010-\u2015-]{{0,3}}+\d){{{DIGITS - 1},}}+[a-z\d]*+"
)

_DIGIT, _SIGN, _CAPITAL = range(1, 4)
_KINDS = np.zeros(256, np.uint8)
for _kind, _members in [(_DIGIT, b"0123456789"), (_SIGN, b"@/.)]}"), (_CAPITAL, b"IUW")]:
    _KINDS[list(_members)] = _kind
_BREAKS = np.isin(np.arange(256), list(b" \t\r\n\0"))
_SEPARATES = np.isin(np.arange(256), list(b" \t()./-?"))
_IS_LETTER = np.array([chr(byte).isalpha() and byte < 128 for byte in range(256)])
_MARGIN = 4  # zero bytes around each text, so that the kernel may look ahead and back


def removed(text: str) -> str:
    """The text with a full stop in place of each address and long number."""
    text = _URL.sub(".", text)
    if "/" in text:
        text = _PATH.sub(".", text)
    if "t" in text and (")" in text or "]" in text or "}" in text):
        text = _DOT.sub(".", _AT.sub("@", text))
    return LONG_NUMBER.sub(".", _ADDRESS.sub(".", text) if "@" in text else text)


def edited(texts: Sequence[str], edit: Callable[[str], str]) -> list[str]:
    """The texts, with `edit` applied around whatever may be an address, a long number or an acronym."""
    narrow = [text if text.isascii() else text.encode("ascii", "replace").decode() for text in texts]
    data = ("\0" * _MARGIN).join(["", *narrow, ""]).encode()  # one byte for each character
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    ends = np.cumsum(sizes + _MARGIN)
    result = list(texts)
    for row, stretches in groupby(
        _suspects(np.frombuffer(data, np.uint8), ends - sizes, ends), itemgetter(0)
    ):
        text, parts, at = texts[row], [], 0
        for _, begin, end in stretches:
            parts += [text[at:begin], edit(text[begin:end])]
            at = end
        result[row] = "".join([*parts, text[at:]])
    return result


@kernel
def _is_sign(data: np.ndarray, at: int) -> bool:
    """At "@", "://", ".com/", ".uk/", "www." or "(at)". Setting bit 32 gives a small letter."""
    byte, before = data[at], data[at - 1] | 32
    if byte == ord("/"):
        return data[at - 1] == ord(":") or data[at - 3] == ord(".") or data[at - 4] == ord(".")
    if byte == ord("."):
        return before == ord("w") and data[at - 2] | 32 == ord("w")
    return byte == ord("@") or (
        before == ord("t") and not _IS_LETTER[data[at - 3 - (data[at - 2] == ord("o"))]]
    )


@kernel
def _is_acronym(data: np.ndarray, at: int) -> bool:
    """At a word that starts as IT, US or WHO does, and has no fourth letter."""
    second = data[at + 1]
    starts = not _IS_LETTER[data[at - 1]] and (second == ord("T") or second == ord("S") or second == ord("H"))
    return starts and not (_IS_LETTER[data[at + 2]] and _IS_LETTER[data[at + 3]])


@kernel
def _suspects(data: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> list[tuple[int, int, int]]:
    """(text, begin, end) around each sign, in order and apart: its word, and two words on either side."""
    found = [(0, 0, 0) for _ in range(0)]
    for d in range(len(begins)):
        digits, first, last, covered = 0, 0, -9, 0
        for at in range(begins[d], ends[d]):
            kind = _KINDS[data[np.uint64(at)]]
            if not kind:
                continue
            if kind == _DIGIT:
                if at - last > 4 or (at - last > 1 and not _SEPARATES[data[at - 1]]):
                    digits, first = 0, at
                digits, last = digits + 1, at
                first = at if digits > DIGITS else first
                if digits < DIGITS:
                    continue
            elif not (_is_sign(data, at) if kind == _SIGN else _is_acronym(data, at)):
                continue
            if at < covered:
                continue
            covered = _past_words(data, at, ends[d], 1, 1)
            begin = _past_words(data, first if kind == _DIGIT else at, begins[d] - 1, -1, 3) + 1 - begins[d]
            end = _past_words(data, covered, ends[d], 1, 2) - begins[d]
            if found and found[-1][0] == d and found[-1][2] >= begin:
                begin = found.pop()[1]
            found.append((d, begin, end))
    return found


@kernel
def _past_words(data: np.ndarray, at: int, limit: int, step: int, words: int) -> int:
    for _ in range(words):
        while at != limit and _BREAKS[data[at]]:
            at += step
        while at != limit and not _BREAKS[data[at]]:
            at += step
    return at
