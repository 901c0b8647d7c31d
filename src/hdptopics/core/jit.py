"""The one way in which functions become Numba kernels."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Result = TypeVar("Result")

# Not `fastmath=True`, which would assume that nothing is NaN or infinite.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile on first call, cached on disk where any folder is writable.

    Numba notices edits only in a kernel's own file, so kernels that call each other share a file.
    """
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no writable cache folder
        return numba.njit(**_OPTIONS)(function)
