"""Awkward corpora, from the file to the printed topics."""

import random
import sys
import unicodedata
from pathlib import Path

import pytest


def fit(user, texts, *options):
    return user.json("fit", user.write("in.csv", text=texts), "--out", "run", *options)


def top_words(result):
    return {word for topic in result["topics"] for word in topic["words"].split(", ")}


def drawn(*themes):
    rng = random.Random(0)
    return [" ".join(rng.choices(theme.split(), k=12)) for theme in themes for _ in range(40)]


@pytest.mark.parametrize(("themes", "start"), [(3, 1), (30, 1), (10, 10), (10, 100)])
def test_the_number_of_topics_is_found(user, themes, start):
    result = fit(user, user.texts(range(themes), 30), "--initial-topics", start)
    assert len(result["topics"]) == len(user.ids(result)) == themes


def test_a_limit_that_binds_is_noted(user):
    result = fit(user, user.texts(range(10), 30), "--max-topics", 4)
    assert len(result["topics"]) == 4
    assert any("--max-topics" in note for note in result["notes"])


def test_a_full_vocabulary_names_the_option_that_sizes_it(user):
    result = fit(user, user.texts(range(3), 30), "--max-words", 40)
    assert any("--max-words 40" in note for note in result["notes"])


def test_threads_change_nothing(user, fitted):
    for jobs in (1, 4):
        user.run("fit", "first.csv", "--out", jobs, "--jobs", jobs)
    assert Path("1/documents.csv").read_bytes() == Path("4/documents.csv").read_bytes()


@pytest.mark.parametrize(("count", "length"), [(12, 4), (4, 10_000)])
def test_a_few_notes_or_books_give_a_model_and_a_note(user, count, length):
    result = fit(user, [" ".join(user.texts([n % 4, (n + 1) % 4], 1, n, length)) for n in range(count)])
    assert result["status"] == {"ok": count}
    assert result["notes"]


def test_shared_filler_is_not_the_main_topic(user):
    pairs = zip(user.texts(range(8), 50), user.texts([20], 400), strict=True)
    fit(user, [f"{own} {filler}" for own, filler in pairs])
    topics = user.read("run/documents.csv")["topic"]
    assert len({topics[start : start + 50].mode()[0] for start in range(0, 400, 50)}) == 8


def test_tickets_are_not_about_their_markup_or_signature(user):
    signature = "\nKind regards, Acme Support Desk. This message is confidential and privileged."
    tickets = [
        f"<p>TKT-{1000 + n} {text}</p> https://help.example.com/t/{n}" + signature * (n % 2)
        for n, text in enumerate(user.texts(range(4), 60))
    ]
    assert top_words(fit(user, tickets)) <= {word for theme in range(4) for word in user.words(theme)}


@pytest.mark.parametrize(
    "themes",
    [
        ("किसान खेती बारिश फसल मिट्टी", "విద్యార్థి పాఠశాల పుస్తకం పరీక్ష గురువు"),
        ("经济 市场 银行 股票 投资", "足球 比赛 球队 冠军 教练"),
    ],
)
def test_words_of_other_scripts_stay_whole(user, themes):
    assert top_words(fit(user, drawn(*themes), "--no-phrases")) == set(" ".join(themes).split())


def test_accents_have_one_spelling(user):
    texts = drawn("café thé crème sucre tasse", "vélo route pneu selle frein")
    texts[::2] = [unicodedata.normalize("NFD", text) for text in texts[::2]]
    assert len(top_words(fit(user, texts, "--no-phrases"))) == 10


def test_unspaced_chinese_is_segmented(user):
    pytest.importorskip("icu4py")
    themes = "经济 市场 银行 股票 投资", "足球 比赛 球队 冠军 教练"
    texts = [text.replace(" ", "") for text in drawn(*themes)]
    assert top_words(fit(user, texts, "--no-phrases")) == set(" ".join(themes).split())


def test_unspaced_chinese_without_the_extra_names_it(user, monkeypatch):
    for name in ("icu4py", "icu4py.breakers"):
        monkeypatch.setitem(sys.modules, name, None)
    user.write("in.csv", text=[text.replace(" ", "") for text in drawn("天气 下雨 温度 晴天 刮风")])
    assert "hdptopics[segment]" in user.refused("fit", "in.csv", "--out", "run")
