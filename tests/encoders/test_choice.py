"""Which encoder a model gets, and that it keeps to it."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from planted_texts import FILLER
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import HashingVectorizer
from topic_model.support import (
    SURVEY,
    TEXTS,
    USUAL,
    about,
    counted,
    planted_model,
    reopened,
    topic_of,
    topics_of,
)

from hdptopics import TopicModel
from hdptopics.encoders import choice
from hdptopics.errors import InputError

GERMAN = [
    f"{who} {what}"
    for who in ("Der Zug nach Berlin", "Unser Bus in die Stadt",
                "Das Paket von meiner Mutter", "Die Rechnung für den Strom")
    for what in ("kommt schon wieder zu spät", "ist leider nicht gekommen", "war auch heute viel zu teuer")
]  # fmt: skip
OFFLINE = """
from topic_model.support import SURVEY
from hdptopics import TopicModel
from hdptopics.errors import InputError

model = TopicModel().fit(SURVEY)
print(model.encoder_, *model.notes_)
try:
    TopicModel(encoder="best").fit(SURVEY)
except InputError as error:
    print(error)
"""


def hashed(texts, width=64):
    return HashingVectorizer(n_features=width).transform(texts).toarray()


def test_auto_takes_the_best_for_a_survey_and_a_text_scores_the_same_alone():
    model = TopicModel(n_jobs=2).fit(SURVEY[:150])
    assert model.encoder_ == "best" and "'best'" in " ".join(model.notes_)
    assert "all-MiniLM-L6-v2 (revision" in model.encoder_description_
    rows = [*SURVEY[140:165], "", " ".join(SURVEY)]
    together = model.transform(rows)
    model.set_params(n_jobs=1)
    assert np.array_equal(together, np.vstack([model.transform([text]) for text in rows]))


@pytest.mark.parametrize(("texts", "light"), [(SURVEY, "fast"), (GERMAN, "none")], ids=["English", "German"])
def test_auto_goes_light_on_much_text_and_says_so(texts, light, monkeypatch):
    monkeypatch.setattr(choice, "MOST_WORDS", 100)
    model = TopicModel().fit(texts)
    assert model.encoder_ == light and f"the encoder is {light!r}" in " ".join(model.notes_)


def test_the_best_is_multilingual_unless_nearly_all_is_english():
    assert ["multilingual" in choice.choose("best", share, 0)[0].model for share in (1, 0.95, 0.8, 0)] == [
        False,
        False,
        True,
        True,
    ]


def test_with_no_hub_auto_goes_on_and_best_says_why_not(tmp_path):
    path = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    settings = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "PYTHONPATH": path}
    done = subprocess.run(
        [sys.executable, "-c", OFFLINE], env=settings, capture_output=True, text=True, check=True
    )
    automatic, best = done.stdout.splitlines()
    assert automatic.startswith("fast ") and "cannot be downloaded" in automatic
    assert "all-MiniLM-L6-v2 cannot be downloaded" in best


@pytest.mark.parametrize(
    "own", [hashed, SimpleNamespace(encode=lambda texts: hashed(texts).tolist())], ids=["function", "object"]
)
def test_an_encoder_of_your_own(own, tmp_path):
    model = TopicModel(encoder=own).fit(TEXTS).partial_fit(about([*USUAL, "flood"], 20, 1))
    assert len(set(topics_of(model, [*USUAL, "flood"]))) == 6
    assert topics_of(reopened(model, tmp_path, encoder=own)) == topics_of(model)
    with pytest.raises(InputError, match=r"load\(path, encoder="):
        reopened(model, tmp_path).transform(TEXTS)
    for other in (lambda texts: hashed(texts)[:, ::-1], lambda texts: hashed(texts, 32), "fast"):
        with pytest.raises(InputError, match="encoder"):
            reopened(model, tmp_path, encoder=other).transform(TEXTS)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, pd.DataFrame])
@pytest.mark.parametrize("keyword", ["encoder", "vectors"])
def test_ready_vectors_decide(keyword, form, tmp_path):
    """The words are noise, so only the vectors can give the groups."""
    rng, groups = np.random.default_rng(0), np.arange(240) % 4
    texts = list(map(" ".join, rng.choice(FILLER, (240, 6))))
    vectors = np.eye(16)[groups] + rng.normal(0, 0.1, (240, 16))
    given = {keyword: form(vectors[:200])}
    model = (
        clone(TopicModel(**given)).fit(texts[:200])
        if keyword == "encoder"
        else TopicModel().fit(texts[:200], **given)
    )
    model = reopened(model, tmp_path, "checkpoint")
    with pytest.raises(InputError, match="vectors="):
        model.predict(texts[200:])
    model.partial_fit(texts[200:220], vectors=vectors[200:220])
    assert model.encoder_ == "vectors"
    assert len(set(zip(model.predict(texts, vectors), groups, strict=True))) == model.n_components_ == 4


def test_fit_transform_and_findings_need_the_vectors_only_once():
    model = TopicModel()
    assert model.fit_transform(TEXTS, vectors=hashed(TEXTS)).shape == (300, 5)
    assert model.topics()["documents"].tolist() == [60] * 5


@pytest.mark.parametrize(
    "vectors",
    [
        np.ones((299, 8)),
        np.ones(300),
        np.ones((300, 0)),
        np.ones((300, 9000), np.int8),
        np.full((300, 8), np.nan),
        [["a"]] * 300,
        [[1], [1, 2]] * 150,
        csr_array((300, 8)),
    ],
    ids=["too few", "flat", "empty", "too wide", "nan", "words", "ragged", "sparse"],
)
def test_bad_vectors_are_refused(vectors):
    for keywords in ({"encoder": vectors}, {"encoder": lambda texts: vectors}):
        with pytest.raises(InputError, match=r"[Vv]ectors"):
            TopicModel(**keywords).fit(TEXTS)


@pytest.mark.parametrize("bad", ["bset", "", 3, None, True])
def test_an_unknown_encoder_is_refused(bad):
    with pytest.raises(InputError, match="encoder"):
        TopicModel(encoder=bad).fit(TEXTS)


@pytest.mark.parametrize("other", ["none", "best", hashed])
def test_a_model_keeps_its_encoder_until_it_is_fitted_again(other, tmp_path):
    model, batch = planted_model("fast").set_params(encoder=other), about(USUAL, 10, 1)
    expected = planted_model("fast").partial_fit(batch).transform(TEXTS)
    assert np.array_equal(model.partial_fit(batch).transform(TEXTS), expected)
    assert reopened(model, tmp_path).encoder_ == "fast"
    assert model.fit(TEXTS[:20]).encoder_ != "fast"


def test_a_model_takes_no_vectors_or_counts_in_place_of_its_encoder(tmp_path):
    model = planted_model("fast")
    for call in (model.transform, model.partial_fit):
        with pytest.raises(InputError, match="cannot run with"):
            call(TEXTS, vectors=hashed(TEXTS, 256))
    with pytest.raises(InputError, match="another encoder"):
        reopened(model, tmp_path, encoder=hashed)
    with pytest.raises(InputError, match="needs texts"):
        model.partial_fit_counts(*counted(TEXTS))
    assert topic_of(reopened(model, tmp_path, encoder="fast"), "parcel") == topic_of(model, "parcel")
