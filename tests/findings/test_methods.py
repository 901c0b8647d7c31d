import json

import numpy as np
import pytest
from scored import findings_of, summarise

from hdptopics.findings import HandEdit, Procedure

SETTINGS = {"method": "predictive", "resolution": 1.0, "moves": True, "max_topics": 12, "random_state": 7}


def methods(settings=None, weights=None, **facts):
    procedure = Procedure(SETTINGS | (settings or {}), **facts)
    procedure = Procedure.restore(json.loads(json.dumps(procedure.export())))
    return " ".join(findings_of(summarise(np.eye(3), weights=weights), procedure=procedure).methods())


def test_a_plain_fit_claims_nothing_more():
    text = methods()
    assert "chose the number of topics" in text and "random_state=7" in text
    assert not any(
        word in text for word in ("weighted", "Louvain", "hand", "batch", "meaning", "refit", "Intervals")
    )


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"settings": {"n_topics": 3}}, "We set the number of topics to 3."),
        ({"settings": {"moves": False, "initial_topics": 3}}, "We set the number of topics to 3."),
        ({"settings": {"max_topics": 3}}, "at the limit of 3"),
    ],
)
def test_a_number_that_was_set_is_not_said_to_be_learned(facts, said):
    text = methods(**facts)
    assert said in text and "chose the number" not in text


def test_all_that_was_done_is_told_in_order():
    edits = [HandEdit("codebook", (1,)), HandEdit("merge", (4, 5, 6)), HandEdit("correct", (1200,))]
    text = methods(
        {"half_life": 500},
        [1, 2, 3],
        encoder="Model X",
        from_neighbours=True,
        updates=2,
        edits=edits,
        sources=["a.csv"],
        weight="w",
    )
    for said in (
        "3 documents from a.csv",
        "from Model X",
        "2 further batches, a document's weight halving with every 500",
        "added a codebook of 1 category; merged topics 4, 5 and 6; recoded 1,200 documents",
        "weighted by the column 'w'",
    ):
        assert said in text


def test_only_what_is_cited_is_referenced():
    references = findings_of(summarise(np.eye(2))).references()
    assert [work.split(",")[0] for work in references] == ["Bryant", "Sievert", "Teh"]
