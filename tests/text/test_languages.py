import numpy as np
import pytest
from planted_texts import FILLER, texts
from scipy.sparse import vstack

from hdptopics.errors import InputError
from hdptopics.text import languages
from hdptopics.text.preparation import Preparation

ENGLISH = [
    f"For me it is the {text}, and then all of the war and car pain" for text in texts(range(3), 240, 3)
]
SPANISH = [f"Para mí es el {word}, pero su autobús son los de una ciudad" for word in FILLER[:10]]
GERMAN = [f"Der Zug war für die {word} da, und wir sind an dem Bahnhof" for word in FILLER[10:20]]
FRENCH = [f"Le train est dans la {word}, car nous avons une valise" for word in FILLER[20:30]]
PLAIN = {"phrases": False, "boilerplate": False}


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "The printer on the second floor is out of paper and it has been for a week"),
        ("fr", "Le train est en retard et nous ne savons pas quand il va arriver à la gare"),
        ("de", "Der Zug hat Verspätung und wir wissen nicht, wann er an dem Bahnhof ist"),
        ("es", "El tren llega tarde y no sabemos por qué los viajeros del norte están en la estación"),
        ("pt", "O comboio está atrasado e não sabemos quando ele vai chegar à estação com os passageiros"),
        ("hi", "यह किताब बहुत अच्छी है और मैं इसे अपने दोस्त के लिए घर से लाया था"),
        ("ru", "для меня это работа и деньги, а у нас только школы"),
    ],
)
def test_language_is_detected(prepare, code, text):
    rules = prepare([text]).rules
    assert rules.languages == (code,)
    assert rules.english == (code == "en")


def test_languages_by_name():
    assert languages.parse("French") == languages.parse("fr_CA") == ("fr",)
    assert languages.parse("en, de") == ("en", "de")
    assert languages.parse("none") == ()
    with pytest.raises(InputError, match="Klingon"):
        languages.parse("Klingon")


@pytest.mark.parametrize("code", languages.codes())
def test_every_list_drops_all_its_words(prepare, code):
    text = ", ".join(sorted(languages.stop_words(code)))
    assert prepare([text], language=code).read(text) == []


@pytest.mark.parametrize(
    ("code", "subjects"),
    [
        ("en", "bill order help problem work money time people system fire interest"),
        ("ru", "деньги работа война вода город жизнь человек время дом страна хорошо"),
        ("de", "zeit recht mensch jahr tag ordnung gut schlecht arbeit"),
        ("es", "trabajo tiempo cuenta estado estados país valor sentido bueno"),
        ("fr", "état droite personnes retour valeur bon nouveau"),
        ("it", "lavoro casa governo tempo vita stato città"),
        ("pt", "trabalho sistema viagem apoio tempo estado"),
        ("pl", "praca czas rok dom dobrze"),
        ("cs", "práce čas byt den dobrý"),
        ("tr", "su iş para zaman iyi"),
        ("ar", "عمل مال ماء يوم رئيس"),
        ("fa", "کار پول آب زمان مردم"),
        ("hi", "काम घर पानी समय"),
        ("id", "kerja waktu masalah hari baik"),
        ("vi", "tiền nước nhà việc người"),
        ("zh", "工作 时间 问题 人民"),
    ],
)
def test_no_list_drops_a_subject(prepare, code, subjects):
    assert prepare([subjects], language=code).read(subjects) == subjects.split()


@pytest.mark.parametrize(
    ("code", "text"),
    [("es", "tambien segun estan"), ("fr", "etre tres deja"), ("de", "fur fuer ueber"), ("el", "ΕΙΝΑΙ ΑΠΟ"),
     ("ru", "еще ещё"), ("tr", "icin cok NASIL"), ("pl", "byl rowniez")],
)  # fmt: skip
def test_function_words_go_without_their_accents(prepare, code, text):
    assert prepare([text], language=code).read(text) == []


@pytest.mark.parametrize("streamed", [False, True])
def test_each_text_is_read_in_its_own_language(prepare, streamed):
    others = SPANISH + GERMAN + FRENCH
    prepared = (
        prepare(others, prepare(ENGLISH, **PLAIN), **PLAIN)
        if streamed
        else prepare(ENGLISH + others, **PLAIN)
    )
    assert prepared.rules.languages[0] == "en"
    assert set(prepared.rules.languages) == {"en", "es", "de", "fr"}
    assert not {"el", "su", "der", "le", "the"} & set(prepared.words)
    assert prepared.read("My son will die in the war") == ["son", "die", "war"]
    assert prepared.read("Car pain") == ["car", "pain"]
    assert prepared.read("Die Bahn war da") == ["bahn"]
    assert prepared.read("el autobús") == ["autobús"]
    assert prepared.read(f"It is the end of all of them for us. {FRENCH[0]}") == [
        "end",
        "train",
        FILLER[20],
        "valise",
    ]


def test_a_text_counts_the_same_alone_in_any_batch_and_after_saving(prepare):
    rows = (
        ENGLISH[:60]
        + SPANISH
        + GERMAN
        + ["war", "not", "son", "503", "error", "503", "d", "", "die Bahn nicht"]
    )
    prepared = prepare(rows + ["error 503", "vitamin d", "not son"] * 5, **PLAIN)
    opened = Preparation.restore(*prepared.preparation.export(recent=False))
    alone = vstack([opened.matrix([row], None) for row in rows])
    assert (alone != prepared.matrix[: len(rows)]).nnz == 0
    assert (alone[::-1] != opened.matrix(rows[::-1], None)).nnz == 0


def test_no_text_is_touched_by_its_neighbours(prepare):
    rules = prepare(ENGLISH + GERMAN + FRENCH + ["error 503", "vitamin d"] * 5, **PLAIN).rules
    soup = "can not ne pas nicht clean enough or the error 503 vitamin d IT . @ 555 war www. le"
    rng = np.random.default_rng(0)
    rows = [" ".join(rng.choice(soup.split(), rng.integers(6))) for _ in range(1500)]
    together = rules.bag(rows, None)
    for row, start, end in zip(rows, together.starts, together.starts[1:], strict=False):
        alone = rules.bag([row], None)
        assert alone.terms[alone.ids].tolist() == together.terms[together.ids[start:end]].tolist()


def test_each_text_has_the_capitals_of_its_language(prepare):
    turkish = [f"Bu {word} için çok iyi ama ışık da bir sorun" for word in FILLER[:10]]
    prepared = prepare(ENGLISH + turkish, **PLAIN)
    assert prepared.read("<DIV>BU IŞIK VE İNTERNET İÇİN</DIV>") == ["ışık", "internet"]
    assert prepared.read("THE INTERNET IS IN IDAHO") == ["internet", "idaho"]


def test_the_share_of_english(prepare):
    assert prepare(ENGLISH + SPANISH).rules.english == pytest.approx(0.96)
    assert prepare(ENGLISH[:10] + SPANISH + GERMAN + FRENCH, language="none").rules.english == pytest.approx(
        0.25
    )
    assert prepare(["printer jam", "car insurance", "late delivery"]).rules.english == 1
    assert prepare(["తెలుగు భాష చాలా అందమైనది"]).rules.english == 0
