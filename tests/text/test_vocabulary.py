import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from planted_texts import FILLER, texts, theme
from scipy.sparse import vstack
from sklearn.feature_extraction.text import CountVectorizer

from hdptopics.errors import InputError
from hdptopics.text import corpus, sample, vocabulary
from hdptopics.text.preparation import Preparation


def test_counts_match_scikit_learn(prepare):
    rows = texts(range(6), 300, filler=1000)
    prepared = prepare(rows, phrases=False, boilerplate=False, min_documents=4)
    assert set(prepared.words) == set(CountVectorizer(min_df=4).fit(rows).vocabulary_)
    assert (prepared.matrix != CountVectorizer(vocabulary=prepared.words).transform(rows)).nnz == 0


def test_blocks_on_disk_threads_and_row_order_change_nothing(prepare, monkeypatch):
    monkeypatch.setattr(sample, "MAX_PIECES", 300)
    rows = texts(range(6), 600, filler=40)
    whole = prepare(rows)
    monkeypatch.setattr(corpus, "BLOCK_DOCUMENTS", 25)
    spooled = prepare(reversed(rows), n_jobs=2)
    assert isinstance(spooled.learned.training, corpus.Blocks)
    assert spooled.words == whole.words
    for _ in range(2):
        assert (vstack(list(spooled.learned.training))[::-1] != whole.matrix).nnz == 0


def test_a_word_waits_until_it_recurs(prepare):
    first = prepare(["red apples", "red pears"])
    second = prepare(["green pears"], first)
    assert (first.words, second.words) == (["red"], ["red", "pears"])
    assert second.status.tolist() == ["ok"]


def test_an_empty_batch_changes_nothing(prepare):
    before = prepare(["red apples", "red pears"] * 18_500 + ["quince"] * 5)
    assert "quince" not in before.words
    for batch in ([], [None, ""]):
        np.testing.assert_equal(
            prepare(batch, before).preparation.export(True), before.preparation.export(True)
        )
    assert prepare(["red apples"], before).words == before.words
    assert prepare(["quince"], before).words == [*before.words, "quince"]


FORM = "I am Zelda Quill and I complained in spring about the broken lift, the cold ward and my lost coat"
ONE_TEXT = {
    "a long row": [" ".join(f"Zelda {text}." for text in texts([0, 1], 300))],
    "a form sent twice": [FORM] * 2,
    "a form sent six times": [FORM] * 6,
    "a form with changes": [
        FORM,
        FORM.replace("spring", "May") + ", please reply",
        f"Second try: {FORM.upper()}",
    ],
}


@pytest.mark.parametrize("rows", ONE_TEXT.values(), ids=ONE_TEXT)
@pytest.mark.parametrize("stem", [False, True])
def test_what_only_one_text_says_gets_no_column(prepare, monkeypatch, rows, stem):
    others, rows = texts(range(3), 60), [f"{row} Quills" for row in rows]
    stream = prepare(others, stem=stem)
    for row in rows:
        stream = prepare([row], stream, stem=stem)
        stream.preparation = Preparation.restore(*stream.preparation.export(recent=True))
    monkeypatch.setattr(corpus, "BLOCK_DOCUMENTS", 61)
    for prepared in (stream, prepare(rows + others, stem=stem), prepare(others + rows, stem=stem)):
        saved = str(prepared.preparation.export(recent=False)[1]) + str(prepared.learned.notes)
        assert "zelda" not in saved and "quill" not in saved
    assert "zelda" in prepare(["The nurse called Zelda was kind to all of us"], stream, stem=stem).words


def test_equal_short_answers_and_stock_answers_all_count(prepare):
    assert set(prepare(["Too expensive"] * 2).words) == {"expensive"}
    assert prepare([FORM] * 10).terms("lift")


def test_a_model_of_version_1_counts_as_it_did(prepare):
    """The fixture was written by 0.1.0, and must never be rewritten."""
    stored = json.loads(Path(__file__).with_name("version_1.json").read_text(encoding="utf-8"))
    arrays = {name: np.array(values, kind) for name, (kind, values) in stored["arrays"].items()}
    opened = Preparation.restore(arrays, stored["meta"])
    updated = prepare(["Nothing about error 503"] * 5, SimpleNamespace(preparation=opened)).preparation
    for preparation in (opened, Preparation.restore(*opened.export(recent=True)), updated):
        counts = preparation.matrix(next(corpus.read(stored["texts"])), None)
        assert counts.toarray().tolist() == stored["counts"]


def test_a_full_vocabulary_gives_up_its_rarest_words(prepare):
    first = prepare(texts([0] * 9 + [1], 200, 10), max_words=40)
    second = prepare(texts([2], 100, 10), first, max_words=40)
    assert set(second.words) == {*theme(0), *theme(2)}
    changed = [column for column in range(40) if first.words[column] != second.words[column]]
    assert sorted(second.learned.evicted) == changed
    assert not second.terms(theme(1)[0])


def test_waiting_words_are_bounded_and_the_latest_stay(prepare, monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_WAITING", 50)
    prepared = prepare(texts([0], 20))
    for start in range(0, 400, 40):
        prepared = prepare(FILLER[start : start + 40], prepared)
        assert len(prepared.preparation.vocabulary.waiting.terms) <= 50
    assert prepare([FILLER[399]], prepared).words[-1] == FILLER[399]


def test_stems_are_shown_as_their_commonest_form(prepare):
    prepared = prepare(["studies running", "studies runs", "study running", "studying"], stem=True)
    assert prepared.terms("studied, run, runs") == {"studies": 1, "running": 2}
    assert prepare(["runs"] * 9, prepared, stem=True).words == prepared.words
    with pytest.raises(InputError, match="no stemmer"):
        prepare(["habari yako"], language="sw", stem=True)


def test_the_rarest_words_kept_follow_the_size_of_the_corpus():
    sizes = [12, 1000, 30_000, 1_000_000]
    assert [vocabulary.least_documents(n, n) for n in sizes] == [2, 2, 5, 17]
    assert np.all(np.array([vocabulary.least_documents(100, n) for n in sizes]) <= 5)
