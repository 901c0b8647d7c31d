"""Saving, loading, and what a file gives away."""

import re

import numpy as np
import pytest
from sklearn.preprocessing import normalize
from topic_model.support import (
    SURVEY,
    TEXTS,
    USUAL,
    about,
    assert_same,
    assert_whole,
    births,
    planted_model,
    reopened,
    survey_model,
    topic_of,
    topics_of,
)

from hdptopics import HDP, TopicModel, load
from hdptopics.core import storage
from hdptopics.errors import InputError

SECRET = "Dana Whitlock keeps a swordfish on the bus"
CHANGES = {
    "none": lambda model: None,
    "splits": lambda model: [model.split(0) for _ in range(4)],
    "regroup": lambda model: model.regroup(100),
    "one example": lambda model: model.add_codebook({"Odd": [SECRET]}),
    "one correction": lambda model: model.correct([SECRET], ["Odd"]),
    "one row moved": lambda model: model.correct([SECRET], [3]),
    "correction and update": lambda model: (
        model.correct([SECRET], ["Odd"]),
        model.partial_fit([SECRET] * 2),
    ),
}


def test_a_checkpoint_resumes_exactly(encoder, tmp_path):
    steady, resumed = (TopicModel(encoder=encoder, stem=True, half_life=500) for _ in range(2))
    for day in range(4):
        batch = [*SURVEY[day::4], *about(USUAL[:day], 10, day), "a straggler"]
        for model in (steady, resumed):
            model.partial_fit(batch).label(0, "First")
            model.correct(batch[:1], [f"Pile {day}"])
        resumed = reopened(resumed, tmp_path, "checkpoint")
        assert_same(resumed, steady, SURVEY)
    assert "straggler" in resumed.words_


def test_a_saved_model_gives_the_same_topics(encoder, tmp_path):
    model = survey_model(encoder)
    loaded = reopened(model, tmp_path)
    assert loaded.topics_.table() == model.topics_.table() and loaded.get_params() == model.get_params()
    placed = ["topic", "label", "subtopic", "status"]  # only a checkpoint knows its own texts' neighbours
    assert loaded.code(SURVEY)[placed].equals(model.code(SURVEY)[placed])
    assert loaded.code(TEXTS).equals(model.code(TEXTS))


def test_a_saved_model_goes_on_learning_with_its_ids(model, tmp_path):
    before = topics_of(model)
    for day in range(1, 4):
        model = reopened(model, tmp_path).partial_fit(about([*USUAL, "flood"], 20, day))
        assert topics_of(model) == before and births(model) == [topic_of(model, "flood")]


def test_a_small_saved_model_learns_a_large_batch_of_new_subjects(encoder, tmp_path):
    model = reopened(TopicModel(encoder=encoder).fit(about(USUAL[:2], 6)), tmp_path)
    assert len(set(topics_of(model.partial_fit(TEXTS)))) == 5


def test_a_saved_survey_does_not_take_more_of_the_same_for_news(encoder, tmp_path):
    model = reopened(TopicModel(encoder=encoder).fit(SURVEY[::2]), tmp_path)
    before = model.predict(SURVEY[::2])
    assert births(model.partial_fit(SURVEY[1::2])) == []
    # The rows have doubled, so a topic may split. A row is still to be in its old topic, or in a child of it.
    parents = {event.topic: event.parents[0] for event in model.events_ if event.kind == "split"}
    after = [parents.get(topic, topic) for topic in model.predict(SURVEY[::2])]
    assert np.mean([a in (b, model.resolve(b)) for a, b in zip(after, before, strict=True) if b >= 0]) > 2 / 3


