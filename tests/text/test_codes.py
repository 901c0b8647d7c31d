import re

import pytest
from planted_texts import texts

from hdptopics.text import marks


def tickets(*inserts, n=200):
    """Every text has a ticket id of its own, and one in five has one of the inserts."""
    starts, ends = texts(range(4), n, 4), texts(range(4), n, 4, seed=1)
    middles = [inserts[i // 5 % len(inserts)] if i % 5 == 0 else "" for i in range(n)]
    return [f"TKT-{1000 + 7 * i} {starts[i]}, {middles[i]} and {ends[i]}" for i in range(n)]


@pytest.mark.parametrize(
    "name",
    ["error 503", "error 500", "error 18456", "E102", "0x80070005", "ORA-00942", "RTX4090", "x1 carbon",
     "C++", "C#", "vitamin D", "Windows 11", "type 2", "R", "1080p", "ошибка 503"],
)  # fmt: skip
def test_what_recurs_is_a_word(prepare, name):
    prepared = prepare(tickets(name))
    assert list(prepared.terms(name)) == [name.lower()]
    text = f"See {name}."
    assert [text[a:b] for a, b, _ in marks.find(prepared.preparation, text, None)] == [name]
    assert not any("tkt" in word for word in prepared.words)


def test_a_code_counts_wherever_it_stands(prepare):
    prepared = prepare(tickets("error 503", "a 503", "HTTP 503", "error 404", "error:404"))
    assert prepared.terms("503? Then (404), but $503 or 1.503") == {"503": 1, "404": 1}


def test_a_code_that_comes_with_an_update(prepare):
    before = prepare(tickets("error 404", "error E102"))
    assert prepare(tickets("error 503", n=40), before).terms("Again: 503")


@pytest.mark.parametrize(
    "private",
    ["555 123 4567", "(555) 123-4567", "+44 (0)20 7946 0958", "06.12.34.56.78", "555–0199", "123-45-6789",
     "4111 1111 1111 1111", "4111-1111-1111-1111", "GB29 NWBK 6016 1331 9268 19", "DE89370400440532013000",
     "AC1234567", "INC-0012345", "20-44-71", "482913", "account 4821", "account number 48213", "****4242",
     "card ending in 4242", "ext 4412", "#4821", "$125", "2024-01-05", "March 31", "10:35", "TKT-1007"],
)  # fmt: skip
def test_ids_amounts_and_private_numbers_go_even_when_repeated(prepare, private):
    words = prepare(tickets(private, n=10 if "TKT" in private else 200) + tickets("", n=100)[20:]).words
    assert not [word for word in words if re.search(r"\d|nwbk|inc|tkt", word)]


def test_amounts_are_not_names(prepare):
    rows = tickets(*(f"waited {n} minutes" for n in (20, 45, 125)))
    assert not [word for word in prepare(rows).words if re.search(r"\d", word)]


def test_a_user_can_keep_any_word(prepare):
    kept = ["Will", "not", "2024", "x", "The Who", "vitamin A", "acme", "once"]
    rows = [f"acme {text}" for text in texts(range(3), 90)] + ["Will is not in 2024; X, The Who, vitamin A"]
    prepared = prepare(rows, keep_words=kept)
    assert set(prepared.terms(f"acme {rows[-1]}")) == {word.lower() for word in kept[:-1]}
    assert not prepare(rows).terms(f"acme {rows[-1]}")
