import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdptopics.errors import InputError
from hdptopics.text import languages, marks
from hdptopics.text.corpus import MAX_CHARACTERS, read
from hdptopics.text.tokens import tokenise

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def words(text):
    tokens = tokenise([text])
    return " ".join(tokens.words[tokens.ids])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी भाषा बहुत सुंदर है।", "हिन्दी भाषा बहुत सुंदर है"),
        ("తెలుగు భాష చాలా అందమైనది", "తెలుగు భాష చాలా అందమైనది"),
        ("Café cafe\u0301 CAFÉ", "café café café"),
        ("ＷＩＤＥ ﬁsh İstanbul'da", "wide fish istanbul da"),
        ("l’école d'été à Paris", "école été paris"),
        ("м'яч и мяч", "мʼяч мяч"),
        ("می\u200cخواهم hyphen\xadated", "می\u200cخواهم hyphenated"),
        ("great👍🏽 👨\u200d👩\u200d👧 ❤️ “fun”—yes", "great fun yes"),
        ("e-mail COVID-19 3D R&D 2fa well--known", "e-mail covid-19 3d r&d 2fa well known"),
        ("ticket #4821 INC0012345 TKT-9917 on 2024-01-05, $3.50", "ticket on"),
        ("see https://a.example/x?y=z, www.b.example or jo.lee@c.example @jo", "see or"),
        ('<p class="x">one&nbsp;two</p><br/><a href="http://a.example">three</a>', "one two three"),
        ("<!DOCTYPE html><style>p {color: red}</style><!-- a <b> note -->body &amp; soul", "body soul"),
        ("when cost <limit and size> zero", "when cost limit and size zero"),
        ("lone \ud800 surrogate and \0 zero", "lone surrogate and zero"),
    ],
)
def test_words(text, expected):
    assert words(text) == unicodedata.normalize("NFC", expected)


@seeded
@given(st.lists(st.text("abcAB .,-\n", max_size=30), max_size=5))
def test_the_scanner_agrees_with_a_regular_expression(texts):
    tokens = tokenise(texts)
    for text, start, end in zip(texts, tokens.starts, tokens.starts[1:], strict=False):
        expected = [word for word in re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower()) if len(word) > 1]
        assert tokens.words[tokens.ids[start:end]].tolist() == expected


@seeded
@given(st.lists(st.text(max_size=30), max_size=5))
def test_any_text_has_the_same_words_alone_and_in_a_block(texts):
    tokens = tokenise(texts)
    found = [
        " ".join(tokens.words[tokens.ids[a:b]])
        for a, b in zip(tokens.starts, tokens.starts[1:], strict=False)
    ]
    assert found == [words(text) for text in texts]


@pytest.mark.parametrize("unit", ["<", "<a ", "<a b=", "<script>", "<!--", "a.", "@", "&", "www.", "é", "a-"])
def test_long_runs_of_one_thing_get_through(unit):
    assert words(f"first {unit * 100_000} @ last").endswith("last")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "The printer on the second floor is out of paper and it has been for a week"),
        ("fr", "Le train est en retard et nous ne savons pas quand il va arriver à la gare"),
        ("de", "Der Zug hat Verspätung und wir wissen nicht, wann er an dem Bahnhof ist"),
        ("es", "El tren llega tarde y no sabemos por qué los viajeros del norte están en la estación"),
        ("hi", "यह किताब बहुत अच्छी है और मैं इसे अपने दोस्त के लिए घर से लाया था"),
    ],
)
def test_language_is_detected(code, text):
    assert languages.detect(tokenise([text])) == (code,)


def test_languages_by_name():
    assert languages.parse("French") == languages.parse("fr_CA") == ("fr",)
    assert languages.parse("en, de") == ("en", "de")
    assert languages.parse("none") == ()
    with pytest.raises(InputError, match="Klingon"):
        languages.parse("Klingon")
    assert all(languages.stop_words(code) for code in languages.NAMES)


def test_stop_words_spare_subjects(prepare):
    text = "I don't think it's the bill, but we won't order without help for this problem"
    assert set(prepare([text] * 2).words) == {"think", "bill", "order", "help", "problem"}
    assert prepare(["el trabajo de los estados"] * 2, language="es").terms("el trabajo") == {"trabajo": 1}


def test_chinese_with_and_without_spaces(prepare, monkeypatch):
    spaced = prepare(["我们 喜欢 足球 比赛", "足球 比赛 非常 精彩"])
    assert set(spaced.words) == {"足球", "比赛"}
    unspaced = ["我们喜欢足球比赛。", "今天的足球比赛非常精彩"]
    prepared = prepare(unspaced)
    assert set(prepared.words) == {"足球", "比赛"}
    assert [mark[:2] for mark in marks.find(prepared.preparation, unspaced[0], None)] == [(4, 6), (6, 8)]
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    with pytest.raises(InputError, match=r"hdptopics\[segment\]"):
        prepare(unspaced)


def test_token_lists_and_tokenizers_are_taken_as_they_are(prepare):
    lists = [["The", "C++", "x", "New York", "2024"], ("C++", "x", "New York", "2024", " ")]
    expected = {"C++", "x", "New York", "2024"}
    assert set(prepare(lists).words) == expected
    assert set(prepare(map("|".join, lists), tokenizer=lambda text: text.split("|")).words) == expected


@pytest.mark.parametrize("texts", ["one text", b"bytes", [b"bytes"], {"a": "text"}, [[1, 2]], 3, None])
def test_what_is_not_texts_is_refused(texts):
    with pytest.raises(InputError):
        list(read(texts))


def test_a_text_past_the_limit_is_refused():
    with pytest.raises(InputError, match="Text 2 is over the limit"):
        list(read(["fine", "a" * (MAX_CHARACTERS + 1)]))
