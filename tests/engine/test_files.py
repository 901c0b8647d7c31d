"""What `save` and `checkpoint` write, and what `load` refuses."""

import pickle

import numpy as np
import pytest
from engine.support import SMALL, assert_same, small_model
from sklearn.utils import check_random_state

from hdptopics import HDP, load
from hdptopics.core import storage
from hdptopics.errors import InputError


@pytest.mark.parametrize("write", ["save", "checkpoint"])
def test_a_loaded_model_is_the_same(model, write, tmp_path):
    model.set_params(resolution=2.0, half_life=1e4, random_state=7).partial_fit(SMALL[:20]).merge(1, 2)
    getattr(model, write)(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert_same(loaded, model)
    assert loaded.get_params() == model.get_params() | {"n_jobs": None}
    np.testing.assert_array_equal(loaded.transform(SMALL), model.transform(SMALL))


@pytest.mark.parametrize("generator", [np.random.RandomState(3), None])
def test_saving_draws_from_no_generator(generator, tmp_path):
    model = HDP(n_jobs=1, random_state=generator).fit(SMALL[:5])
    before = pickle.dumps(check_random_state(generator).get_state())
    model.save(tmp_path / "model")
    assert pickle.dumps(check_random_state(generator).get_state()) == before


def test_notes_are_saved(tmp_path):
    model = HDP(n_jobs=1).fit(SMALL[:5])
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").notes_ == model.notes_ != []


def test_save_holds_nothing_about_single_documents(model, tmp_path):
    model.partial_fit(SMALL[:20]).save(tmp_path / "model")
    arrays = storage.read(tmp_path / "model").arrays
    assert sum(array.size for array in arrays.values()) < model.components_.size + 10 * model.n_components_
    with pytest.raises(InputError, match="no documents"):
        load(tmp_path / "model").split(0)


DAMAGE = {
    "cut short": lambda data: data[:-100],
    "a flipped bit": lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
    "empty": lambda data: b"",
    "a pickle": lambda data: pickle.dumps(HDP()),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused(damage, tmp_path):
    path = tmp_path / "model"
    small_model("predictive").save(path)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        load(path)


def test_a_future_version_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(storage, "VERSION", storage.VERSION + 1)
        small_model("predictive").save(tmp_path / "model")
    with pytest.raises(InputError, match="Upgrade"):
        load(tmp_path / "model")


def accepted(path, arrays, meta):
    storage.write(path, "HDP", arrays, meta)
    try:
        load(path)
    except InputError:
        return False
    return True


def test_arrays_that_do_not_fit_together_are_refused(model, tmp_path):
    arrays, meta = model.partial_fit(SMALL[:20])._export(window=True)
    assert accepted(tmp_path / "model", arrays, meta)
    changes = {
        "shorter": lambda a: a[:-1],
        "another axis": lambda a: a[..., None],
        "out of range": lambda a: np.full_like(a, np.nan if a.dtype.kind == "f" else 60_000),
    }
    free = {"state.scores", "state.failures"}  # any number of scores, and any count of failures, is valid
    passed = [
        (name, how)
        for name, array in arrays.items()
        for how, change in changes.items()
        if array.size and name not in free
        if accepted(tmp_path / "model", arrays | {name: change(array)}, meta)
    ]
    assert not passed


@pytest.mark.parametrize(
    "change",
    [
        {"method": "os"}, {"next_id": 2}, {"next_id": 9}, {"posterior": {}}, {"history": [[1]]},
        {"events": [["merged", 0, [0, 1], 0.0, 1]]}, {"events": [["merged", 0, [], 0.0, 1]]},
        {"word_names": ["one"]}, {"parameters": {"max_topics": -1}}, {"parameters": {"colour": 1}},
    ],
    ids=str,
)  # fmt: skip
def test_inconsistent_metadata_is_refused(change, tmp_path):
    arrays, meta = small_model("predictive")._export(window=False)
    assert not accepted(tmp_path / "model", arrays, meta | change)
