import numpy as np
import pytest
from planted_texts import FILLER, texts, theme

from hdptopics.text import marks

SIGNATURE = (
    "Kind regards,\nDana Whitlock\nNorthwind service desk\nThis message is private and meant for you alone."
)


def planted(themes):
    return {word for number in themes for word in theme(number)}


def test_every_row_has_a_status(prepare):
    rows = ["red apples", "Red apples!", None, "  ", float("nan"), "the of and", "zebra", "🙂", 42, "NA"]
    expected = ["ok"] * 2 + ["empty"] * 3 + ["only stop words", "only rare words"] + ["no words"] * 2
    assert prepare(rows).status.tolist() == [*expected, "only rare words"]


@pytest.mark.parametrize("themes", [1, 2, 8, 30])
@pytest.mark.parametrize("length", [5, 30])
def test_plain_themes_lose_no_word_and_gain_hardly_a_phrase(prepare, themes, length):
    prepared = prepare(texts(range(themes), 100 * themes, length))
    assert set(prepared.words) >= planted(range(themes))
    assert prepared.matrix.sum() >= 0.998 * 100 * themes * length


def test_a_theme_in_most_documents_is_not_filler(prepare):
    assert set(prepare(texts([0] * 18 + [1, 2], 1000)).words) == planted(range(3))


@pytest.mark.parametrize("filler", [10, 50, 200])
def test_shared_filler_is_dropped(prepare, filler):
    prepared = prepare(texts(range(8), 800, filler=filler))
    assert set(prepared.words) >= planted(range(8))
    assert len(set(prepared.words) & set(FILLER)) <= 0.1 * filler


@pytest.mark.parametrize("seed", range(5))
def test_a_small_survey_loses_no_subject_as_filler(prepare, seed):
    """Each answer names its theme among rarer words: too little company to judge a name by."""
    rng = np.random.default_rng(seed)
    names = [
        (theme(i % 12, 1)[0], rng.choice(theme(i % 12, 61)[1:], 2), rng.choice(FILLER[:80], 3))
        for i in range(200)
    ]
    assert not prepare([" ".join([name, *own, *other]) for name, own, other in names]).rules.filler & planted(
        range(12)
    )


def test_a_word_in_every_one_of_twelve_documents_is_dropped(prepare):
    words = prepare([f"acme {text}" for text in texts(range(2), 12)]).words
    assert "acme" not in words
    assert len(words) > 30


@pytest.mark.parametrize("signature", [SIGNATURE, SIGNATURE.replace("\n", " "), "Sent from my phone"])
@pytest.mark.parametrize("themes", [4, 5])  # with 4, only two of the themes are ever signed
def test_a_signature_under_half_of_the_tickets(prepare, signature, themes):
    plain = texts(range(themes), 400, 10)
    tickets = [
        f"<p>#{1000 + i} {text}</p> https://desk.example/{i}\n{signature * (i % 2)}"
        for i, text in enumerate(plain)
    ]
    assert set(prepare(tickets).words) == planted(range(themes))
    assert len(prepare(tickets, boilerplate=False).words) > 20 * themes


def test_a_signature_that_first_appears_in_an_update(prepare):
    before = prepare(texts(range(3), 300))
    after = prepare([f"{text}\n{SIGNATURE}" for text in texts(range(3), 50, seed=1)], before)
    assert after.words == before.words


def test_stock_answers_are_not_boilerplate(prepare):
    answers = [
        "My card was charged twice this month and nobody has sent the refund",
        "The parcel arrived three weeks late and its box was badly crushed",
        "Every time the app starts it freezes on the login screen for minutes",
    ]
    prepared = prepare([f"{answers[i % 3]} ({i})\n{SIGNATURE * (i % 10 > 0)}" for i in range(300)])
    assert set(prepared.status) == {"ok"}
    assert all(prepared.terms(word) for word in ("refund", "parcel", "login"))
    assert not prepared.terms("whitlock")


