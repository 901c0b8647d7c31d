from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from topic_model.support import (
    SURVEY,
    TEXTS,
    USUAL,
    WORDS,
    about,
    assert_same,
    assert_whole,
    births,
    planted_model,
    reopened,
    topic_of,
    topics_of,
)

from hdptopics import TopicModel
from hdptopics.errors import InputError


def test_a_new_subject_is_born_once_and_old_ids_stay(model):
    before = topics_of(model)
    for day in range(1, 6):
        model.partial_fit(about([*USUAL, "flood"], 15, day))
        assert births(model) == [topic_of(model, "flood")] == [5]
    assert topics_of(model) == before and model.n_updates_ == 5
    assert set(model.top_words()[5]) <= set(WORDS["flood"].split())


def test_a_trickle_gets_a_topic(model):
    for day in range(1, 9):
        model.partial_fit(about(USUAL, 10, day) + about(["flood"], 3, day))
    assert topic_of(model, "flood") not in topics_of(model)


def test_a_steady_feed_has_no_events(model):
    for day in range(1, 9):
        model.partial_fit(about(USUAL, 10, day))
    assert model.partial_fit(TEXTS).events_ == []


@pytest.mark.parametrize("seed", range(2))
def test_a_steady_natural_feed_has_no_births(encoder, seed):
    first, *days = np.split(np.random.default_rng(seed).permutation(SURVEY), range(100, 240, 25))
    model = TopicModel(encoder=encoder).fit(first.tolist())
    for day in days:
        model.partial_fit(day.tolist())
    assert births(model) == []


def test_a_named_topic_sleeps_through_other_news_and_keeps_its_meaning(model):
    parcel = topic_of(model, "parcel")
    model.label(parcel, "Post")
    for day, news in enumerate(["flood", "flood", "music", "football"], 1):
        batch = about([*USUAL[1:], news], 20, day)
        assert parcel not in model.partial_fit(batch).predict(batch)
    assert (topic_of(model, "parcel"), model.labels_) == (parcel, {parcel: "Post"})


def test_what_drifts_away_leaves_the_name_behind(model):
    parcel, rng = topic_of(model, "parcel"), np.random.default_rng(0)
    model.label(parcel, "Post")
    words = f"{WORDS['parcel']} {WORDS['music']}".split()
    for first in range(2, 13, 2):
        model.partial_fit(
            [" ".join(rng.choice(words[first : first + 12], 6, replace=False)) for _ in range(40)]
        )
    # The stages on the way share most of a parcel's words, so they may take a few of its texts.
    assert (model.predict(about(["parcel"], 40, 99)) == parcel).mean() > 0.7
    assert parcel not in model.predict(about(["music"], 40, 99))


def test_two_named_halves_of_one_subject_are_not_merged(model):
    new = model.split(0)
    model.label(0, "One")
    model.label(new, "Other")
    for day in range(1, 4):
        model.partial_fit(about(USUAL, 30, day))
    assert model.labels_ == {0: "One", new: "Other"}


@pytest.mark.parametrize(
    "first", [TEXTS[:2], TEXTS[:6:5], [TEXTS[0]] * 2, ["", "the"]], ids=["unlike", "alike", "equal", "empty"]
)
def test_a_stream_that_starts_with_two_texts_ends_well(encoder, first):
    model = TopicModel(encoder=encoder).partial_fit(first)
    for batch in (TEXTS[2:3], TEXTS[3:10], TEXTS[10:40], TEXTS[40:120], TEXTS[120:]):
        model.partial_fit(batch)
    assert len(set(topics_of(model))) == model.n_components_ == 5
    assert_whole(model, TEXTS)


def test_a_stream_of_single_texts(encoder):
    model = TopicModel(encoder=encoder)
    for text in about(["parcel", "doctor"], 15):
        model.partial_fit([text])
    assert topic_of(model, "parcel") != topic_of(model, "doctor")


def test_an_empty_batch_changes_nothing(model, encoder, tmp_path):
    model.partial_fit([])
    assert_same(reopened(model, tmp_path, "checkpoint"), planted_model(encoder), TEXTS)
    assert model.n_updates_ == 0
    assert topics_of(model.partial_fit(["", "the", None])) == topics_of(planted_model(encoder))


def test_half_life_lets_old_subjects_fade(encoder):
    shares = {}
    for half_life in (None, 50):
        model = planted_model(encoder).set_params(half_life=half_life)
        for day in range(1, 4):
            model.partial_fit(about(USUAL[1:], 25, day))
        shares[half_life] = model.topics_.shares[topic_of(model, "parcel")]
    assert shares[None] == pytest.approx(60 / 600, rel=0.1) and shares[50] < 0.01


def test_an_evicted_column_forgets_its_old_word(encoder):
    model = TopicModel(encoder=encoder, max_words=36).fit(about(USUAL[:2], 100) + about(["doctor"], 20))
    model.partial_fit(about([*USUAL[:2], "flood"], 80, 1))
    assert {model.words_[column] for column in model.evicted_} == set(WORDS["flood"].split())
    counts = model.components_[:, model.evicted_].sum(axis=1)
    assert counts[model.topic_ids_ == topic_of(model, "flood")] > 0.9 * counts.sum()


def test_updates_from_two_threads_both_count(model):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(model.partial_fit, [about(["flood"], 40), about(["music"], 40)]))
    assert model.n_updates_ == 2 and len(set(topics_of(model, [*USUAL, "flood", "music"]))) == 7


def test_failed_calls_change_nothing():
    def broken():
        yield from about(["flood"], 50)
        raise OSError("the feed broke")

    model = planted_model()
    with pytest.raises(OSError, match="feed"):
        model.partial_fit(broken())
    with pytest.raises(InputError, match="no texts"):
        model.fit(iter([]))
    with pytest.raises(InputError, match="weights"):
        model.partial_fit(TEXTS, sample_weight=[1])
    with pytest.raises(ValueError, match="99"):
        model.merge(0, 99)
    with pytest.raises(ValueError, match="resolution"):
        model.set_params(resolution=-1).partial_fit(TEXTS)
    assert_same(model, planted_model(), TEXTS)
