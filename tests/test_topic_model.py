import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from planted_texts import texts, theme
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from hdptopics import HDP, TopicModel, load
from hdptopics.core import storage
from hdptopics.errors import InputError
from hdptopics.text import corpus

TEXTS = texts(range(5), 500)


@pytest.fixture(scope="module")
def fitted():
    return TopicModel().fit(iter(TEXTS))


@pytest.fixture
def model(fitted):
    return deepcopy(fitted)


def topic_of(model, number):
    """The id of the topic that takes most of a planted theme."""
    shares = model.transform([" ".join(theme(number))])[0]
    assert shares.max() > 0.7
    return int(model.topic_ids_[shares.argmax()])


def test_planted_themes_come_back(fitted):
    table = fitted.topics().set_index("id")
    assert len(table) == 5
    assert table["share"].sum() == pytest.approx(1)
    for number in range(5):
        assert set(table["words"][topic_of(fitted, number)].split(", ")) <= set(theme(number))


def test_filler_and_a_signature_get_no_topic():
    signature = "\nBest wishes from all of us at the Northwind service desk"
    rows = [text + signature * (i % 3 == 0) for i, text in enumerate(texts(range(8), 800, filler=60))]
    model = TopicModel().fit(rows)
    assert len({topic_of(model, number) for number in range(8)}) == model.n_components_ == 8


def test_a_text_scores_the_same_alone_in_a_batch_and_on_threads(fitted):
    rows = [*TEXTS[:20], "", None, "unheard of"]
    together = fitted.transform(pd.Series(rows))
    with ThreadPoolExecutor(4) as pool:
        alone = np.vstack(list(pool.map(lambda text: fitted.transform([text]), rows)))
    assert np.array_equal(together, alone)
    assert together.sum(axis=1) == pytest.approx(1)
    assert fitted.transform([]).shape == (0, 5)


def test_held_out_texts_score_as_their_themes_allow(fitted):
    assert fitted.perplexity(texts(range(5), 100, seed=1)) == pytest.approx(20, rel=0.15)


def test_a_corpus_spooled_to_disk(monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_DOCUMENTS", 20)
    model = TopicModel()
    shares = model.fit_transform(text for text in TEXTS)
    assert shares.shape == (500, 5)
    assert np.array_equal(shares.argmax(axis=1), np.tile(shares[:5].argmax(axis=1), 100))
    assert model.partial_fit(texts(range(5), 400, seed=1)).hdp_.n_updates_ == 1


def test_new_words_lead_a_new_topic_and_old_ids_stay(model):
    before = [topic_of(model, number) for number in range(5)]
    model.partial_fit(texts(range(6), 300, seed=1))
    assert [topic_of(model, number) for number in range(5)] == before
    assert topic_of(model, 5) not in before
    assert set(model.top_words()[topic_of(model, 5)]) <= set(theme(5))


def test_an_evicted_column_forgets_its_old_word():
    model = TopicModel(max_words=60).fit(texts([0, 1] * 5 + [2], 330))
    model.partial_fit(texts([0, 1, 3], 300, seed=1))
    assert {model.words_[column] for column in model.evicted_} == set(theme(3))
    row = model.topic_ids_.tolist().index(topic_of(model, 3))
    assert model.components_[row, model.evicted_].sum() > 0.9 * model.components_[:, model.evicted_].sum()


def test_updates_from_two_threads_both_count(model):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(model.partial_fit, [texts([5], 100), texts([6], 100)]))
    assert model.hdp_.n_updates_ == 2
    assert set(model.words_) >= {*theme(5), *theme(6)}


def test_twelve_short_texts_and_five_books():
    few = TopicModel().fit(texts(range(2), 12, 8))
    assert any("few documents" in note for note in few.notes_)
    books = texts(range(5), 5, 20_000)
    assert len(set(TopicModel().fit_transform(books).argmax(axis=1))) == 5


def test_a_stream_of_single_texts():
    model = TopicModel()
    for text in texts([0], 5):
        model.partial_fit([text])
    assert len(model.words_) > 10
    assert model.counts(theme(0)).status.tolist().count("ok") == len(model.words_)


