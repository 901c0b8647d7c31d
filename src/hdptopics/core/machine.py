"""How many cores and how much memory this process may use, which in a container is not all that it sees."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from numbers import Integral
from pathlib import Path

import psutil

from hdptopics.errors import InputError

MAX_THREADS = 256
GROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def n_threads(n_jobs: int | None = None) -> int:
    """None and -1 mean every core that this process may use, -2 all but one, and so on."""
    if not (n_jobs is None or (isinstance(n_jobs, Integral) and n_jobs != 0)):
        raise InputError(f"n_jobs must be None or a whole number other than 0, not {n_jobs!r}.")
    return min(int(n_jobs) if n_jobs and n_jobs > 0 else max(1, _cores() + 1 + (n_jobs or -1)), MAX_THREADS)


def memory() -> int:
    """Bytes."""
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(limit for (limit,) in limits)])


def _cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    limits += [math.ceil(quota / period) for quota, period in quotas]
    with suppress(ValueError):  # joblib and Dask set this in their workers; it may list nested levels
        limits.append(int(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]))
    return min(limit for limit in limits if limit > 0)


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each of our Linux control groups that sets a limit in them.

    Version 1 has a tree of groups for each controller, and version 2 one tree with no name.
    """
    own = Path()
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(path.lstrip("/"))
    for group in (own, *own.parents):
        with suppress(OSError):
            words = [
                word for name in names for word in (GROUPS / controller / group / name).read_text().split()
            ]
            if words and all(map(str.isdecimal, words)):  # no limit is "max" or -1
                yield list(map(int, words))
