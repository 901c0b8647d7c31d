"""One text to plain lower-case prose, in which every character outside ASCII is part of a word."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from hdptopics.errors import InputError

# Each pattern is bounded or cannot backtrack, so that no text takes more than linear time.
_HIDDEN = re.compile(
    r"<(script|style)\b[^<>]*+>(?:[^<]++|<(?!/?\1))*+</\1\s*>|<!--(?:[^<>]++|<(?!!--)|(?<!--)>)*+>"
)
_LINE_TAG = re.compile(r"</?(?:br|p|div|li|tr|hr|h[1-6])\b[^<>]*+>")
_TAG = re.compile(r"<[/!?]?[a-z][\w:-]*+(?:\s[^<>=]*+=[^<>]*+|[\s/]*+|(?<=doctype)[^<>]*+)>")
_URL = re.compile(r"https?://[!-~]++")
_BARE_URL = re.compile(r"www\.[!-~]++")
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]*+@[\w.-]++", re.ASCII)  # e-mail addresses and @handles

_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = _IDEOGRAPHS + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SPECIAL = {"\xad": "", "\ufe0e": "", "\ufe0f": "", "\u200b": " ", "\u2010": "-"}
_SPECIAL |= {joiner: joiner for joiner in "\u200c\u200d"}
_ASCII = bytes(range(128))
_INNER_APOSTROPHE = re.compile("'(?<=[а-яіїєґ]')(?=[яюєї])")  # a letter in Ukrainian


@cache
def pattern(source: str) -> Any:
    """A pattern with Unicode properties. ASCII texts need none, and so never import `regex`."""
    import regex

    return regex.compile(source, regex.VERSION1)


def clean(text: str, segment: bool = False) -> str:
    """Drop markup, URLs and addresses. `segment` puts spaces between the words of scripts that have none."""
    if "&" in text:
        text = html.unescape(text)
    text = fold(text)
    if "<" in text:
        text = _TAG.sub(" ", _LINE_TAG.sub("\n", _HIDDEN.sub(" ", text)))
    if "/" in text:  # looking for one character is much quicker than searching for a pattern
        text = _URL.sub(".", text)
    if "www." in text:
        text = _BARE_URL.sub(".", text)
    if "@" in text:
        text = _ADDRESS.sub(".", text)
    if not text.isascii():
        text = _words_only(text, segment)
    # An apostrophe ends a word, and every other contraction then leaves only stop words.
    return text.replace("won't", "will not") if "'" in text else text


def fold(text: str) -> str:
    """One spelling for upper and lower case, and for composed and decomposed letters."""
    if text.isascii():
        return text.lower()
    text = text.replace("™", " ").replace("´", "'").replace("’", "'")
    return unicodedata.normalize("NFKC", text).replace("İ", "i").lower()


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
