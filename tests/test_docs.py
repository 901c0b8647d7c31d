"""The manual's examples run as written, and its links and tables of parameters are true."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from hdptopics import HDP, TopicModel
from hdptopics.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SET_UP = ("make", "pip", "git")


def read(page):
    return PAGES[page].read_text(encoding="utf-8")


def examples(page):
    return [(language, code) for language, code in FENCE.findall(read(page)) if language != "text"]


def run_commands(code):
    """In this process, so that the libraries load once and no shell is needed."""
    for line in code.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if not words or words[0] in SET_UP:
            continue
        assert words[0] == "hdptopics", f"Fence other programs as text: {line}"
        arguments, target = (words[1:-2], words[-1]) if words[-2:-1] == [">"] else (words[1:], None)
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        if target:
            Path(target).write_bytes(result.stdout_bytes)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)])
def test_examples_run_in_order(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in examples(page):
        assert language in ("python", "sh"), f"Fence this as python, sh or text: {code}"
        if language == "python":
            exec(compile(code, page, "exec"), names)
        else:
            run_commands(code)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", FENCE.sub("", read(page)))
    assert not [target for target in targets if not (PAGES[page].parent / target).exists()]


def test_the_python_reference_gives_each_parameter_its_default():
    rows = re.findall(r"^\| `(\w+)` \| `([^`]+)` \|", read("python.md"), re.MULTILINE)
    assert {name: eval(default) for name, default in rows} == TopicModel().get_params()


@pytest.mark.parametrize("estimator", [HDP, TopicModel])
def test_the_python_reference_names_everything_public(estimator):
    ours = (base for base in estimator.__mro__ if base.__module__.startswith("hdptopics"))
    public = {name for base in ours for name in vars(base) if not name.startswith(("_", "set_"))}
    assert public <= set(re.findall(r"`(\w+)[`(]", read("python.md")))