def test_a_checkpoint_resumes_exactly(tmp_path):
    steady, resumed = TopicModel(stem=True), TopicModel(stem=True)
    for day in range(4):
        batch = [*texts(range(3 + day), 150, seed=day), "a straggler"]
        steady.partial_fit(batch)
        resumed.partial_fit(batch).checkpoint(tmp_path / "state")
        resumed = load(tmp_path / "state")
    assert "straggler" in resumed.words_
    assert resumed.words_ == steady.words_
    assert np.array_equal(resumed.components_, steady.components_)
    assert resumed.events_ == steady.events_


def test_a_saved_model_holds_nothing_of_single_documents(tmp_path):
    signed = [f"{text}\nYours truly, Dana Whitlock of Northwind" for text in TEXTS]
    model = TopicModel(stop_words={"zzz"}).fit([*signed, "my password is swordfish"])
    model.save(tmp_path / "model")
    content = (tmp_path / "model").read_bytes().lower()
    assert theme(0)[0].encode() in content
    assert b"swordfish" not in content
    assert b"whitlock" not in content
    loaded = load(tmp_path / "model")
    assert np.allclose(loaded.transform(signed), model.transform(signed), atol=1e-5)
    assert loaded.partial_fit(signed[:50]).words_ == model.words_


def test_labels_survive(model, tmp_path):
    a, b, c, d = (topic_of(model, number) for number in range(4))
    for topic, name in [(a, "Billing"), (b, "Login"), (d, "Delivery")]:
        model.label(topic, name)
    model.partial_fit(texts(range(5), 100, seed=1))
    kept = model.merge(c, d)
    assert model.labels_[kept] == "Delivery"
    new = model.split(kept, TEXTS)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert loaded.labels_ == {a: "Billing", b: "Login", kept: "Delivery"}
    assert {topic_of(loaded, 2), topic_of(loaded, 3)} == {kept, new}
    assert loaded.resolve(c) == loaded.resolve(d) == kept
    loaded.label(d, None)
    assert loaded.topics().set_index("id")["label"][a] == "Billing"
    assert kept not in loaded.labels_


def test_a_tokenizer_is_passed_again_on_loading(tmp_path):
    TopicModel(tokenizer=str.split).fit(TEXTS).save(tmp_path / "model")
    with pytest.raises(InputError, match="tokenizer="):
        load(tmp_path / "model").transform(TEXTS)
    assert load(tmp_path / "model").transform([theme(0)]).max() > 0.7
    assert load(tmp_path / "model", tokenizer=str.split).transform(TEXTS).shape == (500, 5)


def test_load_opens_an_hdp_and_refuses_other_files(fitted, tmp_path):
    fitted.hdp_.save(tmp_path / "hdp")
    assert isinstance(load(tmp_path / "hdp"), HDP)
    for kind in ("TopicModel", "Other"):
        storage.write(tmp_path / "odd", kind, {}, {})
        with pytest.raises(InputError, match="not a"):
            load(tmp_path / "odd")


def test_failed_and_empty_calls_change_nothing(model):
    def broken():
        yield from texts([7], 50)
        raise OSError("the feed broke")

    words, components = model.words_, model.components_.copy()
    with pytest.raises(OSError, match="feed"):
        model.partial_fit(broken())
    with pytest.raises(InputError, match="no texts"):
        model.fit(iter([]))
    with pytest.raises(InputError, match="only stop words: 2"):
        model.fit(["the", "and"])
    with pytest.raises(InputError, match="min_documents"):
        model.fit(["apples", "pears"])
    with pytest.raises(ValueError, match="99"):
        model.merge(0, 99)
    with pytest.raises(ValueError, match="resolution"):
        model.set_params(resolution=-1).partial_fit(texts([7], 50))
    model.set_params(resolution=1).partial_fit([])
    assert model.words_ == words
    assert np.array_equal(model.components_, components)


@pytest.mark.parametrize(
    "bad", [{"stop_words": "english"}, {"max_words": 0}, {"language": "xx"}, {"tokenizer": 1}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        TopicModel(**bad).fit(TEXTS)


def test_scikit_learn_conventions(fitted):
    with pytest.raises(NotFittedError):
        clone(fitted).transform(TEXTS)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).transform(TEXTS), fitted.transform(TEXTS))
    labels = np.arange(500) % 5
    assert make_pipeline(TopicModel(), LogisticRegression()).fit(TEXTS, labels).score(TEXTS, labels) == 1


