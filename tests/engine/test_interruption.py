"""Ctrl-C loses no work and changes no result."""

import copy
import signal

import pytest
from engine.support import SMALL, Blocks, assert_same, assert_valid, small_model

from hdptopics import HDP, load
from hdptopics.core.threads import Threads
from hdptopics.errors import InputError
from hdptopics.inference.predictive import fit
from hdptopics.models.hdp import checkpoints


class Watched(HDP):
    """Counts its rounds, and calls `stop` after each of those in `stops`."""

    rounds, stops = 0, ()

    def stop(self):
        signal.default_int_handler(signal.SIGINT, None)

    def fit(self, X, **options):
        return super().fit(X, callback=self.watch, **options)

    def watch(self, progress):
        assert progress == self.history_[-1]
        self.rounds += 1
        if self.rounds in self.stops:
            self.stop()


def interrupted(path=None, stops=(2,), **parameters):
    model = Watched(n_jobs=1, **parameters)
    model.stops = stops
    with pytest.raises(KeyboardInterrupt):
        model.fit(SMALL, checkpoint=path)
    return model


def test_the_same_call_goes_on_where_it_stopped(method):
    model = interrupted(method=method)
    assert_valid(model, SMALL)
    with pytest.raises(InputError, match="interrupted"):
        model.partial_fit(SMALL)
    assert_same(model.fit(SMALL), small_model(method))
    assert model.rounds == len(model.history_)


@pytest.mark.parametrize(
    ("parameters", "sample"),
    [
        ({}, 10**6),
        ({"initial_topics": 9}, 2000),
        ({"method": "meanfield", "batch_size": 50, "max_topics": 2}, 10**6),
    ],
    ids=["searching", "sorting and counting", "meanfield"],
)
def test_a_file_resumes_after_every_round(parameters, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "SAMPLE_CELLS", sample)
    whole, path = HDP(n_jobs=1, **parameters).fit(SMALL), tmp_path / "checkpoint"
    for done in range(1, len(whole.history_)):
        interrupted(path, (1,), **parameters)
        assert len(load(path).history_) == done
    assert_same(HDP(n_jobs=1, **parameters).fit(Blocks(SMALL[::-1], 40), checkpoint=path), whole)
    assert not list(tmp_path.iterdir())


def test_a_fit_without_a_seed_resumes_too(tmp_path):
    interrupted(tmp_path / "checkpoint", random_state=None)
    model = Watched(n_jobs=1, random_state=None).fit(SMALL, checkpoint=tmp_path / "checkpoint")
    assert model.rounds == len(model.history_) - 2


def test_a_crash_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS", -1)
    model, path = Watched(n_jobs=1), tmp_path / "checkpoint"
    model.stops, model.stop = (3,), lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        model.fit(SMALL, checkpoint=path)
    resumed = Watched(n_jobs=1).fit(SMALL, checkpoint=path)
    assert_same(resumed, small_model("predictive"))
    assert resumed.rounds < len(resumed.history_)


@pytest.mark.parametrize(("X", "seed"), [(SMALL[:100], 0), (SMALL, 1)], ids=["counts", "seed"])
def test_another_job_starts_afresh(X, seed, tmp_path):
    model = interrupted(tmp_path / "checkpoint").set_params(random_state=seed)
    assert_same(model.fit(X, checkpoint=tmp_path / "checkpoint"), HDP(n_jobs=1, random_state=seed).fit(X))


@pytest.mark.parametrize("write", [lambda path: path.write_text("notes"), small_model("predictive").save])
def test_a_checkpoint_never_replaces_another_file(write, tmp_path):
    write(tmp_path / "precious")
    before = (tmp_path / "precious").read_bytes()
    with pytest.raises(InputError, match="precious"):
        HDP().fit(SMALL, checkpoint=tmp_path / "precious")
    assert (tmp_path / "precious").read_bytes() == before


@pytest.fixture
def sigint(monkeypatch):
    """`sigint(n)` sends a real signal when threads are next given work for the nth time."""
    run, left = Threads.map, [0]

    def counted(*arguments):
        left[0] -= 1
        due = not left[0]  # the work may give threads work of its own
        result = run(*arguments)
        if due:
            signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(Threads, "map", counted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start by ignoring it
    yield lambda n: left.__setitem__(0, n)
    signal.signal(signal.SIGINT, before)


def test_a_signal_in_the_middle_of_a_round(method, sigint, tmp_path):
    expected, model = small_model(method), HDP(method=method, n_jobs=2)
    for calls in (1, 30, 41):
        sigint(calls)
        with pytest.raises(KeyboardInterrupt):
            model.fit(SMALL, checkpoint=tmp_path / "checkpoint")
    assert_same(load(tmp_path / "checkpoint").fit(SMALL), expected)
    assert_same(model.fit(SMALL), expected)


def test_an_interrupted_update_is_as_if_it_never_began(model, sigint):
    expected = copy.copy(model).partial_fit(SMALL)
    for calls in (1, 2, 4):
        sigint(calls)
        with pytest.raises(KeyboardInterrupt):
            model.partial_fit(SMALL)
    assert_same(model.partial_fit(SMALL), expected)
