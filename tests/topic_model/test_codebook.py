import io
import json

import numpy as np
import pandas as pd
import pytest
from topic_model.support import (
    EXAMPLES,
    SURVEY,
    TEXTS,
    USUAL,
    VERSION_1,
    WORDS,
    about,
    assert_whole,
    counted,
    planted_model,
    reopened,
    survey_model,
    topic_of,
    topics_of,
)

from hdptopics import TopicModel, load
from hdptopics.errors import InputError

KINDS = {
    "names": ["Parcel delivery", "Invoice payment"],
    "descriptions": {"A": "A courier or postman brings the parcel", "B": "The price or fee on an invoice"},
    "words": pd.DataFrame({"name": ["A", "B"], "words": ["parcel, courier, depot", "invoice; refund; tax"]}),
    "examples": {"A": about(["parcel"], 3, 5), "B": about(["invoice"], 3, 5)},
}


def labels(model, subjects=USUAL):
    return [model.labels_.get(topic) for topic in topics_of(model, subjects)]


def shares(model, texts):
    return model.code(texts)["label"].value_counts(normalize=True)


@pytest.mark.parametrize("kind", KINDS)
def test_categories_take_their_rows_and_the_rest_is_discovered(encoder, kind):
    model = TopicModel(encoder=encoder, codebook=KINDS[kind]).fit(TEXTS)
    assert labels(model) == [*(KINDS[kind] if kind == "names" else "AB"), None, None, None]
    assert len(set(topics_of(model))) == model.n_components_ == 5


def test_a_name_needs_no_word_in_common_with_its_rows():
    assert labels(TopicModel(encoder="fast", codebook=["Healthcare"]).fit(TEXTS))[4] == "Healthcare"


@pytest.mark.parametrize("texts", [TEXTS, SURVEY], ids=["planted", "survey"])
def test_an_irrelevant_category_is_present_and_empty(encoder, texts):
    model = TopicModel(encoder=encoder, codebook=["Astronomy", "Doctor"]).fit(texts[::2])
    for each in (model, planted_model(encoder).add_codebook(["Astronomy", "Doctor"])):
        each.partial_fit(texts[1::2]).regroup(4)
        assert sorted(each.labels_.values()) == ["Astronomy", "Doctor"]
        assert shares(each, texts).get("Astronomy", 0) < 0.01


def test_an_empty_category_takes_its_subject_when_that_comes(encoder):
    model = TopicModel(encoder=encoder, codebook={"Water": about(["flood"], 3, 5)}).fit(TEXTS)
    assert labels(model.partial_fit(about([*USUAL, "flood"], 25, 1)), ["flood"]) == ["Water"]


@pytest.mark.parametrize("how", [None, "save", "checkpoint"])
def test_a_codebook_is_added_later_and_other_topics_keep_their_ids(model, how, tmp_path):
    before = topics_of(model)
    model = (reopened(model, tmp_path, how) if how else model).add_codebook(KINDS["examples"])
    assert labels(model) == ["A", "B", None, None, None]
    assert topics_of(model)[2:] == before[2:] and model.n_components_ == 5


def test_with_counts():
    added = TopicModel().fit_counts(*counted(TEXTS)).add_codebook(KINDS["words"])
    for model in (added, TopicModel(codebook=KINDS["words"]).fit_counts(*counted(TEXTS))):
        assert labels(model) == ["A", "B", None, None, None]


@pytest.mark.parametrize("name", ["texts-saved.hdp", "texts-checkpoint.hdp"])
def test_with_a_model_of_the_first_format(name):
    model, texts = load(VERSION_1 / name), json.loads((VERSION_1 / "expected.json").read_bytes())["texts"]
    codebook = {"Cycling": "bicycle, helmet and saddle"}
    with pytest.raises(InputError, match="rows="):
        model.add_codebook(codebook)
    model.add_codebook(codebook, rows=[model.documents(texts)])
    assert model.code(texts[:3])["label"].tolist() == ["Café et thé", "Café et thé", "Cycling"]
    assert_whole(model, texts)


@pytest.mark.parametrize("n", [2, 3, 12])
def test_with_a_number_of_topics(n):
    model = TopicModel(encoder="fast", codebook=KINDS["examples"], n_topics=n).fit(TEXTS)
    assert (model.n_components_, labels(model, USUAL[:2])) == (n, ["A", "B"])


