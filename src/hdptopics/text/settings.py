"""The parameters of `TopicModel` that concern text, checked."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

from hdptopics.errors import InputError
from hdptopics.text import languages
from hdptopics.text.tokens import Tokenizer
from hdptopics.text.vocabulary import MAX_WORDS


class Settings(NamedTuple):
    language: str | None
    stop_words: list[str]
    tokenizer: Tokenizer | None
    stem: bool
    phrases: bool
    boilerplate: bool
    min_documents: int | None
    max_words: int
    passage_words: int | None


def checked(parameters: Mapping[str, Any]) -> Settings:
    given = {name: parameters[name] for name in Settings._fields}
    if given["language"] is not None:
        languages.parse(given["language"])
    words = () if given["stop_words"] is None else given["stop_words"]
    if isinstance(words, str) or not hasattr(words, "__len__") or not all(isinstance(w, str) for w in words):
        raise InputError("stop_words must be a list or set of words. For a language's own, set language.")
    if given["tokenizer"] is not None and not callable(given["tokenizer"]):
        raise InputError("tokenizer must be a function from a text to a list of words.")
    for name in ("min_documents", "passage_words", "max_words"):
        value = given[name]
        if value is None and name != "max_words":
            continue
        if not isinstance(value, Integral) or not 1 <= int(value) <= MAX_WORDS:
            raise InputError(f"{name} must be a whole number from 1 to {MAX_WORDS:,}, not {value!r}.")
    return Settings(**given)._replace(stop_words=sorted(words))
