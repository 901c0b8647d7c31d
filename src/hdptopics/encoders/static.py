"""A text's vector as the sum of those of its word pieces, from the `wordllama` package's table."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array

from hdptopics.encoders.pieces import read_tokenizer

DIMENSIONS = 256
_WORD = re.compile(r"\w+")


def encode(texts: Sequence[str]) -> np.ndarray:
    """Each distinct word is cut into pieces once. Case and punctuation say little here, so they go."""
    tokenizer, table = _model()
    split = [text.lower().split() for text in texts]
    numbers = {word: number for number, word in enumerate(dict.fromkeys(chain.from_iterable(split)))}
    bare = (word if word.isalnum() else " ".join(_WORD.findall(word)) for word in numbers)
    pieces = [tokenizer.encode(word, add_special_tokens=False).ids for word in bare]
    used, places = np.unique(np.fromiter(chain.from_iterable(pieces), np.int32), return_inverse=True)
    words = _sums(pieces, places, table[used].astype(np.float32))
    return _sums(split, np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.int32), words)


def _sums(lists: Iterable[Sequence[Any]], rows: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each list, the sum of as many of the next `rows` of `vectors`, added in their own order."""
    starts = np.cumsum([0, *map(len, lists)])
    return (
        csr_array((np.ones(len(rows), np.float32), rows, starts), (len(starts) - 1, len(vectors))) @ vectors
    )


@cache
def _model() -> tuple[Any, np.ndarray]:
    """Read from the package's files, since its own loader is slow to import and may go to the network."""
    package: Any = find_spec("wordllama")
    folder = Path(package.origin).parent
    (table,) = load_file(folder / "weights" / f"l2_supercat_{DIMENSIONS}.safetensors").values()
    return read_tokenizer(folder / "tokenizers" / "l2_supercat_tokenizer_config.json"), table
