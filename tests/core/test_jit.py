"""Kernels are cached, and the cache neither serves old code nor stops a fit."""

import os
import shutil
import subprocess
import sys

import pytest

from hdptopics.core import jit

FILES = {
    "lanes": "from numba.extending import intrinsic\n"
    "@intrinsic\n"
    "def one(_, x):\n"
    "    return x(x), lambda context, *_: context.get_constant(x, 1)\n",
    "sizes": "SIZE = 10\n",
    "inner": "from made.jit import kernel\nfrom made.lanes import one\n"
    "@kernel\n"
    "def inner(x):\n"
    "    return one(x)\n",
    "outer": "from made.inner import inner, kernel\nfrom made.sizes import SIZE\n"
    "@kernel\n"
    "def outer(x):\n"
    "    return inner(x) + SIZE + 1 // x\n",
}
CALL = "from made.outer import outer; print(outer(0), sum(outer.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    (folder := tmp_path / "made").mkdir()
    shutil.copy(jit.__file__, folder)
    for name, source in FILES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def call(package, before=""):
    """The kernel's result in a new process, and whether it came from the cache."""
    settings = {"cwd": package.parent, "env": os.environ | {"NUMBA_CACHE_DIR": str(package / "cache")}}
    done = subprocess.run([sys.executable, "-Bc", before + CALL], capture_output=True, text=True, **settings)
    return done.stdout.strip() or done.stderr


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_the_cache_notices_edits_to_other_files_and_to_the_options(package):
    assert [call(package), call(package)] == ["11 0", "11 1"]
    edit(package / "lanes.py", "x, 1", "x, 2")
    assert call(package) == "12 0"
    edit(package / "sizes.py", "10", "20")
    assert call(package) == "22 0"
    edit(package / "jit.py", '"numpy"', '"python"')
    assert "ZeroDivisionError" in call(package)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_on_a_full_disk_kernels_run_uncached(package):
    room_for_the_index = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); "
    assert call(package) == "11 0"
    edit(package / "outer.py", "+ SIZE", "- SIZE")
    assert [call(package, room_for_the_index), call(package)] == ["-9 0", "-9 0"]
