"""What a model says of a row, and corrections to that."""

import numpy as np
import pytest
from topic_model.support import (
    SURVEY,
    TEXTS,
    USUAL,
    about,
    counted,
    planted_model,
    reopened,
    survey_model,
    topic_of,
    topics_of,
)

from hdptopics import TopicModel
from hdptopics.errors import InputError


def test_strangers_are_unsure_and_known_subjects_are_not():
    model = planted_model()
    assert model.code(about(["music", "football"], 30))["unsure"].mean() >= 0.9
    assert model.code(about(USUAL, 20, 1))["unsure"].mean() <= 0.1


def test_strangers_to_a_survey_are_unsure():
    model = survey_model()
    assert model.code(about(["music", "password"], 30))["unsure"].mean() >= 0.9
    assert model.code(SURVEY)["unsure"].mean() <= 0.15


def test_two_subjects_in_one_answer_give_both_topics(model):
    both = [f"{one} and {other}" for one, other in zip(TEXTS[0::5], TEXTS[4::5], strict=True)]
    assert (model.transform(both)[:, topics_of(model, ["parcel", "doctor"])] > 0.2).all(axis=1).mean() > 0.9


def test_so_does_a_natural_answer():
    model, parts = survey_model(), ["The buses are always late", "I can never get a doctor's appointment"]
    assert set(np.argsort(-model.transform([" and ".join(parts)])[0])[:2]) == set(model.predict(parts))


def test_rare_words_get_a_topic_by_their_meaning():
    model, rare = planted_model(), ["physician treating sickness"]
    assert model.counts(rare).matrix.nnz == 0
    assert model.code(rare)[["topic", "status"]].to_numpy().tolist() == [[topic_of(model, "doctor"), "ok"]]
    assert planted_model("none").predict(rare).tolist() == [-1]


def test_rows_with_nothing_to_go_by_have_no_topic(model):
    coded = model.code(["", None, float("nan"), "the and of", "?!"])
    assert (coded["topic"] == -1).all() and (coded["status"] != "ok").all() and not coded["unsure"].any()
    assert model.code([]).empty and model.transform([]).shape == (0, 5)


def test_search_by_meaning():
    model = planted_model()
    nearness = model.nearness("physician", model.documents(TEXTS).vectors)
    assert set(np.argsort(-nearness)[:30] % 5) == {4} and np.abs(nearness).max() <= 1
    with pytest.raises(InputError, match="no encoder"):
        planted_model("none").nearness("physician", np.zeros((1, 0)))


def test_a_correction_sticks_and_leaves_other_rows_alone(model, tmp_path):
    parcel, invoice, password, *_ = before = topics_of(model)
    assert model.correct(TEXTS[:1], [invoice]).tolist() == [invoice]
    assert topics_of(model) == before
    model.partial_fit([*about(USUAL, 30, 1), TEXTS[0]]).regroup(12).regroup(5)
    kept = model.merge(invoice, password)
    coded = reopened(model, tmp_path, "checkpoint").partial_fit(about(USUAL, 30, 2)).code([TEXTS[0].upper()])
    assert coded[["topic", "confidence", "unsure"]].to_numpy().tolist() == [[kept, 1, False]]
    assert kept != model.resolve(parcel)


def test_the_last_correction_counts(model):
    model.correct([TEXTS[0], TEXTS[0]], [1, 2])
    assert model.predict(TEXTS[:1]).tolist() == [2]
    model.correct(TEXTS[:1], [3])
    assert model.predict(TEXTS[:1]).tolist() == [3]


def test_a_row_with_no_words_can_be_corrected(model):
    (topic,) = model.correct(["not at all"], [1])
    model.partial_fit(about(USUAL, 10, 1))
    assert model.predict(["not at all", "of the"]).tolist() == [topic, -1]


def test_similar_rows_follow_and_a_new_name_makes_a_topic(model):
    parcel, invoice, *others = topics_of(model)
    kept = model.merge(parcel, invoice)
    ids = model.correct(about(["invoice"], 4, 5), ["Money", "money", " Money ", "MONEY"])
    assert topics_of(model) == [kept, ids[0], *others] and model.labels_ == {ids[0]: "Money"}
    assert model.correct(TEXTS[1:2], ["money"]).tolist() == [ids[0]]


def test_similar_rows_follow_to_an_existing_topic(encoder):
    model, rows = survey_model(encoder), [text for text in SURVEY if "pavement" in text.lower()]
    before = model.predict(SURVEY)
    target = next(topic for topic in model.topic_ids_.tolist() if topic not in model.predict(rows))
    model.correct(rows[::2], [target] * len(rows[::2]))
    assert (model.predict(rows[1::2]) == target).mean() >= 0.4
    assert (
        model.predict(SURVEY) == [topic if topic < 0 else model.resolve(topic) for topic in before]
    ).mean() > 0.85


def test_a_name_outlasts_the_loss_of_all_its_rows(model):
    parcel = topic_of(model, "parcel")
    model.label(parcel, "Post")
    (other,) = set(model.correct(about(["parcel"], 15, 3), ["Other"] * 15).tolist())
    assert model.labels_ == {parcel: "Post", other: "Other"}


def test_rows_of_counts_can_be_corrected():
    model = TopicModel().fit_counts(*counted(TEXTS))
    invoice = topic_of(model, "invoice")
    model.merge(topic_of(model, "parcel"), invoice)
    ids = model.correct(model.aligned_documents(*counted(about(["invoice"], 4, 5))), ["Money"] * 4)
    assert topic_of(model, "invoice") == ids[0] != topic_of(model, "parcel")


@pytest.mark.parametrize("topics", [[], [0, 1], [99], [-1], [""], [None], [0.5]], ids=str)
def test_a_bad_correction_is_refused(topics):
    model = planted_model()
    before = model.tree_
    with pytest.raises(InputError, match="topic"):
        model.correct(TEXTS[:1], topics)
    assert model.tree_ is before
