"""BLAS without its threads, which go on spinning after a call, on the cores that the kernels need."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)
_turn = RLock()  # the limit is the whole process's, so two overlapping blocks would restore it wrongly


@contextmanager
def one_thread() -> Iterator[None]:
    """While another thread holds a limit of its own, threadpoolctl leaves that one in force."""
    with _turn, _libraries().limit(limits=1, user_api="blas"):
        yield