def test_the_fixed_part_of_a_template_is_not_boilerplate(prepare):
    endings = [
        "and I still need a refund for this order",
        "so please send an engineer to repair it soon",
        "keeps asking for a password that never works",
    ]
    prepared = prepare([f"{slots} {endings[i % 3]}" for i, slots in enumerate(texts([0], 300, 4))])
    assert all(prepared.terms(word) for word in ("refund", "engineer", "password"))


def test_an_answer_of_one_word_is_not_filler(prepare):
    assert prepare(texts(range(4), 200) + ["price"] * 40).terms("price")


def test_duplicates_are_counted_but_only_a_few_are_learned_from(prepare):
    spam = [f"claim free prize money today lucky winner {i}" for i in range(1000)]
    prepared = prepare(texts(range(3), 90) + spam + ["too expensive"] * 50)
    assert set(prepared.status) == {"ok"}
    assert prepared.learned.training.shape[0] == 90 + 5 + 50


def test_phrases(prepare):
    extras = ["New York", "the Secretary of State", "fresh, bread", "york"]
    rows = [f"{text} {extras[i % 4]} {text}" for i, text in enumerate(texts(range(4), 200, 5))]
    prepared = prepare(rows)
    assert {word for word in prepared.words if " " in word} == {"new york", "secretary of state"}
    assert prepared.terms("New York; york. Secretary") == {"new york": 1, "york": 1, "secretary of state": 1}
    assert not any(" " in word for word in prepare(rows, phrases=False).words)
    assert "new york" not in prepare(rows, stop_words=["New York"]).words
    text = "In NEW  YORK, the secretary of state's zebra ate bread"
    found = [
        (text[a:b], prepared.words[column]) for a, b, column in marks.find(prepared.preparation, text, None)
    ]
    assert found == [("NEW  YORK", "new york"), ("secretary of state",) * 2, ("bread", "bread")]


def test_an_update_adds_phrases_of_new_words_only(prepare):
    before = prepare(texts(range(4), 200))
    known = " ".join([theme(0)[0], theme(1)[0]])
    rows = [
        f"{text}. {['solar panel', known][i % 2]}. {text}" for i, text in enumerate(texts([2, 3], 60, seed=1))
    ]
    assert prepare(rows, before).words == [*before.words, "solar panel"]


def test_books_are_cut_into_passages(prepare):
    books = [" ".join(np.random.default_rng(seed).choice(FILLER, 4900)) for seed in range(5)]
    prepared = prepare(books, boilerplate=False)
    assert prepared.matrix.shape[0] == 5
    assert prepared.learned.training.shape[0] == 50
    assert np.allclose(prepared.learned.training.sum(axis=1), 490, atol=2)
    assert prepare(books, passage_words=None, boilerplate=False).learned.training.shape[0] == 5


@pytest.mark.parametrize(
    "junk", [f"{theme(0)[0]} " * 20_000, " ".join(texts([0, 1], 2000, 10))], ids=["word", "prose"]
)
def test_one_row_cannot_outweigh_the_rest(prepare, junk):
    rows = texts(range(4), 400, 8)
    before = prepare(rows)
    assert prepare([*rows, junk]).learned.training.sum() <= 1.03 * before.learned.training.sum()
    assert prepare([*rows[:20], junk], before).learned.training.sum() <= 1.5 * 20 * 8
    assert prepare([junk], before).learned.training.shape[0] <= 2
    assert prepare([*rows, junk]).matrix[-1].sum() > 19_000  # its own topics come from all of it


def test_prose_keeps_case_and_punctuation_but_nothing_private_or_repeated(prepare):
    rules = prepare([f"{text}\n{SIGNATURE}" for text in texts(range(4), 200, 10)]).rules
    text = f"<P>My Card (4111 1111 1111 1111) won't work!</P> Ask André@Example.org today\n{SIGNATURE}"
    assert rules.prose([text, ("New", "York"), ""]) == ["My Card .) won't work! Ask . today", "New York", ""]
