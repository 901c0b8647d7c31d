"""`partial_fit`: new themes are seen, old ones stay, and ids hold."""

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import SMALL, SMALL_TOPICS, assert_same, column_sums, id_nearest, word_counts

from hdptopics import HDP, load
from hdptopics.inference.predictive import fit, schedule, stream


@pytest.fixture
def small_window(monkeypatch):
    """Documents soon leave the window, as they do in a long stream."""
    monkeypatch.setattr(fit, "KEPT_CELLS", 12_000)
    monkeypatch.setattr(stream, "WINDOW_CELLS", 12_000)
    monkeypatch.setattr(schedule, "ROUND_CELLS", 12_000)
    monkeypatch.setattr(stream, "STEP_CELLS", 3_000)


def more(topics, n_docs, seed):
    return planted.documents(topics, n_docs, 40, np.random.default_rng(seed))


def test_a_sixth_theme_is_announced_and_a_control_is_not(method, tmp_path):
    (first, control, news), truth = planted.stream(5, [(500, 0), (500, 0), (500, 100)], 50, n_words=600)
    model = HDP(method=method, n_jobs=1).partial_fit(first)
    ids = [id_nearest(model, topic)[0] for topic in truth[:5]]
    assert sorted(ids) == list(model.topic_ids_) == [0, 1, 2, 3, 4]
    assert model.partial_fit(control).events_ == []
    model.save(tmp_path / "model")
    for learner in (model, load(tmp_path / "model")):  # a saved model has no window, and goes on learning
        (event,) = learner.partial_fit(news).events_
        assert (event.kind, event.topic, event.parents, event.update) == ("born", 5, (), 2)
        assert [id_nearest(learner, topic)[0] for topic in truth] == [*ids, 5]
        assert planted.recovered(truth, learner.components_) == 6


def test_unseen_words_lead_a_new_topic(model):
    fresh = np.r_[np.zeros(300), np.full(20, 0.05)]
    model.partial_fit(more(fresh[None], 50, 0))
    topic, distance = id_nearest(model, fresh)
    assert topic == 3 and distance < 0.2
    assert [(event.kind, event.topic) for event in model.events_] == [("born", 3)]
    assert planted.recovered(SMALL_TOPICS, model.components_[:3, :300]) == 3


def test_checkpoints_between_batches_change_nothing(method, tmp_path, small_window):
    batches, _ = planted.stream(3, [(60, 0)] * 6 + [(60, 25)] * 4, 40, n_words=300)
    steady, resumed = (HDP(method=method, half_life=900, random_state=5, n_jobs=1) for _ in range(2))
    for batch in batches:
        steady.partial_fit(batch)
        resumed.partial_fit(batch).checkpoint(tmp_path / "model")
        resumed = load(tmp_path / "model").set_params(n_jobs=1)
    assert_same(resumed, steady)


def test_a_dormant_theme_keeps_its_id_and_words(model, small_window):
    topic = id_nearest(model, SMALL_TOPICS[2])[0]
    for day in range(1, 31):
        model.partial_fit(more(SMALL_TOPICS[: 2 if 5 <= day <= 25 else 3], 50, day))
        nearest, distance = id_nearest(model, SMALL_TOPICS[2])
        assert nearest == topic and distance < 0.2
    assert list(model.topic_ids_) == [0, 1, 2] and model.events_ == []


@pytest.mark.parametrize("n_themes", [2, 3])
def test_a_long_stream_of_old_themes_announces_nothing(n_themes):
    model = HDP(n_jobs=1).fit(SMALL)
    for day in range(25):
        model.partial_fit(more(SMALL_TOPICS[:n_themes], 200, day + 1))
    assert model.events_ == []


def test_batches_of_one_document_find_the_themes(method):
    model = HDP(method=method, n_jobs=1)
    X = more(SMALL_TOPICS, 300, 1)
    for row in X:
        model.partial_fit(row)
    assert model.n_components_ == planted.recovered(SMALL_TOPICS, model.components_) == 3
    np.testing.assert_allclose(word_counts(model).sum(0), column_sums(X), rtol=1e-3, atol=1e-3)


