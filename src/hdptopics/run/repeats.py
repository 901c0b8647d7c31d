"""Know the rows that a run has already, when exports overlap or a folder of files has grown.

Two people may well give the same answer, so a text alone never makes a repeat.
"""

from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdptopics.readers.part import key
from hdptopics.run.parts import Rows

TEXT, NAME, REST = range(3)
OVERLAP = 0.8  # an export repeats rows all but exactly; two sets of answers agree by chance far less often


def keys(rows: Rows, id_column: str | None) -> np.ndarray:
    """Rows x 3: hashes of the text, of the id and of all cells but the text. A blank has the hash 0."""
    hashes = np.zeros((len(rows), 3), np.uint64)
    if rows.roles.text:
        own = {key(name): rows.column(name) for name in rows.columns}
        rest = sorted(own.keys() - set(map(key, rows.roles.text)))
        hashes[:, TEXT] = _hashes(rows.text(), "text")
        if id_column and key(id_column) in own:
            hashes[:, NAME] = _hashes(own[key(id_column)], "id")
        for name in rest:  # a blank adds nothing, since other inputs of a command lend blank columns
            hashes[:, REST] ^= _hashes(own[name], f"column {name}")
    return hashes


def _hashes(column: pa.Array, kind: str) -> np.ndarray:
    coded = pc.dictionary_encode(column)
    digests = (
        blake2b(f"{kind}\0{cell}".encode(), digest_size=8).digest() if cell else bytes(8)
        for cell in coded.dictionary.to_pylist()
    )
    return np.frombuffer(b"".join(digests), "<u8")[coded.indices]


def repeated(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Which rows of one input are among the earlier ones, given the `keys` of each."""
    named = old[old[:, NAME] != 0]
    same_id = (new[:, NAME] != 0) & _among(new[:, NAME] ^ new[:, TEXT], named[:, NAME] ^ named[:, TEXT])
    return same_id | (_overlap(new, old) & (new[:, NAME] == 0))


def _overlap(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """Rows that are equal in every column, if that is no chance.

    Take the earlier rows whose other cells (a ticket and a time, or only a day) turn up again. An overlapping
    export repeats their texts too. A new wave, with the same districts or respondents' numbers, repeats few
    of them, or only stock answers, which are those that occur more than once.
    """
    met = old[(old[:, REST] != 0) & _among(old[:, REST], new[:, REST])]
    wholes, counts = np.unique(met[:, REST] ^ met[:, TEXT], return_counts=True)
    new_wholes = new[:, REST] ^ new[:, TEXT]
    again = _among(wholes, new_wholes)
    if not len(met) or counts[again].sum() < OVERLAP * len(met) or 2 * (counts[again] == 1).sum() < len(met):
        return np.zeros(len(new), bool)
    # Each earlier row cancels one copy, so that a further "ok" on the same day stays.
    order = np.argsort(new_wholes, kind="stable")
    copy = np.empty(len(new), int)
    copy[order] = np.arange(len(new)) - np.searchsorted(new_wholes[order], new_wholes[order])
    return _among(new_wholes, wholes) & (copy < counts.take(wholes.searchsorted(new_wholes), mode="clip"))


def _among(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """`np.isin` by hashing, where NumPy would sort both."""
    return pc.is_in(pa.array(these), pa.array(those)).to_numpy(zero_copy_only=False)
