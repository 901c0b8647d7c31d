"""The one way in which functions become Numba kernels."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

# Not `fastmath=True`, which would assume that nothing is NaN or infinite.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def kernel[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile on first call, cached on disk where any folder is writable and has room."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """Numba's own notices edits only in a kernel's file, and fails the call if it cannot write.

    It also numbers a kernel's variants in one index, so two processes that compile at once can swap them.
    Here each variant has its own files, named by all that went into it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._choose_files(signature, context.codegen())
        return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._choose_files(signature, compiled.codegen)
        with suppress(OSError):
            super().save_overload(signature, compiled)

    def _choose_files(self, signature: Any, codegen: Any) -> None:
        target = signature, codegen.magic_tuple(), numba.__version__, vars(numba.config)["BOUNDSCHECK"]
        parts = [repr(target).encode(), Path(__file__).read_bytes(), *_ingredients(self._py_func, set())]
        digest = hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
        self._cache_file = IndexDataCacheFile(self.cache_path, f"{self._impl.filename_base}.{digest}", digest)


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The constants that are compiled into a kernel, and the files of this package whose code is."""
    seen.add(function)
    yield Path(inspect.getfile(function)).read_bytes()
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
