"""Changes to the tree: regroup, merge, split and labels."""

import numpy as np
import pytest
from topic_model.support import (
    SURVEY,
    TEXTS,
    USUAL,
    about,
    assert_whole,
    counted,
    planted_model,
    reopened,
    survey_model,
    topic_of,
    topics_of,
)

from hdptopics import TopicModel
from hdptopics.errors import InputError


@pytest.mark.parametrize("n", [1, 2, 7, 30, 100])
def test_regroup_and_fit_give_exactly_so_many(encoder, n):
    for model in (survey_model(encoder).regroup(n), TopicModel(encoder=encoder, n_topics=n).fit(SURVEY)):
        assert model.n_components_ == len(set(model.topics_.labels.values())) == n
        assert len(set(model.predict(SURVEY)) - {-1}) >= 0.9 * n
        assert_whole(model, SURVEY)


@pytest.mark.parametrize("n", [1, 3, 9])
def test_counts_regroup_too(n):
    assert TopicModel().fit_counts(*counted(TEXTS)).regroup(n).n_components_ == n
    assert TopicModel(n_topics=n).fit_counts(*counted(TEXTS)).n_components_ == n


@pytest.mark.parametrize("n", [0, -1, 2.5, "3", None, 400, 10**9])
def test_an_impossible_number_is_refused(n):
    model = survey_model()
    before = model.tree_
    with pytest.raises(InputError, match="topics"):
        model.regroup(n)
    assert model.tree_ is before


def test_regrouping_there_and_back_gives_the_same_groups(encoder):
    model = survey_model(encoder)
    n, before = model.n_components_, model.predict(SURVEY)
    after = model.regroup(2).regroup(n + 4).regroup(n).predict(SURVEY)
    assert np.array_equal(before[:, None] == before, after[:, None] == after)


@pytest.mark.parametrize("n", [3, 12, 60])
def test_regroup_keeps_names_and_merges(model, n):
    parcel, invoice, password, *_ = topics_of(model)
    model.label(parcel, "Post")
    merged = model.merge(invoice, password)
    assert model.regroup(n).labels_ == {parcel: "Post"}
    assert topics_of(model, USUAL[:3]) == [parcel, merged, merged]


def test_a_chosen_number_outlasts_more_of_the_same(model):
    model.regroup(3)
    for day in range(1, 4):
        assert model.partial_fit(about(USUAL, 20, day)).n_components_ == 3


def test_a_merge_of_many_adds_their_shares_and_lasts(model):
    *merged, other = topics_of(model)
    model.label(merged[2], "Office")
    before, kept = model.transform(TEXTS), model.merge(*merged)
    after = model.transform(TEXTS)[:, model.topic_ids_.tolist().index(kept)]
    assert after == pytest.approx(before[:, merged].sum(axis=1), abs=1e-5)
    assert topics_of(model.partial_fit(about(USUAL, 30, 1))) == [kept] * 4 + [other]
    assert model.labels_ == {kept: "Office"}
    with pytest.raises(InputError, match="already one"):
        model.merge(*merged)


def test_a_split_undoes_a_merge_even_in_a_saved_model(model, tmp_path):
    kept = model.merge(*topics_of(model)[:2])
    model = reopened(model, tmp_path)
    assert {kept, model.split(kept)} == set(topics_of(model)[:2])


def test_a_topic_can_be_split_down_to_one_text(encoder):
    model = survey_model(encoder)
    with pytest.raises(InputError, match="cannot be split"):
        for _ in range(12):
            model.split(0)
            assert_whole(model, SURVEY)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.merge(0, 1, 2),
        lambda model: model.split(0),
        lambda model: model.regroup(3),
        lambda model: model.regroup(14),
    ],
    ids=["merge", "split", "fewer", "more"],
)
def test_a_stored_placement_codes_as_a_fresh_one(change):
    model = survey_model()
    stored = model.place(model.documents(SURVEY))
    change(model)
    assert np.array_equal(model.tree_.code(stored).topic, model.predict(SURVEY))


def test_a_stored_placement_keeps_its_topics_through_updates(model):
    stored, before = model.place(model.documents(TEXTS)), model.predict(TEXTS)
    for day, news in enumerate(["flood", "music", "football"], 1):
        model.partial_fit(about([*USUAL, news], 25, day))
        assert np.array_equal(model.tree_.code(stored).topic, before)


def test_a_label_can_be_taken_back():
    model = planted_model()
    topic, automatic = topic_of(model, "parcel"), model.topics_.labels
    model.label(topic, " Post ")
    assert model.code(TEXTS[:1])["label"].tolist() == ["Post"]
    model.label(topic, None)
    assert (model.labels_, model.topics_.labels) == ({}, automatic)
