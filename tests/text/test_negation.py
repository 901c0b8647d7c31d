import pytest
from planted_texts import texts

from hdptopics.text import marks


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "The doctor: not helpful, and never friendly", "doctor|not helpful|never friendly"),
        ("en", "It WASN’T very clean", "not clean"),
        ("en", "wasnt at all clean or tidy", "not clean|not tidy"),
        ("en", "Not helpful, friendly or kind", "not helpful|not friendly|not kind"),
        ("en", "Not helpful, rude, slow", "not helpful|rude|slow"),
        ("en", "The room wasn't kept clean", "room|kept|not clean"),
        ("en", "It never arrived and there was no help", "never arrived|no help"),
        ("en", "I can't get any help", "not help"),
        ("en", "Not the most helpful. Not particularly kind", "not helpful|particularly|not kind"),
        ("en", "Not enough staff, and I didn't like it", "not enough|staff|not like"),
        ("en", "I don't think the ward was clean", "think|ward|not clean"),
        ("en", "I did not find the staff helpful", "find|staff|not helpful"),
        ("en", "I didn't feel safe on the ward", "feel|not safe|ward"),
        ("en", "I can't find my card", "not find|card"),
        ("en", "None of the rooms were clean", "rooms|not clean"),
        ("en", "Nobody listened, left without care", "nobody listened|left|without care"),
        ("en", "No, clean. Not only quick but kind", "clean|quick|kind"),
        ("en", "Nothing all good", "good"),
        ("en", "They couldn't have been more helpful", "helpful"),
        ("en", "I cannot thank them enough", "thank"),
        ("fr", "La chambre n'était pas très propre", "chambre|pas propre"),
        ("fr", "Je ne recommande pas cet hôtel, aucune aide", "recommande pas|hôtel|aucune aide"),
        ("de", "Das Personal war gar nicht freundlich", "personal|nicht freundlich"),
        ("de", "Keine Hilfe, und die Heizung funktioniert nicht", "keine hilfe|heizung|funktioniert nicht"),
        ("es", "La sala no estaba muy limpia", "sala|no limpia"),
        ("it", "Non è pulito", "non pulito"),
        ("pt", "nao foi util", "nao util"),
        ("nl", "Niet erg schoon", "niet schoon"),
        ("sv", "Hissen fungerar inte", "hissen|fungerar inte"),
        ("pl", "Pokój nie był czysty", "pokój|nie czysty"),
        ("ru", "Врач был не очень вежлив", "врач|не вежлив"),
        ("tr", "Oda hiç temiz değildi", "oda|temiz değildi"),
        ("hi", "कमरा साफ नहीं था", "कमरा|साफ नहीं"),
        ("zh", "房间 不 干净", "房间|不 干净"),
        ("none", "not clean", "not|clean"),
    ],
)
def test_a_complaint_does_not_read_as_praise(prepare, language, text, expected):
    assert prepare([text], language=language).read(text) == expected.split("|")


@pytest.mark.parametrize("rows", [["pas propre", "pas aimable"], ["nicht sauber", "nicht freundlich"]])
def test_bare_complaints_tell_their_language(prepare, rows):
    assert set(prepare(rows * 2).words) == set(rows)


def test_neither_stands_in_for_the_other(prepare):
    prepared = prepare(["not helpful", "wasn't helpful", "clean", "very clean"])
    assert prepared.terms("never clean, not clean, helpful") == {}
    assert prepared.terms("Not helpful. Clean") == {"not helpful": 1, "clean": 1}


def test_a_negation_stays_in_its_text(prepare):
    assert prepare(["It is not", "clean", "Is it not", "clean"]).words == ["clean"]


def test_a_stop_word_of_the_user_passes_no_negation_on(prepare):
    assert prepare(["not helpful staff"] * 2, stop_words=["helpful"]).words == ["staff"]


def test_chance_negations_do_not_crowd_a_large_vocabulary(prepare):
    rows = [f"not {text}" if i % 20 == 0 else text for i, text in enumerate(texts(range(7), 3000))]
    words = prepare(rows + ["not clean"] * 8).words
    assert "not clean" in words
    assert sum(word.startswith("not ") for word in words) <= 3


def test_marks_take_in_the_negation(prepare):
    text = "It wasn’t very clean or tidy, not at ALL; the bed was clean"
    prepared = prepare([text], min_documents=1)
    found = [
        (text[a:b], prepared.words[column]) for a, b, column in marks.find(prepared.preparation, text, None)
    ]
    assert found == [
        ("wasn’t very clean", "not clean"),
        ("tidy", "not tidy"),
        ("bed", "bed"),
        ("clean", "clean"),
    ]
