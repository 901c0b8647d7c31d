"""Random sequences of all that a user can do, after each step of which the model must be whole."""

import json

import numpy as np
import pytest
from topic_model.support import (
    SURVEY,
    TEXTS,
    VERSION_1,
    WORDS,
    about,
    assert_whole,
    counted,
    planted_model,
    reopened,
    survey_model,
)

from hdptopics import TopicModel, load
from hdptopics.errors import InputError

OLD_TEXTS = json.loads((VERSION_1 / "expected.json").read_bytes())["texts"]
STARTS = {
    "meaning": lambda: (planted_model("fast"), TEXTS),
    "survey": lambda: (survey_model("fast"), SURVEY),
    "words": lambda: (survey_model("none"), SURVEY),
    "counts": lambda: (TopicModel().fit_counts(*counted(TEXTS)), TEXTS),
    "saved by 0.1.0": lambda: (load(VERSION_1 / "texts-saved.hdp"), OLD_TEXTS),
    "checkpoint of 0.1.0": lambda: (load(VERSION_1 / "texts-checkpoint.hdp"), OLD_TEXTS),
}
STEPS = (
    "update",
    "update",
    "merge",
    "split",
    "regroup",
    "label",
    "correct",
    "codebook",
    "save",
    "checkpoint",
)
#: The refusals that a user can meet by asking for too much.
LIMITS = ("can give from", "cannot be split", "Pass ")


class User:
    """Takes steps, and remembers what the model has been told."""

    def __init__(self, start, seed, folder):
        self.model, self.texts = STARTS[start]()
        self.rng, self.folder, self.counts = np.random.default_rng(seed), folder, start == "counts"
        self.decided, self.placements, self.done = {}, [], []

    def pick(self, n=1):
        return self.rng.choice(self.model.topic_ids_, n, replace=False).tolist()

    def rows(self):
        return [self.model.documents(self.texts)]

    def update(self):
        subjects = self.rng.choice(list(WORDS), self.rng.integers(1, 4), replace=False)
        batch = about(subjects, self.rng.choice([1, 8, 30]), self.rng.integers(1000))
        batch += self.rng.choice(self.texts, 5).tolist()
        names = self.model.labels_
        self.model.partial_fit_counts(*counted(batch)) if self.counts else self.model.partial_fit(batch)
        assert self.model.labels_ == names

    def merge(self):
        if (n := self.model.n_components_) > 1:
            topics = self.pick(min(n, self.rng.integers(2, 4)))
            kept = self.model.merge(*topics)
            assert {self.model.resolve(topic) for topic in topics} == {kept}
            assert self.model.n_components_ == n - len(topics) + 1

    def split(self):
        n, (topic,) = self.model.n_components_, self.pick()
        new = self.model.split(topic, self.texts)
        assert self.model.n_components_ == n + 1 and {topic, new} <= set(self.model.topic_ids_)

    def regroup(self):
        n, names = int(self.rng.integers(1, 2 * self.model.n_components_ + 2)), self.model.labels_
        assert self.model.regroup(n).n_components_ == n and self.model.labels_ == names

    def label(self):
        self.model.label(*self.pick(), f"Name {len(self.done)}")

    def correct(self):
        usable = np.array(self.texts)[self.model.predict(self.texts) >= 0]
        texts = self.rng.choice(usable, self.rng.integers(1, 4), replace=False).tolist()
        topics = [f"Pile {len(self.done)}" if self.rng.random() < 0.3 else self.pick()[0] for _ in texts]
        names = self.model.labels_
        ids = self.model.correct(texts, topics, rows=self.rows())
        self.decided |= dict(zip(texts, ids.tolist(), strict=True))
        assert self.model.labels_.items() >= names.items()

    def codebook(self):
        name, names = str(self.rng.choice(list(WORDS))), self.model.labels_
        self.model.add_codebook({name: about([name], self.rng.integers(3), 7)}, rows=self.rows())
        assert self.model.labels_.items() >= names.items() and name in self.model.labels_.values()

    def save(self):
        self.checkpoint("save")
        self.decided = {}  # a saved model holds nothing of single texts

    def checkpoint(self, how="checkpoint"):
        before, self.model = self.model, reopened(self.model, self.folder, how)
        assert (self.model.events_, self.model.labels_) == (before.events_, before.labels_)

    def step(self, name):
        self.placements.append(self.model.place(*self.rows()))
        self.done.append(name)
        before = self.model.tree_
        try:
            getattr(self, name)()
        except InputError as error:
            if not any(limit in str(error) for limit in LIMITS):
                raise
            assert self.model.tree_ is before
        assert self.model.events_[: len(before.events)] == list(before.events)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("start", STARTS)
def test_a_model_stays_whole(start, seed, tmp_path):
    user = User(start, [seed, list(STARTS).index(start)], tmp_path)
    for name in user.rng.choice(STEPS, 10).tolist():
        user.step(name)
        model = user.model
        assert_whole(model, user.texts[:20])
        for placement in user.placements:
            coded = model.tree_.code(placement)
            assert np.array_equal(coded.topic >= 0, placement.shares.sum(axis=1) > 0), user.done
            assert np.allclose(coded.shares[coded.topic >= 0].sum(axis=1), 1, atol=1e-4), user.done
        if user.decided:
            wanted = [model.resolve(topic) for topic in user.decided.values()]
            assert model.predict(list(user.decided)).tolist() == wanted, user.done