def test_a_document_counts_half_after_each_half_life(method):
    model = HDP(method=method, half_life=100, n_jobs=1).partial_fit(sp.hstack([SMALL, np.ones((150, 1))]))
    marks = []
    for day in range(1, 6):
        model.partial_fit(sp.hstack([more(SMALL_TOPICS, 100, day), np.zeros((100, 1))]))
        marks.append(word_counts(model)[:, -1].sum())
    if method == "predictive":  # mean field starts to forget a document only when it leaves the pool
        assert marks[0] == pytest.approx(75, rel=0.01)
    np.testing.assert_allclose(marks[2:], np.divide(marks[1:-1], 2), rtol=0.01)


def test_merged_topics_stay_merged(model):
    total = word_counts(model)[1:].sum(0)
    assert model.merge(2, 1) == model.resolve(2) == 1  # the larger keeps its id
    np.testing.assert_allclose(word_counts(model)[1], total, rtol=1e-4, atol=1e-4)
    for day in range(4):
        model.partial_fit(more(SMALL_TOPICS, 150, day))
    assert list(model.topic_ids_) == [0, 1]
    assert [event[:3] for event in model.events_] == [("merged", 1, (1, 2))]


def test_split_topics_stay_apart(model):
    assert model.split(0, SMALL) == 3  # one planted theme, which the model would rather merge again
    for day in range(4):
        model.partial_fit(more(SMALL_TOPICS, 150, day))
    assert list(model.topic_ids_) == [0, 1, 2, 3]
    assert [event[:3] for event in model.events_] == [("split", 3, (0,))]


def test_a_split_undoes_a_merge_in_a_saved_model_under_a_new_id(model, tmp_path):
    model.merge(0, 2)
    model.save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.split(2, more(SMALL_TOPICS, 300, 1)) == 3
    assert (list(model.topic_ids_), model.resolve(2)) == ([0, 1, 3], 0)
    assert planted.recovered(SMALL_TOPICS, model.components_, within=0.25) == 3


def test_a_split_divides_the_archive_as_the_past_was_divided(small_window, monkeypatch):
    """Theme 0 has most of the past, and theme 1 most of the window that shows them to be two."""
    monkeypatch.setattr(schedule, "MAX_BIRTHS", 0)
    rng, truth = np.random.default_rng(0), SMALL_TOPICS[:2]
    past, now = (
        planted.sample(truth, np.eye(2).repeat(sizes, 0), np.full(sum(sizes), 40), rng)
        for sizes in ([3200, 800], [100, 200])
    )
    model = HDP(moves=False, n_jobs=1).partial_fit(past).set_params(moves=True).partial_fit(now)
    assert [event[:3] for event in model.events_] == [("split", 1, (0,))]
    assert np.diag(planted.distances(truth, model.components_)).max() < 0.1
    np.testing.assert_allclose(model.topic_sizes_, [3300 * 40, 1000 * 40], rtol=0.1)


def test_a_forgotten_word_is_gone_until_it_is_used_again(model):
    common = np.argsort(-column_sums(SMALL))[:5]
    batch = more(SMALL_TOPICS, 100, 1)
    assert not word_counts(model.forget_words(common))[:, common].any()
    counts = word_counts(model.partial_fit(batch))
    np.testing.assert_allclose(counts[:, common].sum(0), column_sums(batch)[common], rtol=1e-4)


def test_one_method_carries_on_from_the_other(model):
    other = {"predictive": "meanfield", "meanfield": "predictive"}[model.method]
    model.set_params(method=other).partial_fit(more(SMALL_TOPICS, 200, 1))
    assert list(model.topic_ids_) == [0, 1, 2] and planted.recovered(SMALL_TOPICS, model.components_) == 3


def test_the_same_documents_again_split_nothing():
    model = HDP(n_jobs=1).fit(SMALL)
    for _ in range(6):
        model.partial_fit(SMALL)
    assert model.events_ == []


def test_faded_documents_bring_no_new_topics():
    model = HDP(n_jobs=1, half_life=100).fit(SMALL)
    for day in range(40):
        model.partial_fit(more(SMALL_TOPICS[: 2 if day >= 8 else 3], 100, day))
    assert set(model.topic_ids_) <= {0, 1, 2}
    assert {event.kind for event in model.events_} <= {"merged"}  # the theme that ended is forgotten
