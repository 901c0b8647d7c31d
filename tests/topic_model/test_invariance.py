"""What must not change the result: threads, order, letter case, blocks, company and copying."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from topic_model.support import SURVEY, TEXTS, USUAL, WORDS, about, assert_same, planted_model, survey_model

from hdptopics import HDP, TopicModel
from hdptopics.core.threads import Threads
from hdptopics.text import corpus


def test_threads(encoder):
    def learned(n_jobs):
        model = TopicModel(encoder=encoder, n_jobs=n_jobs).fit(SURVEY + about(USUAL, 200))
        return model.partial_fit(about(WORDS, 40, 1)).add_codebook(["Bus"]).regroup(20)

    assert_same(learned(1), learned(3), SURVEY)


@pytest.mark.parametrize(
    "change",
    [lambda texts: texts[::-1], lambda texts: map(str.upper, texts), lambda texts: map(str.lower, texts)],
    ids=["order", "upper", "lower"],
)
def test_order_and_case(encoder, change):
    model = TopicModel(encoder=encoder).fit(change(SURVEY))
    assert np.array_equal(model.predict(SURVEY), survey_model(encoder).predict(SURVEY))


def test_the_order_of_a_later_batch(encoder):
    batch = about(WORDS, 15)
    one, other = (survey_model(encoder).partial_fit(rows) for rows in (batch, batch[::-1]))
    assert np.array_equal(one.predict(SURVEY + batch), other.predict(SURVEY + batch))


def test_a_corpus_spooled_to_disk(encoder, monkeypatch):
    expected = planted_model(encoder).transform(TEXTS)
    monkeypatch.setattr(corpus, "BLOCK_DOCUMENTS", 20)
    assert np.array_equal(TopicModel(encoder=encoder).fit_transform(iter(TEXTS)), expected)


def test_a_text_scores_the_same_alone_in_a_batch_and_on_threads(encoder):
    model, rows = survey_model(encoder), [*SURVEY[:40], *TEXTS[:10], "", None, "unheard of"]
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: model.transform([text]), rows)))
    assert np.array_equal(model.transform(pd.Series(rows * 30))[-len(rows) :], alone)


def test_n_jobs_applies_after_the_fit(monkeypatch):
    model, counts, start = TopicModel(encoder="fast", n_jobs=3).fit(TEXTS), [], Threads.__init__
    monkeypatch.setattr(Threads, "__init__", lambda self, count=1: counts.append(count) or start(self, count))
    model.set_params(n_jobs=1).transform(about(USUAL, 300, 1))
    model.partial_fit(TEXTS).topics()
    assert set(counts) == {1}


def test_a_pickle_goes_on_as_the_model_does(encoder):
    model = TopicModel(encoder=encoder).fit(SURVEY)
    assert_same(pickle.loads(pickle.dumps(model)).partial_fit(TEXTS), model.partial_fit(TEXTS), SURVEY)


def test_a_clone_is_unfitted_and_learns_the_same():
    model = TopicModel(encoder="fast", codebook=pd.DataFrame({"name": ["Bus"]}), n_topics=6).fit(SURVEY)
    with pytest.raises(NotFittedError):
        clone(model).transform(SURVEY)
    assert_same(clone(model).fit(SURVEY), model, SURVEY)


def test_fitting_again_forgets_all(encoder):
    model = planted_model(encoder).add_codebook(["Bus"]).regroup(3)
    model.correct(SURVEY[:1], [0])
    assert_same(model.fit(SURVEY), survey_model(encoder), SURVEY)


def test_in_a_pipeline():
    pipeline, labels = make_pipeline(TopicModel(encoder="fast"), LogisticRegression()), np.arange(300) % 5
    assert pipeline.fit(TEXTS, labels).score(about(USUAL, 60, 1), labels) == 1


def test_pandas_output_keeps_the_index_and_names_the_topics():
    column = pd.Series(TEXTS, index=range(1000, 1000 + len(TEXTS)))
    model = TopicModel(encoder="fast").set_output(transform="pandas")
    shares = model.fit_transform(column)
    assert shares.index.equals(column.index)
    assert list(shares) == [f"topic_{topic}" for topic in model.topic_ids_]
    assert shares.equals(model.transform(column))


def test_the_defaults_are_those_of_hdp():
    assert HDP().get_params().items() <= TopicModel().get_params().items()
