"""Languages and their function words, which are in languages.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Self

import numpy as np

from hdptopics.errors import InputError
from hdptopics.text import kernels, negation
from hdptopics.text.cleaning import ACRONYMS, fold
from hdptopics.text.tokens import cased_keys, keys_of

_ACCENTS = re.compile("[\u0300-\u036f\u0653-\u0655]")
_BARE = str.maketrans("ıłđø", "ildo")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


@dataclass(frozen=True)
class Grammar:
    """What a model knows of one language. It is stored whole, so that a later list changes no model."""

    code: str  # empty for English where no language was detected
    lists: Mapping[str, Sequence[str]]  # by the names in `negation.ROLES`
    negations: Mapping[str, str] = field(default_factory=dict)  # how each is shown
    denies: str = "next"
    capitals: str = ""
    clues: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # hashes of its commonest words

    def roles(self, keys: np.ndarray) -> np.ndarray:
        """For each word's hash, its flags (see `negation`)."""
        known, roles = self._roles
        return roles[kernels.look_up(keys, known)]

    @cached_property
    def _roles(self) -> tuple[np.ndarray, np.ndarray]:
        """Hashes and their flags, with a last entry for all other words."""
        lists = {name: cased_keys(words) for name, words in self.lists.items()}
        known = np.setdiff1d(np.concatenate(list(lists.values())), keys_of(ACRONYMS))
        roles = sum(negation.ROLES[name] * np.isin(known, keys) for name, keys in lists.items())
        return known, np.append(roles, 0).astype(np.uint16)

    def export(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("code", "lists", "negations", "denies", "capitals")}

    @classmethod
    def listed(cls, code: str) -> Self:
        entry = _catalogue()[code]
        lists = {name: _spellings(entry.get(name, ""), entry) for name in negation.ROLES}
        lists |= {"words": sorted(stop_words(code)), "negations": sorted(negations(code))}
        return cls(code, lists, negations(code), entry.get("denies", "next"), entry.get("capitals", ""))


def codes() -> list[str]:
    """English is first."""
    return list(_catalogue())


def parse(language: str) -> tuple[str, ...]:
    """The codes for "fr", "French", "pt-BR" or "en,fr"; none for "none"."""
    names = [name.strip().replace("_", "-").split("-")[0] for name in str(language).lower().split(",")]
    if names == ["none"]:
        return ()
    known = {name: code for code, entry in _catalogue().items() for name in (code, entry["name"])}
    if not known.keys() >= set(names):
        raise InputError(
            f'There is no stop list for language {language!r}. Use "none", or one of {", ".join(codes())}.'
        )
    return tuple(dict.fromkeys(known[name] for name in names))


@cache
def stop_words(code: str) -> frozenset[str]:
    entry = _catalogue()[code]
    return frozenset([*_spellings(f"{entry['words']} {entry.get('turns', '')}", entry), *negations(code)])


def negations(code: str) -> dict[str, str]:
    """How each is shown."""
    entry = _catalogue()[code]
    own = {form: form for form in _spellings(entry.get("negations", ""), entry)}
    return own | {form: shown for shown, forms in entry.get("shown", {}).items() for form in forms.split()}


@cache
def _catalogue() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("languages.toml").read_text(encoding="utf-8"))


def _spellings(words: str, entry: Mapping[str, Any]) -> list[str]:
    """With accents and without, as people type them."""
    words = fold(words)
    bare = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", words))).translate(
        _BARE
    )
    spelled = words.translate(_SPELLED_OUT) if entry["name"] == "german" else ""
    return sorted({*words.split(), *bare.split(), *spelled.split()} - set(entry.get("spared", "").split()))
