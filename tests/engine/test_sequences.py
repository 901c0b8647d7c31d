"""Random sequences of everything that changes a model, against a ledger kept beside it."""

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import assert_valid, column_sums, word_counts

from hdptopics import HDP, load
from hdptopics.errors import InputError
from hdptopics.inference.predictive import fit, schedule, stream


class Session:
    def __init__(self, method, seed, path):
        self.rng, self.path, self.width = np.random.default_rng(seed), path, 120
        self.themes = planted.themes(6, self.rng, 200)
        self.totals, self.retired, self.seen = np.zeros(200), set(), set()
        self.model = HDP(method=method, initial_topics=1 + 9 * (seed % 3), random_state=seed, n_jobs=1)
        self.update(60)

    def batch(self, n_docs):
        topics = self.rng.permutation(self.themes)[: self.rng.integers(1, 5)]
        X = planted.documents(topics, n_docs, 25, self.rng)[:, : self.width]
        return sp.vstack([X, X[: n_docs // 4]], format="csr")  # some duplicates

    def update(self, n_docs=None):
        self.width = min(self.width + self.rng.choice([0, 15]), 200)
        X = self.batch(n_docs or self.rng.choice([1, 10, 80]))
        self.model.partial_fit(X)
        self.totals[: self.width] += column_sums(X)

    def merge(self):
        if self.model.n_components_ > 1:
            a, b = self.rng.choice(self.model.topic_ids_, 2, replace=False)
            assert self.model.merge(a, b) == self.model.resolve(a) == self.model.resolve(b)

    def split(self):
        try:
            new = self.model.split(self.rng.choice(self.model.topic_ids_), self.pick(None, self.batch(60)))
        except InputError as error:
            assert "documents" in str(error)
        else:
            assert new == self.model.topic_ids_[-1] and new not in self.seen

    def forget(self):
        words = self.rng.choice(self.width, self.rng.choice([1, 30]))
        self.model.forget_words(words)
        self.totals[words] = 0

    def reload(self):
        before = self.model
        self.pick(before.save, before.checkpoint)(self.path)
        self.model = load(self.path).set_params(n_jobs=1)
        np.testing.assert_array_equal(self.model.components_, before.components_)
        assert self.model.events_ == before.events_

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def check(self):
        model, live = self.model, set(self.model.topic_ids_.tolist())
        np.testing.assert_allclose(word_counts(model).sum(0), self.totals[: self.width], 1e-3, 1e-3)
        assert_valid(model, self.batch(4))
        assert not live & self.retired
        if self.seen:
            assert live - self.seen <= {event.topic for event in model.events_ if event.kind != "merged"}
        self.seen |= live
        self.retired = self.seen - live
        assert self.retired == {event.parents[1] for event in model.events_ if event.kind == "merged"}
        assert all(model.resolve(topic) in live for topic in self.retired)
        assert all(model.resolve(topic) == topic for topic in live)


@pytest.mark.parametrize(
    ("method", "seed"), [*(("predictive", seed) for seed in range(12)), *(("meanfield", s) for s in range(3))]
)
def test_counts_and_ids_survive_any_sequence(method, seed, tmp_path, monkeypatch):
    if seed % 2:  # an archive builds up
        monkeypatch.setattr(fit, "KEPT_CELLS", 2_000)
        monkeypatch.setattr(stream, "WINDOW_CELLS", 2_000)
        monkeypatch.setattr(schedule, "ROUND_CELLS", 2_000)
        monkeypatch.setattr(stream, "STEP_CELLS", 500)
    session = Session(method, seed, tmp_path / "model")
    session.check()
    for _ in range(25):
        session.pick(*[session.update] * 3, session.merge, session.split, session.forget, session.reload)()
        session.check()
