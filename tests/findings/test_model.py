"""Findings as `TopicModel` gives them."""

import subprocess
import sys

import numpy as np
import pytest
from planted_texts import FILLER, texts, theme
from sklearn.metrics import cohen_kappa_score

from hdptopics import TopicModel
from hdptopics.errors import InputError
from hdptopics.models.topic_model import stability

TEXTS = texts([0, 1, 2], 300)


@pytest.fixture(scope="module")
def model():
    return TopicModel(encoder="none").fit(TEXTS)


def test_counts_are_those_of_predict(model):
    ids, counts = np.unique(model.predict(TEXTS[:200]), return_counts=True)
    assert model.topics(iter(TEXTS[:200])).set_index("id")["documents"][ids].tolist() == counts.tolist()


def test_the_last_batch_is_not_taken_for_the_corpus():
    model = TopicModel(encoder="none").fit(TEXTS).partial_fit(TEXTS[:4])
    assert "documents" not in model.topics()
    assert model.topics(TEXTS)["documents"].sum() == 300


def test_examples_are_the_rows_that_they_name_however_many_blocks_there_are(model):
    many = texts([0, 1, 2], 40_000, length=6, seed=1)
    examples = model.examples(iter(many))
    assert examples["text"].tolist() == [many[row] for row in examples["row"]]
    assert examples["topic"].tolist() == model.predict(examples["text"]).tolist()


def test_the_weights_of_a_fit_reach_every_finding():
    model = TopicModel(encoder="none").fit(texts([0, 1], 200), sample_weight=[0.2, 1.8] * 100)
    heavy = model.topics().iloc[0]
    assert heavy["words"].split(", ")[0] in theme(1)
    assert (heavy["share"], heavy["document_share"]) == pytest.approx((0.9, 0.9), abs=0.01)
    for table in (model.by_group(["all"] * 200), model.trends(["5 March 2024"] * 200)):
        assert sorted(table["share"]) == pytest.approx([0.1, 0.9], abs=0.01)
    assert "weighted" in " ".join(model.findings().methods())


def test_effects_find_a_planted_difference(model):
    group = np.where(np.arange(300) % 3 == 0, "yes", "no")
    effect = model.effects(group, adjust=np.arange(300)).set_index("topic")["effect"]
    assert effect[model.predict(TEXTS[:3])].tolist() == pytest.approx([1, -0.5, -0.5], abs=0.03)


@pytest.mark.parametrize("size", [299, 301])
def test_a_column_of_another_length_is_refused(model, size):
    for call in (model.effects, model.by_group, lambda values: model.topics(sample_weight=values)):
        with pytest.raises(InputError, match=f"300 texts but {size}"):
            call(np.arange(size))


def test_the_methods_tell_of_a_merge():
    model = TopicModel(encoder="none", stop_words={"b", "a"}).fit(TEXTS)
    model.merge(0, 1)
    text = " ".join(model.findings().methods())
    assert "merged topics 0 and 1" in text and "stop_words=['a', 'b']" in text


@pytest.mark.parametrize("settings", [{}, {"language": "none"}, {"tokenizer": str.split}])
def test_the_methods_claim_text_preparation_only_of_texts(settings):
    model = TopicModel(encoder="none", **settings).fit(TEXTS)
    counted = TopicModel().fit_counts(model.counts(TEXTS).matrix, model.words_)
    assert "Texts were" in model.findings().methods()[0]
    assert "Texts were" not in counted.findings().methods()[0]


def test_planted_themes_are_stable(model):
    assert min(model.stability().values()) >= 0.9


def test_stable_topics_stay_so_when_merged_by_hand():
    model = TopicModel(encoder="none").fit(texts(range(6), 600))
    model.merge(1, 3, 5)
    assert min(model.stability(refits=3).values()) == 1


def test_topics_forced_out_of_noise_are_not():
    noise = [" ".join(words) for words in np.random.default_rng(0).choice(FILLER[:200], (400, 15))]
    model = TopicModel(encoder="none", n_topics=5, boilerplate=False).fit(noise)
    assert max(model.stability().values()) <= 0.3


def test_agreement_is_cohens_kappa_with_the_best_match():
    rng = np.random.default_rng(0)
    topics = rng.choice([2, 5, 9], 200)
    others = np.where(rng.random(200) < 0.7, 20 - topics, rng.integers(-1, 3, 200))
    expected = [max(cohen_kappa_score(topics == a, others == b) for b in set(others)) for a in (2, 5, 9)]
    assert stability.best_agreement(np.array([2, 5, 9]), topics, others) == pytest.approx(expected)


def test_findings_load_nothing_heavy():
    script = "import sys, hdptopics.findings; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not set(loaded.split()) & {"scipy", "pandas", "matplotlib", "statsmodels", "numba"}