def test_more_categories_than_topics_are_refused():
    with pytest.raises(InputError, match="name"):
        TopicModel(encoder="fast", codebook=KINDS["names"], n_topics=1).fit(TEXTS)


def test_a_category_may_span_subjects_and_two_may_be_alike(encoder):
    codebook = {"Both": about(["parcel", "doctor"], 3, 5), "Toner": "printer ink", "Ink": "printer ink"}
    model = TopicModel(encoder=encoder, codebook=codebook).fit(TEXTS).partial_fit(about(USUAL, 30, 1))
    assert sorted(model.labels_.values()) == sorted(codebook)
    assert labels(model, ["parcel", "doctor"]) == ["Both", "Both"]


def test_a_second_codebook_adds_to_the_first(model):
    model.add_codebook({"Post": ["parcel courier depot van"]})
    topic = topic_of(model, "parcel")
    model.add_codebook({"Post": "Things that are sent to us"})
    exported = model.export_codebook().query("name == 'Post'")
    assert topic_of(model, "parcel") == topic
    assert "parcel courier depot van" in exported["example"].tolist()


def test_a_survey_is_coded_again_from_its_exported_codebook(encoder):
    first = survey_model(encoder)
    first.label(0, "Mine")
    saved = pd.read_csv(io.StringIO(first.export_codebook(SURVEY).to_csv(index=False)))
    again = TopicModel(encoder=encoder, codebook=saved).fit(SURVEY)
    assert sorted(again.labels_.values()) == sorted(first.topics_.labels.values())
    assert (again.code(SURVEY)["label"].fillna("") == first.code(SURVEY)["label"].fillna("")).mean() > 0.7


def test_the_example_codebook_codes_the_example_tickets():
    tickets = pd.read_csv(EXAMPLES / "tickets-week.csv")["message"].fillna("")
    model = TopicModel(encoder="fast", codebook=pd.read_csv(EXAMPLES / "categories.csv")).fit(tickets)
    for word, name in (("password", "Signing in"), ("invoice", "Billing")):
        assert shares(model, tickets[tickets.str.contains(word)])[name] > 0.7
    assert shares(model, tickets[tickets.str.contains("parcel")]).get("Billing", 0) < 0.2


@pytest.mark.parametrize(
    "typed",
    [
        "Category , Examples\nPost,parcel courier depot\n,tracking van\n,\nBills,invoice refund tax",
        "NAME,Definition,By\n Post ,parcel courier depot,A\npost,tracking van,\nBills,invoice refund tax,B",
        "code,label,keywords\n1,Post,parcel courier depot\n2,Bills,invoice refund tax",
        "name,example 1,example 2\nPost,parcel courier depot,tracking van\nBills,invoice refund tax,",
        "Theme,Description\nPost,parcel courier depot\nBills,invoice refund tax",
    ],
    ids=["name given once", "spacing and case", "numbered", "examples side by side", "theme"],
)
def test_codebooks_as_people_type_them(typed):
    model = planted_model("none").add_codebook(pd.read_csv(io.StringIO(typed)))
    assert labels(model) == ["Post", "Bills", None, None, None]


@pytest.mark.parametrize(
    "names",
    [pd.Series(["Parcel", None, "Invoice"]), np.array(["Parcel", "Invoice"]), ["Parcel", np.nan, "Invoice"]],
    ids=["series", "array", "list"],
)
def test_names_in_any_container_and_blanks_among_them(names):
    assert sorted(planted_model().add_codebook(names).labels_.values()) == ["Invoice", "Parcel"]


def test_names_that_differ_only_in_signs_or_say_nothing():
    names = ["C", "C++", "C#", "Other", "?", "1", "Größe", *WORDS]
    assert sorted(planted_model().add_codebook(names).labels_.values()) == sorted(names)


@pytest.mark.parametrize(
    "bad",
    [[], "Billing", 3, [""], pd.DataFrame({"a": ["x"], "b": ["y"]}), range(1001)],
    ids=lambda bad: type(bad).__name__,
)
def test_a_bad_codebook_is_refused(bad):
    with pytest.raises(InputError, match="codebook"):
        planted_model().add_codebook(bad)
