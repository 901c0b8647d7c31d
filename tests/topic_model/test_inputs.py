"""Texts of every size and form, counts, and the findings on them."""

import numpy as np
import pandas as pd
import pytest
from planted_texts import theme
from topic_model.support import (
    TEXTS,
    USUAL,
    about,
    assert_whole,
    counted,
    planted_model,
    reopened,
    topic_of,
    topics_of,
)

from hdptopics import HDP, TopicModel
from hdptopics.errors import InputError

FOREIGN = {
    "Russian": ("поезд вокзал билет вагон проводник рельсы перрон машинист",
                "врач больница укол таблетка палата медсестра диагноз рецепт"),
    "German": ("Zug Bahnhof Fahrkarte Wagen Schaffner Gleis Verspätung Lokführer",
               "Arzt Krankenhaus Spritze Tablette Station Pfleger Diagnose Rezept"),
    "Chinese": ("火车 车站 车票 车厢 铁路 站台 司机 晚点", "医生 医院 护士 药片 病房 诊断 处方 手术"),
}  # fmt: skip


@pytest.mark.parametrize(
    "rows",
    [
        *(about(["parcel"], n) for n in (2, 3, 6)),
        about(USUAL[:2], 6),
        ["late parcel"] * 50,
        ["parcel"] * 5 + [""] * 50,
        ["parcel late", "parcel lost \ud83d", "parcel\0gone 🙂"],
    ],
    ids=["2", "3", "6", "12", "all equal", "mostly empty", "odd characters"],
)
def test_a_tiny_corpus_gives_a_model_that_works(encoder, rows, tmp_path):
    model = TopicModel(encoder=encoder).fit(rows)
    assert model.n_components_ <= 2 and model.predict(rows)[0] >= 0 and model.topics()["label"].all()
    assert_whole(reopened(model, tmp_path).partial_fit(TEXTS), rows)
    assert len(set(topics_of(model.partial_fit(TEXTS)))) == 5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "no texts"),
        (["", None], "empty"),
        (["the", "and"], "only stop words: 2"),
        (["apples", "pears"], "min_documents"),
        ("one text", "list"),
    ],
)
def test_nothing_to_learn_from_is_refused(encoder, rows, message):
    with pytest.raises(InputError, match=message):
        TopicModel(encoder=encoder).fit(rows)


def test_few_texts_get_a_note():
    assert "few" in " ".join(TopicModel(encoder="none").fit(about(USUAL[:2], 6)).notes_)


@pytest.mark.parametrize("encoder", ["auto", "none"])
def test_books(encoder):
    rng = np.random.default_rng(0)
    books = [" ".join(rng.choice(rng.choice(theme(i % 3, 100), 70, replace=False), 5000)) for i in range(6)]
    model = TopicModel(encoder=encoder).fit(books)
    assert len(set(zip(model.predict(books), [0, 1, 2] * 2, strict=True))) == model.n_components_ == 3
    assert "only the broadest themes" in " ".join(model.notes_)


def test_a_long_text_has_shares_of_its_subjects(model):
    shares = model.transform([" ".join(about(["parcel", "parcel", "doctor"], 100))])[0]
    assert shares[topics_of(model, ["parcel", "doctor"])] == pytest.approx([2 / 3, 1 / 3], abs=0.2)


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages(encoder, language):
    rng = np.random.default_rng(0)
    rows = [
        " ".join(rng.choice(words.split(), 4, replace=False))
        for _ in range(50)
        for words in FOREIGN[language]
    ]
    model = TopicModel(encoder=encoder).fit(rows)
    assert len(set(zip(model.predict(rows), [0, 1] * 50, strict=True))) == model.n_components_ == 2


def test_token_lists_and_a_tokenizer(encoder):
    lists = TopicModel(encoder=encoder).fit([text.split() for text in TEXTS])
    piped = [text.replace(" ", "|") for text in TEXTS]
    own = TopicModel(encoder=encoder, tokenizer=lambda text: text.split("|")).fit(piped)
    for found in (lists.predict([text.split() for text in TEXTS]), lists.predict(TEXTS), own.predict(piped)):
        assert len(set(found)) == 5 and np.array_equal(found, np.tile(found[:5], 60))


@pytest.mark.parametrize(
    "bad",
    [{"stop_words": "english"}, {"max_words": 0}, {"language": "xx"}, {"tokenizer": 1}, {"half_life": -1}],
    ids=str,
)
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        TopicModel(encoder="none", **bad).fit(TEXTS)


def test_counts_with_words():
    model, later = TopicModel().fit_counts(*counted(about(USUAL[1:], 60))), about(USUAL, 40, 1)
    matrix, words = counted(later)
    assert len(set(topics_of(model.partial_fit_counts(matrix, words)))) == 5
    assert (model.align_counts(matrix, words).matrix != model.counts(later).matrix).nnz == 0
    assert (next(model.last_counts()).matrix != model.counts(later).matrix).nnz == 0
    assert TopicModel().fit_counts(iter([matrix] * 2), words).hdp_.topic_sizes_.sum() == pytest.approx(
        2400, rel=0.01
    )
    with pytest.raises(InputError, match="60 columns, but 1 words"):
        model.fit_counts(matrix, ["one"])


def test_stop_words_apply_to_counts():
    counts, words = counted(TEXTS)
    model = TopicModel(stop_words=[words[0].upper()]).fit_counts(counts, words)
    assert np.allclose(model.components_, HDP().fit(counts[:, 1:]).components_)
    assert model.partial_fit_counts(counts[:50], words).words_ == words[1:]


def test_findings(tmp_path):
    model, numbers = TopicModel(encoder="fast").fit(iter(TEXTS)), np.arange(300) % 5
    first = f"topic == {topic_of(model, 'parcel')}"
    examples = model.examples().query(first)
    assert [TEXTS[row] for row in examples["row"]] == examples["text"].tolist()
    assert set(examples["row"] % 5) == {0}
    assert min(model.coherence().values()) > 0.3
    assert model.by_group(numbers).query(first).set_index("group")["share"].idxmax() == "0"
    trends = model.trends(2000 + numbers, period="year").query(first).set_index("period")
    assert str(trends["share"].idxmax()) == "2000"
    with pytest.raises(InputError, match="300 texts but 2 groups"):
        model.by_group(["a", "b"])
    with pytest.raises(InputError, match="03/04/2024"):
        model.trends(["03/04/2024"] * 300)
    with pytest.raises(InputError, match="at most"):
        model.examples(n=20)

    page = model.report(
        tmp_path / "page.html", dates=pd.date_range("2024-01-01", periods=300), groups=numbers
    )
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page.html
    assert "<iframe" in page._repr_html_()
    assert model.topics()["label"][0] in planted_model().report().html  # a copy holds no texts
