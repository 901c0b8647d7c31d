"""The model file, and writing any file so that it is either whole or absent.

A model file is a safetensors file, so reading one runs no code. Its header has one metadata entry,
`hdptopics`: JSON with the format `version`, the `kind` of model and a `sha256` of the contents. The model's
own metadata is UTF-8 JSON in the byte array `__meta__`, because safetensors limits the size of a header.
"""

import hashlib
import json
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from hdptopics.core.locks import scratch
from hdptopics.errors import InputError

VERSION = 2
_STAMP = "hdptopics"
_META = "__meta__"


class Stored(NamedTuple):
    """What `write` was given. Whoever owns a part of it brings that part up from an older `version`."""

    kind: str
    arrays: dict[str, np.ndarray]
    meta: dict[str, Any]
    version: int


def write(
    path: str | os.PathLike[str], kind: str, arrays: Mapping[str, np.ndarray], meta: Mapping[str, Any]
) -> None:
    """Write numeric or boolean `arrays` and JSON-able `meta` to `path`, atomically."""
    tensors = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    tensors[_META] = np.frombuffer(json.dumps(meta).encode(), np.uint8)
    stamp = {"version": VERSION, "kind": kind, "sha256": _checksum(kind, tensors)}
    with atomic(path) as temporary:
        try:
            save_file(tensors, temporary, {_STAMP: json.dumps(stamp)})
        except SafetensorError as error:
            raise OSError(f"Cannot write {path}: {error}") from error


def read(path: str | os.PathLike[str]) -> Stored:
    """A file of this version or an older one. Anything else raises InputError."""
    if not Path(path).is_file():
        raise InputError(f"There is no model file at {path}.")
    try:
        # Opening checks every claimed shape against the size of the file, before any array is allocated.
        with safe_open(path, framework="numpy") as file:
            stamp = _stamp(path, file.metadata() or {})
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not iterable)
        if stamp["sha256"] != _checksum(stamp["kind"], arrays):
            raise InputError(f"{path} is damaged: its checksum does not match. Restore it from a copy.")
        meta = json.loads(arrays.pop(_META).tobytes())
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    except (SafetensorError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise InputError(
            f"{path} is not an hdptopics model, or is cut short or damaged ({error})."
        ) from error
    return Stored(stamp["kind"], arrays, meta, stamp["version"])


@contextmanager
def atomic(path: str | os.PathLike[str], home: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path with the same name, and put it in place of `path` once it is on disk.

    If the block fails, `path` is untouched and the temporary file is removed. A file that is replaced keeps
    its permissions, and a symbolic link keeps pointing at it. What a killed process leaves goes at the next
    write to that folder, or the next `locks.sweep` of it or of `home`.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
    with ExitStack() as stack:
        try:
            temporary = stack.enter_context(scratch(target.parent, home)) / target.name
            temporary.touch()
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None  # the name the user knows
        mode = stat.S_IMODE((target if target.exists() else temporary).stat().st_mode)
        temporary.chmod(0o600)  # the file that it replaces may be private
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.chmod(mode)
        temporary.replace(target)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Make a rename durable, where folders can be synced: not on Windows, nor on some network drives."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _stamp(path: str | os.PathLike[str], header: dict[str, str]) -> dict[str, Any]:
    if _STAMP not in header:
        raise InputError(f"{path} is a safetensors file, but not an hdptopics model.")
    stamp = json.loads(header[_STAMP])
    if stamp["version"] not in range(1, VERSION + 1):
        raise InputError(
            f"{path} has format version {stamp['version']!r}, and this hdptopics reads up to {VERSION}. "
            "Upgrade hdptopics to open it."
        )
    return stamp


def _checksum(kind: str, arrays: Mapping[str, np.ndarray]) -> str:
    """SHA-256 of the kind, then of each array in order of name: its name, type and shape, and its bytes."""
    digest = hashlib.sha256(kind.encode())
    for name, array in sorted(arrays.items()):
        digest.update(json.dumps([name, array.dtype.name, array.shape]).encode())
        digest.update(array.astype(array.dtype.newbyteorder("<"), copy=False).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
