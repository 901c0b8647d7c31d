"""The parameters of `TopicModel` that concern text, checked."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.text import languages
from hdptopics.text.tokens import Tokenizer
from hdptopics.text.vocabulary import MAX_WORDS


class TextSettings(NamedTuple):
    language: str | None
    stop_words: list[str]
    tokenizer: Tokenizer | None
    stem: bool
    phrases: bool
    boilerplate: bool
    min_documents: int | None
    max_words: int
    passage_words: int | None
    keep_words: list[str]


def checked(parameters: Mapping[str, Any]) -> TextSettings:
    given: dict[str, Any] = {name: parameters.get(name) for name in TextSettings._fields}
    if given["language"] is not None:
        languages.parse(given["language"])
    given["stop_words"] = _words(given["stop_words"], "stop_words", " For a language's own, set language.")
    given["keep_words"] = _words(given["keep_words"], "keep_words")
    if given["tokenizer"] is not None and not callable(given["tokenizer"]):
        raise InputError("tokenizer must be a function from a text to a list of words.")
    for name in ("min_documents", "passage_words", "max_words"):
        value = given[name]
        if value is None and name != "max_words":
            continue
        if not isinstance(value, Integral) or not 1 <= int(value) <= MAX_WORDS:
            raise InputError(f"{name} must be a whole number from 1 to {MAX_WORDS:,}, not {value!r}.")
    return TextSettings(**given)


def _words(words: Any, name: str, hint: str = "") -> list[str]:
    words = () if words is None else words
    if isinstance(words, str) or not hasattr(words, "__len__") or not all(isinstance(w, str) for w in words):
        raise InputError(f"{name} must be a list or set of words.{hint}")
    return sorted(words)
