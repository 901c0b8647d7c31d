"""Texts whose subjects are known, and what must hold of any model."""

from copy import deepcopy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from hdptopics import TopicModel, load

EXAMPLES = Path(__file__).parents[2] / "examples"
VERSION_1 = Path(__file__).parents[1] / "fixtures" / "v1"
SURVEY = pd.read_csv(EXAMPLES / "survey.csv")["answer"].fillna("").tolist()
ENCODERS = ("fast", "none")
WORDS = {
    "parcel": "parcel courier delivery tracking customs doorstep depot van package shipping postman dispatch",
    "invoice": "invoice refund charged payment receipt discount billing tax overcharge price credit fee",
    "password": "password login locked username reset authenticator session signin passcode verify token pin",
    "printer": "printer toner cartridge jammed paper firmware ink tray scanner duplex printing nozzle",
    "doctor": "doctor nurse hospital clinic surgery medicine patient prescription ward illness dentist pain",
    "football": "football goal referee striker stadium league penalty coach tackle keeper soccer trophy",
    "flood": "flood basement water leak damp pipe plumber ceiling drain mould dripping tap",
    "music": "music guitar piano concert melody singer drums violin song orchestra choir album",
}
USUAL = tuple(WORDS)[:5]


def about(subjects, each, seed=0):
    """Texts of six words, which take the subjects in turn."""
    rng = np.random.default_rng(seed)
    return [
        " ".join(rng.choice(WORDS[subject].split(), 6, replace=False))
        for _ in range(each)
        for subject in subjects
    ]


TEXTS = about(USUAL, 60)


@cache
def _fitted(encoder, natural):
    return TopicModel(encoder=encoder).fit(SURVEY if natural else TEXTS)


def planted_model(encoder="fast"):
    return deepcopy(_fitted(encoder, False))


def survey_model(encoder="fast"):
    return deepcopy(_fitted(encoder, True))


def topic_of(model, subject):
    """The topic that takes nearly all fresh texts on a subject."""
    topics, counts = np.unique(model.predict(about([subject], 20, seed=99)), return_counts=True)
    assert counts.max() >= 18, f"{subject} is spread over {topics}: {counts}"
    return int(topics[counts.argmax()])


def topics_of(model, subjects=USUAL):
    return [topic_of(model, subject) for subject in subjects]


def counted(texts):
    vectoriser = CountVectorizer()
    return vectoriser.fit_transform(texts), list(vectoriser.get_feature_names_out())


def reopened(model, folder, how="save", **keywords):
    getattr(model, how)(folder / "model.hdp")
    return load(folder / "model.hdp", **keywords)


def births(model):
    return [event.topic for event in model.events_ if event.kind == "born"]


def assert_same(one, other, texts):
    assert one.words_ == other.words_
    assert one.events_ == other.events_
    assert_array_equal(one.topic_ids_, other.topic_ids_)
    assert_array_equal(one.components_, other.components_)
    assert_array_equal(one.transform(texts), other.transform(texts))
    assert one.topics_.labels == other.topics_.labels


def assert_whole(model, texts):
    """Replaying the events gives today's topics, and every view of those agrees."""
    ids, fresh = model.topic_ids_.tolist(), [e.topic for e in model.events_ if e.kind != "merged"]
    n_ids = len(ids) + len(model.events_) - len(fresh)
    live, heirs = set(range(n_ids - len(fresh))), {}
    assert fresh == list(range(len(live), n_ids))
    for event in model.events_:
        assert set(event.parents) <= live, event
        if event.kind == "merged":
            live.remove(event.parents[1])
            heirs[event.parents[1]] = event.topic
        else:
            live.add(event.topic)
    assert sorted(live) == ids
    for topic in range(n_ids):
        heir = topic
        while heir in heirs:
            heir = heirs[heir]
        assert model.resolve(topic) == heir
    assert set(model.labels_) <= live == set(model.subtopics()["topic"])
    assert sorted(topic for theme in model.topics_.themes for topic in theme.topics) == ids
    assert model.components_.shape == (len(ids), len(model.words_))
    assert np.isfinite(model.components_).all()
    shares = model.transform(texts)
    assert shares.shape == (len(texts), len(ids)) and (shares >= 0).all()
    assert_allclose(shares.sum(axis=1), 1)
