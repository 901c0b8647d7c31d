"""Know a row that the run already has, when exports overlap or a folder of files has grown.

Only a row with an id can be known, since two people may well give the same answer. The run keeps eight
bytes for each of its rows: a hash of the id and the text, or zero.
"""

from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa

from hdptopics.run.parts import Part, Roles, damaged

SIZE = 8
_KEY = np.dtype(f"<u{SIZE}")


def keys(folder: Path, part: Part) -> bytes:
    roles = part.roles
    if not (roles.id and roles.text):
        return bytes(SIZE * part.rows)
    return _keys(part.read(folder, list({roles.id, roles.text})), roles)


def _keys(rows: pa.Table, roles: Roles) -> bytes:
    return b"".join(
        blake2b(f"{name}\0{text}".encode(), digest_size=SIZE).digest() if name else bytes(SIZE)
        for name, text in zip(rows[roles.id].to_pylist(), rows[roles.text].to_pylist(), strict=True)
    )


class Seen:
    """The keys of `rows` rows, in the file at `path`. `repeats` counts the rows that have been left out."""

    def __init__(self, path: Path, rows: int) -> None:
        self._keys = np.fromfile(path, _KEY)
        if len(self._keys) != rows:
            raise damaged(path)
        self._keys.sort()
        self.repeats = 0

    def fresh(self, rows: pa.Table, roles: Roles) -> pa.Table:
        found = np.frombuffer(_keys(rows, roles), _KEY)
        known = (self._keys.take(self._keys.searchsorted(found), mode="clip") == found) & (found != 0)
        self.repeats += int(known.sum())
        return rows.filter(~known)
