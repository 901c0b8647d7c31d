"""The one way in which functions become Numba kernels."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

Result = TypeVar("Result")

# Not `fastmath=True`, which would assume that nothing is NaN or infinite.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile on first call, cached on disk where any folder is writable and has room."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """Numba's own notices edits only in a kernel's file, and fails the call if it cannot write."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        parts = [Path(__file__).read_bytes(), *_ingredients(self._py_func, set())]
        digest = hashlib.sha256(b"\0".join(parts)).hexdigest()
        return *super()._index_key(signature, codegen), digest, numba.config.BOUNDSCHECK  # type: ignore[attr-defined]

    def save_overload(self, signature: Any, data: Any) -> None:
        try:
            super().save_overload(signature, data)
        except OSError:
            with suppress(OSError):  # the index is written first, and may now point at older code
                Path(self._cache_file._index_path).unlink()


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The constants that are compiled into a kernel, and the files of this package whose code is."""
    seen.add(function)
    package = function.__module__.partition(".")[0]
    for value in map(function.__globals__.get, _names(function.__code__)):
        module = inspect.getmodule(value)
        if isinstance(value, int | float):
            yield repr(value).encode()
        elif module and module.__name__.partition(".")[0] == package:
            yield Path(inspect.getfile(module)).read_bytes()
            if (called := getattr(value, "py_func", None)) and called not in seen:
                yield from _ingredients(called, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names(inner)
