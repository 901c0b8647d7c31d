"""The one way to map and reduce over blocks, on this machine's threads or on a Dask cluster."""

from contextlib import AbstractContextManager, nullcontext

from hdptopics.blocks.local import Blocks, Executor, stacked
from hdptopics.core.machine import n_threads
from hdptopics.errors import InputError

__all__ = ["Blocks", "Executor", "executor", "is_dask", "stacked"]


def executor(scheduler: str | None = None, n_jobs: int | None = None) -> AbstractContextManager[Executor]:
    """The workers of the Dask scheduler at an address, or else `n_jobs` threads here."""
    if scheduler is None:
        return nullcontext(Executor(n_threads(n_jobs)))
    try:
        from hdptopics.blocks.cluster import connect
    except ImportError as error:
        raise InputError('A scheduler needs Dask: pip install "hdptopics[dask]"') from error
    return connect(scheduler)


def is_dask(collection: object) -> bool:
    return hasattr(collection, "__dask_graph__")
