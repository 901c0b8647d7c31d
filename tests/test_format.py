"""Model files of version 1 keep opening. The fixtures were written by 0.1.0, and must never be rewritten."""

import json
from pathlib import Path

import numpy as np
import pytest

from hdptopics import load
from hdptopics.core import storage

FOLDER = Path(__file__).parent / "fixtures" / "v1"
STORED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture(params=sorted(STORED["models"]))
def name(request):
    return request.param


def documents(name):
    return STORED["texts"] if name.startswith("texts") else np.array(STORED["counts"])


def as_version_2(record):
    """Two names changed, an empty array took the place of null, and `stage` alone says `done`."""
    renamed = {
        name.replace("state.news", "state.changed").replace("state.held", "state.in_window"): value
        for name, value in record.items()
    }
    if "hdp" in record:
        return renamed | {"hdp": as_version_2(record["hdp"])}
    if record.get("method") == "predictive" and record["state"]:
        state = {name: value for name, value in record["state"].items() if value is not None}
        assert state.pop("done") == (state["stage"] == "done")
        return renamed | {"state": state}
    return renamed


def assert_holds(new, old):
    """A later release may add keys, at any depth."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(new[key], value)
    else:
        np.testing.assert_equal(new, old)


def test_it_opens_whole(name, tmp_path):
    model = load(FOLDER / name)
    (model.checkpoint if "checkpoint" in name else model.save)(tmp_path / name)
    new, old = storage.read(tmp_path / name), storage.read(FOLDER / name)
    assert (new.kind, new.version, old.version) == (old.kind, 2, 1)
    assert_holds(new.arrays, as_version_2(old.arrays))
    assert_holds(new.meta, as_version_2(old.meta))


def test_it_gives_its_stored_shares(name):
    shares = load(FOLDER / name).transform(documents(name))
    np.testing.assert_allclose(shares, STORED["models"][name]["shares"], atol=0.01)


def test_it_goes_on_learning(name):
    model = load(FOLDER / name)
    hdp = getattr(model, "hdp_", model)
    tokens, updates = hdp.topic_sizes_.sum(), hdp.n_updates_
    model.partial_fit(documents(name))
    hdp = getattr(model, "hdp_", model)
    assert hdp.topic_ids_.tolist() == STORED["models"][name]["ids"]
    assert hdp.n_updates_ == updates + 1
    assert hdp.topic_sizes_.sum() - tokens == pytest.approx(STORED["models"][name]["tokens"], rel=0.01)


@pytest.mark.parametrize("name", ["texts-saved.hdp", "texts-checkpoint.hdp"])
def test_labels_and_merges_last(name):
    model = load(FOLDER / name)
    retired, survivor = STORED["merge"]
    assert model.resolve(retired) == survivor
    assert model.labels_ == {survivor: "Café et thé"}


def test_the_page_names_every_array_and_key(name, tmp_path):
    page = (Path(__file__).parents[1] / "docs" / "format.md").read_text(encoding="utf-8")
    load(FOLDER / name).checkpoint(tmp_path / name)
    _, arrays, meta, _ = storage.read(tmp_path / name)
    hdp = meta.get("hdp", meta)
    keys = [*meta, *meta.get("text", ()), *hdp, *hdp["posterior"], *hdp["parameters"], *(hdp["state"] or ())]
    assert not [
        key for key in [*keys, *(array.rpartition(".")[2] for array in arrays)] if f"{key}`" not in page
    ]
