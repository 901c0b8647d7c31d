import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdptopics.errors import InputError
from hdptopics.text import marks, private
from hdptopics.text.corpus import MAX_CHARACTERS, read
from hdptopics.text.tokens import tokenise

seeded = settings(derandomize=True, deadline=None, max_examples=150)
PIECES = ["a b c d ", "jo", "é", " ", " ", "12", "345 ", "-", "@", "www.", "http://", "a.org/", "\n"]


def words(text):
    tokens = tokenise([text]).plain()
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
        ("IT support in the US; it is for us. LOVED IT", "IT support in the US it is for us loved it"),
        ("lone \ud800 surrogate and \0 zero", "lone surrogate and zero"),
    ],
)
def test_words(text, expected):
    assert words(text) == unicodedata.normalize("NFC", expected)


@pytest.mark.parametrize(
    "address",
    [
        "andré.dupré@example.org", "<Andre\u0301@exämple.org>", "mailto:o'brien+tag@example.org",
        "иван.петров@пример.рф", "राम.शर्मा@उदाहरण.भारत", "用户@例子.广告", "jo＠example.org", "@müller_92",
        '"Jo Lee"@example.org', "jo [at] example [dot] org", "jo(at)example.org", "jo&#64;example.org",
        "https://example.org/andré/dupré?q=é", "HTTP://EXAMPLE.ORG/JO", "https://пример.рф/иван",
        "https://example.org/wiki/张三", "example.com/in/andre-dupre", "WWW.Example.org", "ftp://example.org/jo",
    ],
)  # fmt: skip
def test_no_part_of_an_address_is_a_word(address):
    assert words(f"write to {address} for one refund") == "write to for one refund"
    assert words(address) == ""


def test_an_address_ends_where_a_script_without_spaces_begins():
    assert words("请联系zhang.san@example.org谢谢") == "请联系 谢谢"


@seeded
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=3))
def test_looking_only_at_suspect_stretches_misses_nothing(texts):
    assert private.edited(texts, private.removed) == list(map(private.removed, texts))


@seeded
@given(st.lists(st.text("abcAB .,-\n", max_size=30), max_size=5))
def test_the_scanner_agrees_with_a_regular_expression(texts):
    tokens = tokenise(texts).plain()
    for text, start, end in zip(texts, tokens.starts, tokens.starts[1:], strict=False):
        expected = [word for word in re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower()) if len(word) > 1]
        assert tokens.words[tokens.ids[start:end]].tolist() == expected


@seeded
@given(st.lists(st.text(max_size=30), max_size=5))
def test_any_text_has_the_same_words_alone_and_in_a_block(texts):
    tokens = tokenise(texts).plain()
    found = [
        " ".join(tokens.words[tokens.ids[a:b]])
        for a, b in zip(tokens.starts, tokens.starts[1:], strict=False)
    ]
    assert found == [words(text) for text in texts]


@pytest.mark.parametrize(
    "unit",
    [
        "<",
        "<a ",
        "<a b=",
        "<script>",
        "<!--",
        "a.",
        "@",
        "&",
        "www.",
        "é",
        "a-",
        "1 ",
        "1",
        "IT ",
        "(at)",
        "中@",
        '"',
        "a.com/",
    ],
)
def test_long_runs_of_one_thing_get_through(unit):
    assert words(f"first {unit * 100_000} @ last").endswith("last")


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
