"""One text to plain lower-case prose, in which every character outside ASCII is part of a word."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from hdptopics.errors import InputError

_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = _IDEOGRAPHS + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# Each pattern is bounded or cannot backtrack, so that no text takes more than linear time.
_HIDDEN = re.compile(
    r"(?i)<(script|style)\b[^<>]*+>(?:[^<]++|<(?!/?\1))*+</\1\s*>|<!--(?:[^<>]++|<(?!!--)|(?<!--)>)*+>"
)
_LINE_TAG = re.compile(r"(?i)</?(?:br|p|div|li|tr|hr|h[1-6])\b[^<>]*+>")
_TAG = re.compile(r"(?i)<[/!?]?[a-z][\w:-]*+(?:\s[^<>=]*+=[^<>]*+|[\s/]*+|(?<=doctype)[^<>]*+)>")

# Scripts without spaces, and their punctuation. An address in another script ends where they begin.
_WIDE = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff"
_NAME = rf"[^\s!\"(),/:;<>?@\[\\\]{_WIDE}]"
_WIDE_NAME = r"[^\s!\"(),/:;<>?@\[\\\]、。]"
_URL = re.compile(rf"(?i)(?:(?:https?|ftps?)://|www\.)(?:[^\s{_WIDE}]|(?<=[/=.])[^\s、。,]++)++")
_PATH = re.compile(r"(?i)(?<![\w.-])[\w.-]++(?:(?<=\.com|\.org|\.gov|\.edu)|(?<=\.co\.\w\w))/\S*+")
_AT = re.compile(r"(?i) ?[\[({]at[\])}] ?(?=[\w-]++(?:\.\w| ?[\[({]dot))")
_DOT = re.compile(r"(?i) ?[\[({]dot[\])}] ?")
_ADDRESS = re.compile(  # e-mail addresses and @handles
    rf'(?:(?i:mailto:)|"[^"@]{{1,64}}+"(?=@))?'
    rf"(?:(?<!{_NAME}){_NAME}*+(?<![{_WIDE}])|(?<!{_WIDE_NAME}){_WIDE_NAME}*+(?<=[{_WIDE}])(?=@[^@\s.]++\.\w)|)"
    rf"@(?:{_NAME}++(?:(?<=\.){_WIDE_NAME}++)?|{_WIDE_NAME}++)"
)
_SEVEN_DIGITS = r"\d(?:[ \t()./\u2010-\u2015-]{0,3}+\d){6,}+"
_MANY_DIGITS = re.compile(_SEVEN_DIGITS)
_LONG_NUMBER = re.compile(  # with a prefix such as INC-, or the country and bank of an IBAN
    rf"(?i)(?<![a-z\d])(?!0x)(?:[a-z]{{2}}\d\d ?[a-z]{{4}} ?|[a-z]{{1,6}}+[-_]?|[+(])?"
    rf"{_SEVEN_DIGITS}[a-z\d]*+"
)
# Models of format version 1 know only these, and go on reading texts as they were taught.
_ASCII_ADDRESSES = [
    ("/", re.compile(r"https?://[!-~]++")),
    ("www.", re.compile(r"www\.[!-~]++")),
    ("@", re.compile(r"(?<![\w.+-])[\w.+-]*+@[\w.-]++", re.ASCII)),
]

ACRONYMS = ("IT", "US", "WHO")  # function words, but for their capitals
_ACRONYM = re.compile(rf"(?<![\w&-])(?<![A-Z]{{2}} )({'|'.join(ACRONYMS)})(?![\w'’$&-]| [A-Z]{{2}})")
_SPECIAL = {"\xad": "", "\ufe0e": "", "\ufe0f": "", "\u200b": " ", "\u2010": "-"}
_SPECIAL |= {joiner: joiner for joiner in "\u200c\u200d"}
_ASCII = bytes(range(128))
_NO_DIGIT = bytes(range(48)) + bytes(range(58, 217))
_INNER_APOSTROPHE = re.compile("'(?<=[а-яіїєґ]')(?=[яюєї])")  # a letter in Ukrainian


@cache
def pattern(source: str) -> Any:
    """A pattern with Unicode properties. ASCII texts need none, and so never import `regex`."""
    import regex

    return regex.compile(source, regex.VERSION1)


def readable(text: str) -> str:
    """The text without markup, addresses and long numbers. Its case and punctuation stay."""
    text = _without_markup(_normal(html.unescape(text)))
    # Looking for a few characters is much quicker than searching for a pattern.
    if "/" in text or "ww." in text or "WW." in text:
        text = _PATH.sub(".", _URL.sub(".", text))
    if "t]" in text or "t)" in text or "t}" in text:
        text = _DOT.sub(".", _AT.sub("@", text))
    if "@" in text:
        text = _ADDRESS.sub(".", text)
    if _may_hold_digits(text) and _MANY_DIGITS.search(text):
        text = _LONG_NUMBER.sub(".", text)
    return text


def clean(text: str, segment: bool = False, version: int = 2) -> str:
    """`readable`, in lower case. `segment` puts spaces between the words of scripts that have none."""
    if version == 1:
        text = _without_markup(fold(html.unescape(text)))
        for sign, address in _ASCII_ADDRESSES:
            text = address.sub(".", text) if sign in text else text
    else:
        text = _lower_but_acronyms(readable(text))
    if not text.isascii():
        text = _words_only(text, segment)
    # An apostrophe ends a word, and every other contraction then leaves only stop words.
    return text.replace("won't", "will not") if "'" in text else text


def fold(text: str) -> str:
    """One spelling for upper and lower case, and for composed and decomposed letters."""
    return _lower(_normal(text))


def _normal(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text.replace("™", " ").replace("´", "'").replace("’", "'"))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()


def _lower_but_acronyms(text: str) -> str:
    if not ("IT" in text or "US" in text or "WHO" in text) or (text.isupper() and text not in ACRONYMS):
        return _lower(text)
    return "".join(part if at % 2 else _lower(part) for at, part in enumerate(_ACRONYM.split(text)))


def _without_markup(text: str) -> str:
    return _TAG.sub(" ", _LINE_TAG.sub("\n", _HIDDEN.sub(" ", text))) if "<" in text else text


def _may_hold_digits(text: str) -> bool:
    """Whether there may be seven. In UTF-8, a digit outside ASCII has a byte of 217 or more."""
    return len(text.encode(errors="replace").translate(None, _NO_DIGIT)) >= 7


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
