"""Corpora and streams with more distinct texts than the model keeps."""

import sys

import numpy as np
import pytest
from topic_model.support import (
    TEXTS,
    USUAL,
    about,
    assert_same,
    assert_whole,
    births,
    reopened,
    topic_of,
    topics_of,
)

from hdptopics import TopicModel
from hdptopics.core import storage
from hdptopics.meaning import window
from hdptopics.text import corpus

WINDOW, MOST_ROWS = window.MOST_ROWS, 200


@pytest.fixture(autouse=True)
def small_window(monkeypatch):
    for name, module in list(sys.modules.items()):
        if name.startswith("hdptopics.") and getattr(module, "MOST_ROWS", None) is WINDOW:
            monkeypatch.setattr(module, "MOST_ROWS", MOST_ROWS)


def n_kept(model, folder):
    model.checkpoint(folder / "state")
    return len(storage.read(folder / "state").arrays["meaning.window.keys"])


def test_a_sample_stands_for_the_corpus_in_any_order_and_blocks(encoder, monkeypatch, tmp_path):
    texts = about([*USUAL, "parcel", "parcel", "parcel"], 150)
    model = TopicModel(encoder=encoder).fit(texts)
    assert n_kept(model, tmp_path) == MOST_ROWS
    assert model.topics()["documents"].tolist() == [600, 150, 150, 150, 150]
    assert model.topics_.shares[topic_of(model, "parcel")] == pytest.approx(0.5, abs=0.1)
    monkeypatch.setattr(corpus, "BLOCK_DOCUMENTS", 70)
    assert np.array_equal(
        TopicModel(encoder=encoder).fit(reversed(texts)).predict(texts), model.predict(texts)
    )


def test_an_answer_that_half_the_rows_give_is_in_the_sample(encoder):
    for answer in ("guitar music", "flood water", "football goal"):
        model = TopicModel(encoder=encoder).fit(about(USUAL, 200) + [answer] * 1000)
        assert model.predict([answer])[0] not in topics_of(model)
        assert model.topics_.shares[topic_of(model, "parcel")] > 0.1


def test_a_long_stream_keeps_topics_corrections_and_its_size(encoder, tmp_path):
    model = TopicModel(encoder=encoder).fit(TEXTS)
    before = topics_of(model)
    model.correct(TEXTS[:1], before[1:2])
    resumed = model
    for day in range(1, 13):
        batch = about(USUAL[1:] + ("flood",) * (day > 6), 15, day)
        resumed = reopened(resumed, tmp_path, "checkpoint").partial_fit(batch)
        model.partial_fit(batch)
    assert n_kept(model, tmp_path) == MOST_ROWS
    assert topics_of(model) == before and births(model) == [topic_of(model, "flood")]
    assert model.predict(TEXTS[:1]).tolist() == before[1:2]
    assert_same(model, resumed, TEXTS)
    assert_whole(model, TEXTS)
