"""Data flows one way through the package, and `--help` loads nothing heavy."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import hdptopics

ROOT = Path(hdptopics.__file__).parent
#: A part may import itself and those before it.
LAYERS = [
    "errors", "core", "inference", "blocks", "text", "readers", "tree", "findings", "report", "encoders",
    "meaning", "models", "run", "workbench", "cli", "__main__",
]  # fmt: skip
EXPORTS = {"HDP": "models", "TopicModel": "models", "Run": "run", "load": "run"}


def imported_parts(path):
    """The parts that a file imports, anywhere in it."""
    package = ".".join(path.relative_to(ROOT.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = (
                resolve_name("." * node.level + (node.module or ""), package)
                if "level" in node._fields
                else ""
            )
            for alias in node.names:
                top, part, *_ = [*f"{base}.{alias.name}".strip(".").split("."), None]
                if top == "hdptopics" and part not in (None, "__version__"):
                    yield EXPORTS.get(part, part)


def test_every_part_has_a_layer():
    parts = {path.relative_to(ROOT).parts[0].removesuffix(".py") for path in ROOT.rglob("*.py")}
    assert parts == {*LAYERS, "__init__"}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_part_imports_only_from_those_above_it(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    paths = [*ROOT.glob(f"{layer}.py"), *ROOT.glob(f"{layer}/**/*.py")]
    assert not [(path.name, part) for path in paths for part in imported_parts(path) if part not in allowed]


def test_help_loads_neither_numba_nor_scikit_learn():
    command = [sys.executable, "-X", "importtime", "-m", "hdptopics", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "Usage" in run.stdout and "click" in loaded
    assert not loaded & {"numba", "sklearn"}
