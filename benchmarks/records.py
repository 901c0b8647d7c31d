"""Results on disk, one JSON object a line, each with the versions and hardware that produced it."""

import json
import os
import platform
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import psutil

Record = dict[str, Any]

RESULTS = Path(__file__).parent / "results"
PACKAGES = ("hdptopics", "numba", "numpy", "tomotopy", "topica", "scikit-learn")


@cache
def environment() -> Record:
    processor = platform.processor()
    with suppress(OSError, IndexError):  # Linux tells the model's name nowhere else
        processor = Path("/proc/cpuinfo").read_text("utf-8").split("model name\t: ")[1].splitlines()[0]
    memory = psutil.virtual_memory().total / 2**30
    system = f"{platform.system()} {platform.machine()}"
    versions = {found.name: found.version for found in metadata.distributions() if found.name in PACKAGES}
    return {
        "hardware": f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, {system}",
        "versions": {"Python": platform.python_version(), **dict(sorted(versions.items()))},
    }


def append(path: Path, record: Record) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(record | environment()) + "\n")


def read(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def caption(record: Record) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in record["versions"].items())
    return f"{record['hardware']}. {versions}."


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