def test_counts_with_words():
    def counted(rows):
        vectorizer = CountVectorizer()
        return vectorizer.fit_transform(rows), vectorizer.get_feature_names_out()

    model = TopicModel().fit_counts(*counted(texts(range(1, 4), 300)))
    later = texts(range(4), 200, seed=1)
    model.partial_fit_counts(*counted(later))
    assert len({topic_of(model, number) for number in range(4)}) == 4
    assert (model.align_counts(*counted(later)).matrix != model.counts(later).matrix).nnz == 0
    assert (next(model.last_counts()).matrix != model.counts(later).matrix).nnz == 0
    matrix, words = counted(later)
    assert TopicModel().fit_counts(iter([matrix] * 2), words).hdp_.topic_sizes_.sum() == pytest.approx(8000)
    with pytest.raises(InputError, match="80 columns, but 1 words"):
        model.fit_counts(counted(later)[0], ["one"])


def test_findings(fitted, model, tmp_path):
    first, numbers = topic_of(fitted, 0), np.arange(500) % 5
    examples = fitted.examples().query(f"topic == {first}")
    assert [TEXTS[row] for row in examples["row"]] == examples["text"].tolist()
    assert set(examples["row"] % 5) == {0}
    assert min(fitted.coherence().values()) > 0.3
    groups = fitted.by_group(numbers).query(f"topic == {first}").set_index("group")
    assert groups["share"].idxmax() == "0"
    trends = fitted.trends(2000 + numbers, period="year").query(f"topic == {first}").set_index("period")
    assert str(trends["share"].idxmax()) == "2000"
    assert sorted(topic for topics in fitted.themes()["topics"] for topic in topics) == sorted(
        fitted.topic_ids_
    )
    with pytest.raises(InputError, match="500 texts but 2 groups"):
        fitted.by_group(["a", "b"])
    with pytest.raises(InputError, match="03/04/2024"):
        fitted.trends(["03/04/2024"] * 500)

    page = fitted.report(
        tmp_path / "report.html", dates=pd.date_range("2024-01-01", periods=500), groups=numbers
    )
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == page.html
    assert "<iframe" in page._repr_html_()
    assert fitted.topics()["label"][0] in model.report().html  # a copy holds no texts


def test_dask_bags_and_series(fitted):
    import dask.bag
    import dask.dataframe
    from distributed import Client

    with Client(processes=False, n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"):
        model = TopicModel().fit(dask.bag.from_sequence(TEXTS, npartitions=6))
        series = dask.dataframe.from_pandas(pd.Series([*TEXTS, None]), npartitions=3)
        shares = np.asarray(model.transform(series))
        assert sum(len(counted.status) for counted in model.last_counts()) == 500
    assert model.words_ == fitted.words_
    assert len({topic_of(model, number) for number in range(5)}) == 5
    assert np.allclose(shares, model.transform([*TEXTS, None]))


def test_pandas_output_keeps_the_index_and_names_the_topics():
    column = pd.Series(TEXTS, index=range(1000, 1000 + len(TEXTS)))
    model = TopicModel().set_output(transform="pandas")
    shares = model.fit_transform(column)
    assert shares.index.equals(column.index)
    assert list(shares) == [f"topic_{topic}" for topic in model.topic_ids_]
    assert shares.equals(model.transform(column))


def test_filler_is_listed_and_has_no_column():
    model = TopicModel().fit(texts(range(8), 800, filler=60))
    assert model.filler_
    assert not set(model.filler_) & {*model.words_, *(word for number in range(8) for word in theme(number))}


def test_a_few_books_get_a_note():
    books = [" ".join(texts([number], 1500)) for number in range(4)]
    assert "few texts (4)" in " ".join(TopicModel().fit(books).notes_)


def test_more_examples_than_are_kept_are_refused(fitted):
    with pytest.raises(InputError, match="at most"):
        fitted.examples(n=20)


def test_the_defaults_are_those_of_hdp():
    assert HDP().get_params().items() <= TopicModel().get_params().items()


def test_a_folder_is_not_a_model(tmp_path):
    with pytest.raises(InputError, match=r"model\.hdp"):
        load(tmp_path)


def test_stop_words_apply_to_counts():
    vectoriser = CountVectorizer()
    counts, words = vectoriser.fit_transform(TEXTS), list(vectoriser.get_feature_names_out())
    model = TopicModel(stop_words=[words[0].upper()]).fit_counts(counts, words)
    assert np.array_equal(model.components_, HDP().fit(counts[:, 1:]).components_)
    assert model.partial_fit_counts(counts[:50], words).words_ == words[1:]
