"""Find rows by their words, in the store's index."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdptopics.run.parts import Rows
from hdptopics.run.store import Store

# Where no spaces part the words, each character is indexed by itself, and a word is looked for as a phrase.
_UNSPACED = r"([\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])"
_TERM = re.compile(r'["“”]([^"“”]*)["“”]?|([^\s"“”]+)')


def entries(rows: Rows, first: int) -> Iterable[tuple[int, str]]:
    """What the index holds of a part."""
    return enumerate(_spaced(rows.text()), first + 1) if rows.roles.text else ()


def matches(store: Store, words: str) -> np.ndarray:
    """The places, from 0, of the rows with all these words. Nothing in them is taken as FTS5's syntax."""
    cleaned = words.replace("\0", " ").encode(errors="replace").decode()
    terms = _spaced(pa.array([phrase or word for phrase, word in _TERM.findall(cleaned)], pa.string()))
    query = " ".join(f'"{term}"' + "*" * term.endswith("*") for term in terms) or '""'
    return np.fromstring(store.matches(query), np.int64, sep=",") - 1


def _spaced(texts: pa.Array) -> list[str]:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), _UNSPACED, r" \1 ")
    return texts.to_pylist()