@pytest.mark.parametrize("change", CHANGES)
def test_no_saved_vector_stands_for_fewer_than_five_texts(change, tmp_path):
    """Each text's vector is an axis of its own, so a sum of vectors shows which texts went into it."""
    texts = [*dict.fromkeys(about(USUAL, 40)), SECRET]
    axes = {text.lower(): at for at, text in enumerate(texts)}

    def encode(batch):
        return np.eye(2048, dtype=np.int8)[[axes.get(text.lower(), -1) for text in batch]]

    model = TopicModel(encoder=encode).fit(texts)
    CHANGES[change](model)
    model.save(tmp_path / "model")
    arrays = storage.read(tmp_path / "model").arrays
    assert not [name for name, array in arrays.items() if len(texts) in array.shape]
    wide = np.vstack([array for array in arrays.values() if array.shape[-1:] == (2048,)])
    parts = -np.sort(-wide[:, : len(texts)], axis=1)
    telling = parts[parts[:, 0] > 0.25]
    assert len(telling) and (telling[:, 4] > telling[:, 0] / 3).all()


@pytest.mark.parametrize("change", CHANGES)
def test_no_saved_word_or_phrase_comes_from_one_text(change, encoder, tmp_path):
    signed = [f"{text}\nYours truly, Ida Northwind of the desk" for text in SURVEY]
    model = TopicModel(encoder=encoder).fit([*signed, SECRET, SECRET.upper()])
    CHANGES[change](model)
    model.save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes().lower()
    assert b"parking" in content
    assert not [word for word in (b"whitlock", b"swordfish", b"northwind") if word in content]
    for phrase in storage.read(tmp_path / "model").meta["meaning"]["spellings"]:
        words = re.findall(r"\w+", phrase.lower())
        assert sum(all(word in text.lower() for word in words) for text in [*SURVEY, SECRET]) > 1, phrase


def test_a_model_of_three_texts_saves_no_vector(tmp_path):
    texts = about(["parcel"], 3)
    model = TopicModel(encoder="fast").fit(texts)
    vectors = normalize(model.documents(texts).vectors)
    for each in (model, reopened(model, tmp_path, "checkpoint")):
        each.save(tmp_path / "model")
        for array in storage.read(tmp_path / "model").arrays.values():
            if array.shape[-1:] >= (256,) and array.dtype.kind == "f":
                assert (normalize(np.atleast_2d(array)[:, :256]) @ vectors.T).max() < 0.3


def test_a_changed_or_cut_file_is_refused(tmp_path):
    planted_model().save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes()
    for damaged in (content[:-100], content[:-1] + b"?", b""):
        (tmp_path / "model").write_bytes(damaged)
        with pytest.raises(InputError, match="damaged"):
            load(tmp_path / "model")


@pytest.mark.parametrize(
    "damage", [lambda array: array[:-1], lambda array: array + 10**6], ids=["short", "out of range"]
)
def test_arrays_that_disagree_are_refused_or_harmless(damage, tmp_path):
    planted_model().checkpoint(tmp_path / "model")
    kind, arrays, meta, _ = storage.read(tmp_path / "model")
    failed = {}
    for name, array in arrays.items():
        if name.startswith(("tree", "meaning")) and array.dtype.kind == "i" and array.itemsize > 1:
            storage.write(tmp_path / "odd", kind, arrays | {name: damage(array)}, meta)
            try:
                load(tmp_path / "odd").code(TEXTS[:5])
            except InputError:
                pass
            except (IndexError, ValueError) as error:
                failed[name] = error
    assert not failed


def test_load_opens_an_hdp_and_refuses_other_files(tmp_path):
    planted_model().hdp_.save(tmp_path / "hdp")
    assert isinstance(load(tmp_path / "hdp"), HDP)
    for kind in ("TopicModel", "Other"):
        storage.write(tmp_path / "odd", kind, {}, {})
        with pytest.raises(InputError, match="not a"):
            load(tmp_path / "odd")
    with pytest.raises(InputError, match="not a run folder"):
        load(tmp_path)


def test_a_tokenizer_is_passed_again_on_loading(encoder, tmp_path):
    model = TopicModel(encoder=encoder, tokenizer=str.split).fit(TEXTS)
    with pytest.raises(InputError, match="tokenizer="):
        reopened(model, tmp_path).transform(TEXTS)
    assert np.array_equal(
        reopened(model, tmp_path).predict([text.split() for text in TEXTS]), model.predict(TEXTS)
    )
    assert_whole(reopened(model, tmp_path, tokenizer=str.split).partial_fit(TEXTS), TEXTS)
