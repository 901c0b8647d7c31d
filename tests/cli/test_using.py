import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from hdptopics.core.compiling import NOTICE
from hdptopics.run import layout


def test_apply_scores_as_fit_did_and_learns_nothing(user, fitted):
    before = user.contents()
    user.run("apply", "run", "first.csv", "--out", "again.csv")
    user.run("apply", "run", "first.csv", "--out", "again.parquet")
    assert Path("again.csv").read_bytes() == before["documents.csv"]
    shares, table = pd.read_parquet("run/shares.parquet").drop(columns="id"), pd.read_parquet("again.parquet")
    assert table[["row", *(f"share_{topic}" for topic in range(5))]].equals(shares)
    assert user.contents() == before


def test_a_document_scores_alike_alone_and_in_a_batch(user, fitted):
    half = " ".join(user.texts([1, 2], 1, length=40))
    user.run("apply", "run", "-", "--out", "one.csv", input=half)
    user.run("apply", "run", user.write("in.csv", text=[*user.texts([3], 9), half]), "--out", "ten.csv")
    alone, among = (pd.read_csv(name).drop(columns="row").iloc[-1] for name in ("one.csv", "ten.csv"))
    assert alone.equals(among)
    assert {alone["topic"], alone["topic_2"]} == {fitted[1], fitted[2]}
    assert alone["topic_share"] + alone["topic_2_share"] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("out", ["first.csv", "run/documents.csv", "run/shares.parquet/x.parquet", "x.ods"])
def test_apply_writes_over_no_input_and_nothing_of_the_run(user, fitted, out):
    before = user.contents(".")
    assert "--out" in user.refused("apply", "run", "first.csv", "--out", out)
    assert user.contents(".") == before


def test_evaluate_prefers_texts_like_the_model_and_ignores_repetition(user, fitted):
    texts = user.texts([1, 2], 10, 1)
    once = user.json("evaluate", "run", user.write("once.csv", text=texts))
    often = user.json("evaluate", "run", user.write("often.csv", text=texts * 50))
    mixed = [" ".join(user.texts(range(5), 1, seed, 4)) for seed in range(20)]
    assert often["score"] == pytest.approx(once["score"], abs=1e-5)
    assert once["perplexity"] == pytest.approx(20, rel=0.2)  # a theme is twenty equally likely words
    assert user.json("evaluate", "run", user.write("mixed.csv", text=mixed))["score"] < once["score"] - 1
    assert all(-1 <= topic["coherence"] <= 1 for topic in once["topics"])
    assert "not a held-out" in user.run("evaluate", "run", "first.csv").stderr
    assert "nothing to score" in user.refused("evaluate", "run", user.write("none.csv", text=["unheard of"]))


def test_what_is_not_a_run_is_refused(user, fitted):
    assert "not a run folder" in user.refused("topics", ".")
    manifest = Path("run", layout.STATE, layout.MARKER)
    manifest.write_text(json.dumps({"version": 3}))
    assert "Upgrade" in user.refused("topics", "run")
    manifest.write_text("{")
    assert "damaged" in user.refused("topics", "run")
    user.run("fit", "first.csv", "--out", "run", "--overwrite")


def test_only_the_run_that_compiles_says_so(fitted, tmp_path):
    command = [sys.executable, "-m", "hdptopics", "evaluate", "run", "first.csv", "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    first, second = (subprocess.run(command, env=environment, capture_output=True, text=True) for _ in "12")
    assert (first.stderr.count(NOTICE), second.stderr.count(NOTICE)) == (1, 0)
    assert json.loads(first.stdout) == json.loads(second.stdout)
