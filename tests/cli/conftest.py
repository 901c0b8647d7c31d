import csv
import json
import random
import shutil
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from hdptopics import TopicModel
from hdptopics.cli import main
from hdptopics.run.spreadsheet import unguarded

SYLLABLES = ["".join(pair) for pair in product("bdgklmprtvz", "aiou")]


class User:
    """Someone at a terminal, with texts on planted themes whose words tell which theme they are from."""

    @staticmethod
    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(main, [str(a) for a in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, input=None):
        return json.loads(self.run(*arguments, "--json", input=input).stdout)

    def refused(self, *arguments):
        result = self.run(*arguments, status=1)
        assert not result.stdout
        assert result.stderr.splitlines()[-1].startswith("Error: ")
        return result.stderr.splitlines()[-1]

    @staticmethod
    def words(theme):
        return [f"{SYLLABLES[theme]}{syllable}xy" for syllable in SYLLABLES[:20]]

    def texts(self, themes, each, seed=0, length=20):
        rng = random.Random(seed)
        return [" ".join(rng.choices(self.words(t), k=length)) for t in themes for _ in range(each)]

    def ids(self, result):
        """The topic of each theme, by the first word."""
        return {SYLLABLES.index(topic["words"][:2]): topic["id"] for topic in result["topics"]}

    @staticmethod
    def write(path, **columns):
        with Path(path).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return path

    @staticmethod
    def read(path):
        return pd.read_csv(path, keep_default_na=False, dtype=str)

    @staticmethod
    def contents(folder="run"):
        files = (
            path for path in Path(folder).rglob("*") if path.is_file() and not path.name.endswith("lock")
        )
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    def exports(self, folder="run"):
        """What the user sees. Two model files may hold the same model in other bytes."""
        import hdptopics

        files = {name: data for name, data in self.contents(folder).items() if "hdptopics-state" not in name}
        return files | {"model.hdp": hdptopics.load(f"{folder}/model.hdp").topics().to_csv()}

    def check_agreement(self, folder="run"):
        """Every output has the same topics under the same labels, and every row's shares."""
        import hdptopics

        listed = {topic["id"]: topic["label"] for topic in self.json("topics", folder)["topics"]}
        tables = pd.read_csv(f"{folder}/topics.csv"), hdptopics.load(f"{folder}/model.hdp").topics()
        for table in tables:
            assert dict(zip(table["id"], map(unguarded, table["label"]), strict=True)) == listed
        rows, shares = pd.read_csv(f"{folder}/documents.csv"), pd.read_parquet(f"{folder}/shares.parquet")
        assert list(shares["row"]) == list(rows["row"]) == list(range(1, len(rows) + 1))
        ok = rows["status"] == "ok"
        rows, shares = rows[ok], shares[ok].filter(like="share_")
        assert list(shares) == [f"share_{topic}" for topic in sorted(listed)]
        assert shares.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-4)
        assert list(shares.idxmax(axis=1)) == [f"share_{topic:.0f}" for topic in rows["topic"]]
        assert list(map(unguarded, rows["topic_label"])) == [listed[topic] for topic in rows["topic"]]
        page = Path(folder, "report.html").read_text(encoding="utf-8")
        assert all(label in page for label in listed.values())


@pytest.fixture
def user(tmp_path, monkeypatch):
    """The planted words mean nothing, so no encoder is used unless a test names one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(TopicModel.__init__.__kwdefaults__, "encoder", "none")
    return User()


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    user, folder = User(), tmp_path_factory.mktemp("first")
    texts = user.texts([0], 30) + user.texts([1, 2, 3, 4], 80)
    rows = range(len(texts))
    user.write(
        folder / "first.csv",
        key=[f"k{row}" for row in rows],
        day=[f"2024-{row % 6 + 1:02d}-{row % 28 + 1:02d}" for row in rows],
        team=["red" if row % 2 else "blue" for row in rows],
        text=texts,
    )
    columns = "--id", "key", "--date", "day", "--group", "team", "--encoder", "none"
    return folder, user.json("fit", folder / "first.csv", "--out", folder / "run", *columns)


@pytest.fixture
def fitted(user, first_run, tmp_path):
    """`first.csv`, whose smallest theme comes first, and its `run`. Gives each theme's topic."""
    shutil.copytree(first_run[0], tmp_path, dirs_exist_ok=True)
    return user.ids(first_run[1])
