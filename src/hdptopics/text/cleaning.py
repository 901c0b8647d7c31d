"""One text to plain lower-case prose, in which every character outside ASCII is part of a word."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from hdptopics.errors import InputError
from hdptopics.text import private

_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = _IDEOGRAPHS + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Each pattern is bounded or cannot backtrack, so that no text takes more than linear time.
_HIDDEN = re.compile(
    r"(?i)<(script|style)\b[^<>]*+>(?:[^<]++|<(?!/?\1))*+</\1\s*>|<!--(?:[^<>]++|<(?!!--)|(?<!--)>)*+>"
)
_LINE_TAG = re.compile(r"(?i)</?(?:br|p|div|li|tr|hr|h[1-6])\b[^<>]*+>")
_TAG = re.compile(r"(?i)<[/!?]?[a-z][\w:-]*+(?:\s[^<>=]*+=[^<>]*+|[\s/]*+|(?<=doctype)[^<>]*+)>")

# Models of format version 1 know only these, and go on reading texts as they were taught.
_ASCII_ADDRESSES = [
    ("/", re.compile(r"https?://[!-~]++")),
    ("www.", re.compile(r"www\.[!-~]++")),
    ("@", re.compile(r"(?<![\w.+-])[\w.+-]*+@[\w.-]++", re.ASCII)),
]

ACRONYMS = ("IT", "US", "WHO")  # function words, but for their capitals
_ACRONYM = re.compile(rf"(?<![\w&-])(?<![A-Z]{{2}} )(?=(?:{'|'.join(ACRONYMS)})(?![\w'$&-]| [A-Z]{{2}}))")
_MARK = "\x01"  # before an acronym, while its text is put in lower case
_SPECIAL = {"\xad": "", "\ufe0e": "", "\ufe0f": "", "\u200b": " ", "\u2010": "-"}
_SPECIAL |= {joiner: joiner for joiner in "\u200c\u200d"}
_ASCII = bytes(range(128))
_INNER_APOSTROPHE = re.compile("'(?<=[а-яіїєґ]')(?=[яюєї])")  # a letter in Ukrainian


@cache
def pattern(source: str) -> Any:
    """A pattern with Unicode properties. ASCII texts need none, and so never import `regex`."""
    import regex

    return regex.compile(source, regex.VERSION1)


def readable(texts: Sequence[str]) -> list[str]:
    """The texts without markup, addresses and long numbers. Their case and punctuation stay."""
    texts = private.edited(_unmarked(texts), private.removed)
    return [text if text.isascii() else private.LONG_NUMBER.sub(".", text) for text in texts]  # other digits


def clean(texts: Sequence[str], segment: bool = False, version: int = 2) -> list[str]:
    """`readable`, in lower case. `segment` puts spaces between the words of scripts that have none."""
    if version == 1:
        texts = list(map(_clean_as_version_1, texts))
    else:
        texts = private.edited(_unmarked(texts), _removed_and_marked)
        texts = [text.lower() if text.isascii() else _lower(text) for text in texts]
        texts = [_respelled(text) if "'" in text or _MARK in text else text for text in texts]
    return [text if text.isascii() else _words_only(text, segment) for text in texts]


def fold(text: str) -> str:
    """One spelling for upper and lower case, and for composed and decomposed letters."""
    return _lower(_normal(text))


def _normal(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text.replace("™", " ").replace("´", "'").replace("’", "'"))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()


def _unmarked(texts: Sequence[str]) -> list[str]:
    return [
        _without_markup(_normal(html.unescape(text)))
        if "<" in text or "&" in text or not text.isascii()
        else text
        for text in texts
    ]


def _removed_and_marked(text: str) -> str:
    text = private.removed(text)
    if ("IT" in text or "US" in text or "WHO" in text) and (text in ACRONYMS or not text.isupper()):
        return _ACRONYM.sub(_MARK, text)
    return text


def _respelled(text: str) -> str:
    """Any apostrophe but that of "n't" ends a word."""
    for acronym in ACRONYMS if _MARK in text else ():
        text = text.replace(_MARK + acronym.lower(), acronym)
    return text.replace("n't", "nt")


def _clean_as_version_1(text: str) -> str:
    text = _without_markup(fold(html.unescape(text)))
    for sign, address in _ASCII_ADDRESSES:
        text = address.sub(".", text) if sign in text else text
    return text.replace("won't", "will not")


def _without_markup(text: str) -> str:
    return _TAG.sub(" ", _LINE_TAG.sub("\n", _HIDDEN.sub(" ", text))) if "<" in text else text


def _words_only(text: str, segment: bool) -> str:
    if segment:
        text = pattern(f"[{_UNSPACED}]+").sub(lambda run: f" {' '.join(split_words(run[0]))} ", text)
        text = pattern(r" \p{Hiragana}{1,2}(?= )").sub(" .", text)  # Japanese particles and endings
    for character in set(text.encode(errors="replace").translate(None, _ASCII).decode()):
        if (plain := _plain(character)) != character:
            text = text.replace(character, plain)
    return _INNER_APOSTROPHE.sub("ʼ", text).replace(".\u200d", ".")  # a joiner between emoji


@lru_cache(20_000)
def _plain(character: str) -> str:
    """Letters, marks and zero-width joiners make words. All else is punctuation."""
    if character in _SPECIAL:
        return _SPECIAL[character]
    category = unicodedata.category(character)
    return character if category[0] == "L" or category in ("Mn", "Mc") else "."


def split_words(run: str) -> list[str]:
    """Cut a run of letters into words, by ICU's dictionaries."""
    try:
        from icu4py.breakers import WordBreaker
    except ImportError:
        raise InputError(
            "These texts have no spaces between words (Chinese, Japanese, Thai or similar). "
            'Install the "segment" extra, hdptopics[segment], or just its library: pip install icu4py'
        ) from None
    return list(WordBreaker(run, "und"))


def lacks_spaces(texts: Iterable[str]) -> bool:
    """Whether a good part of the texts is in runs of Chinese, Japanese or Thai too long to be words."""
    texts = list(texts)
    wide = "\n".join(text for text in texts if not text.isascii())
    if not wide:
        return False
    runs = rf"[{_IDEOGRAPHS}]{{5,}}|[{_UNSPACED}]{{15,}}", f"[{_UNSPACED}]+"
    unspaced, script = (sum(map(len, pattern(run).findall(wide))) for run in runs)
    return unspaced > max(0.3 * script, 0.02 * sum(map(len, texts)))
