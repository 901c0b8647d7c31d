"""Planted subjects come back, noise has none, and no input makes the topics collapse."""

import re
from itertools import product

import numpy as np
import pytest
from planted_texts import texts, theme
from sklearn.metrics import adjusted_mutual_info_score
from topic_model.support import SURVEY, TEXTS, USUAL, WORDS, about, counted, survey_model, topic_of, topics_of

from hdptopics import TopicModel

MADE_UP = np.array(
    ["".join(parts) for parts in product(["ba", "ku", "mo", "zi", "fe", "lo", "ta"], repeat=4)]
)


def agreement(model, rows, themes):
    return adjusted_mutual_info_score(themes, model.predict(rows))


def test_planted_subjects_come_back_with_their_words_and_labels(model):
    table = model.topics(TEXTS).set_index("id")
    assert table["documents"].tolist() == [60] * 5 and table["share"].sum() == pytest.approx(1)
    for subject in USUAL:
        row, words = table.loc[topic_of(model, subject)], set(WORDS[subject].split())
        assert set(row["words"].split(", ")) <= words
        assert set(row["label"].lower().replace(",", "").split()) <= words


def test_filler_and_a_signature_get_no_topic(encoder):
    signature = "\nBest wishes from all of us at the Northwind service desk"
    rows = [text + signature * (i % 3 == 0) for i, text in enumerate(texts(range(8), 800, filler=60))]
    model = TopicModel(encoder=encoder).fit(rows)
    assert model.n_components_ == 8 and agreement(model, rows, np.arange(800) % 8) > 0.99
    assert model.filler_
    assert not set(model.filler_) & {*model.words_, *(word for number in range(8) for word in theme(number))}


def test_held_out_texts_score_as_their_themes_allow():
    model = TopicModel(encoder="none").fit(texts(range(5), 500))
    assert model.perplexity(texts(range(5), 100, seed=1)) == pytest.approx(20, rel=0.15)


@pytest.mark.parametrize("n", [200, 1000])
def test_two_themes_of_five_words(encoder, n):
    rng, themes = (
        np.random.default_rng(0),
        ("bus route driver fares timetable", "rent landlord lease flats housing"),
    )
    rows = ["the " + " and ".join(rng.choice(themes[i % 2].split(), 3, replace=False)) for i in range(n)]
    for model in (
        TopicModel(encoder=encoder).fit(rows),
        TopicModel().fit_counts(*counted([row.replace("the ", "").replace(" and", "") for row in rows])),
    ):
        assert model.n_components_ == 2 and agreement(model, rows, np.arange(n) % 2) == 1


@pytest.mark.parametrize(
    "junk",
    [["spam " * 20_000], ["spam eggs"] * 5000, [" ".join(about(WORDS, 400))]],
    ids=["long", "repeated", "book"],
)
def test_one_text_cannot_outweigh_the_rest(model, encoder, junk):
    for each in (
        TopicModel(encoder=encoder).fit(TEXTS + junk),
        model.partial_fit(junk).partial_fit(TEXTS[:50]),
    ):
        assert len(set(topics_of(each))) == 5 and each.n_components_ <= 6


def test_two_hundred_small_themes(encoder):
    rng, themes = np.random.default_rng(0), np.arange(3000) % 200
    own = np.array([rng.choice(2000, 30, replace=False) for _ in range(200)])
    words = np.where(
        rng.random((3000, 8)) < 0.3,
        rng.integers(2000, size=(3000, 8)),
        own[themes[:, None], rng.integers(30, size=(3000, 8))],
    )
    rows = list(map(" ".join, MADE_UP[words]))
    model = TopicModel(encoder=encoder).fit(rows)
    assert model.n_components_ == pytest.approx(200, rel=0.15) and agreement(model, rows, themes) > 0.8


@pytest.mark.parametrize(
    ("n_rows", "length", "n_words"),
    [(30, 10, 90), (400, 3, 600), (600, 4, 30), (600, 12, 300), (900, 6, 600)],
)
def test_noise_is_one_topic(encoder, n_rows, length, n_words):
    rng, words = np.random.default_rng(0), sorted(set(re.findall(r"\b[a-z]{5,}\b", " ".join(SURVEY))))
    rows = list(map(" ".join, rng.choice(rng.permutation(words)[:n_words], (n_rows, length))))
    assert TopicModel(encoder=encoder).fit(rows).n_components_ == 1


def test_a_survey_has_about_as_many_topics_on_each_seed(encoder):
    found = np.array(
        [TopicModel(encoder=encoder, random_state=seed).fit(SURVEY).n_components_ for seed in range(5)]
    )
    assert found.min() >= 4 and (abs(found - np.median(found)) <= np.median(found) / 3).all()


def test_a_higher_resolution_gives_more_topics(encoder):
    low, high = (
        TopicModel(encoder=encoder, resolution=value).fit(SURVEY).n_components_ for value in (0.5, 3)
    )
    assert low < survey_model(encoder).n_components_ < high


def test_a_limit_on_topics_binds_with_a_note(encoder):
    model = TopicModel(encoder=encoder, max_topics=3).fit(TEXTS)
    assert model.n_components_ == 3 and "max_topics" in " ".join(model.notes_)
    assert model.partial_fit(about(["flood"], 40)).n_components_ == 3
