"""Limits that a parent process or a container sets are kept."""

import os

import psutil
import pytest

from hdptopics.core import machine


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A host of 64 cores. Calling it writes our control groups and their files."""
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "own")

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")

    return write


@pytest.mark.parametrize(("value", "threads"), [("1", 1), ("4,2", 4), ("100", 64), ("", 64), ("0", 64)])
def test_omp_num_threads_is_kept_unless_a_number_is_asked_for(host, monkeypatch, value, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert [machine.n_threads(n) for n in (None, -1, -2, 3)] == [threads, threads, max(1, threads - 1), 3]


CONTAINERS = {
    "version 2": {"own": "0::/", "cpu.max": "150000 100000", "memory.max": "2000000"},
    "a step of a limited job": {
        "own": "0::/job/step",
        "job/cpu.max": "200000 100000",
        "job/memory.max": "2000000",
        "job/step/cpu.max": "max 100000",
        "job/step/memory.max": "max",
    },
    "version 1": {
        "own": "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc",
        "cpu/cpu.cfs_quota_us": "200000",
        "cpu/cpu.cfs_period_us": "100000",
        "memory/memory.limit_in_bytes": "2000000",
    },
}


@pytest.mark.parametrize("kind", CONTAINERS)
def test_a_container_has_its_own_cores_and_memory(host, kind):
    host(CONTAINERS[kind])
    assert (machine.n_threads(), machine.memory()) == (2, 2_000_000)


def test_without_limits_the_host_counts(host):
    unlimited = {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}
    for files in ({}, unlimited | {"memory/memory.limit_in_bytes": str(2**63 - 4096)}):
        host(files)
        assert (machine.n_threads(), machine.memory()) == (64, psutil.virtual_memory().total)
