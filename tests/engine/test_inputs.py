"""Odd counts give a valid model, and bad ones an error that names the problem."""

import copy

import numpy as np
import planted
import pytest
import scipy.sparse as sp
from engine.support import SMALL, assert_same, assert_valid, column_sums, word_counts
from sklearn.exceptions import NotFittedError

from hdptopics import HDP
from hdptopics.errors import InputError

FEW = SMALL[:30].astype(float)
ODD = {
    "one document": (SMALL[:1], {}),
    "one token": (sp.csr_matrix([[0, 1, 0]]), {}),
    "one column": (sp.csr_matrix([[1], [4], [0], [2]]), {}),
    "one word each": (sp.eye(40, format="csr"), {}),
    "all duplicates": (SMALL[[0] * 200], {}),
    "fractions": (FEW * 0.37, {}),
    "tiny": (FEW * 1e-5, {}),
    "huge": (FEW * (1e9 / FEW.max()), {"max_topics": 6}),
    "one huge count": (sp.vstack([FEW, 1e9 * sp.eye(1, 300)], format="csr"), {"max_topics": 6}),
    "max_topics=1": (FEW, {"max_topics": 1}),
    "more topics than cells": (sp.csr_matrix([[1, 2, 0], [0, 1, 1]]), {"initial_topics": 40}),
    "no moves": (FEW, {"moves": False, "initial_topics": 17}),
    "more threads than documents": (SMALL[:3], {"n_jobs": 8}),
    "brief memory": (FEW, {"half_life": 0.01}),
}


@pytest.mark.parametrize("first", ["fit", "partial_fit"])
@pytest.mark.parametrize("case", ODD)
def test_odd_counts_give_a_valid_model(method, case, first):
    X, parameters = ODD[case]
    model = getattr(HDP(method=method, **{"n_jobs": 1} | parameters), first)(X)
    for times in (1, 2):
        assert_valid(model, X)
        if case not in ("brief memory", "one huge count", "all duplicates"):  # these count for less
            np.testing.assert_allclose(word_counts(model).sum(0), times * column_sums(X), 1e-3, 1e-6)
        if case in ("no moves", "max_topics=1"):
            assert model.n_components_ == model.initial_topics
        model.partial_fit(X)


@pytest.mark.parametrize(("n_docs", "length"), [(12, 8), (5, 100_000)])
def test_few_documents_get_a_note(method, n_docs, length):
    X, _ = planted.planted(3, n_docs, length, n_words=500)
    model = HDP(method=method, max_topics=12, n_jobs=1).fit(X)
    assert_valid(model, X)
    assert f"few documents ({n_docs})" in model.notes_[-1]


def spoiled(value):
    X = FEW.copy()
    X.data[-1] = value
    return X


def stray_index():
    X = FEW.copy()
    X.indices[-1] = 300
    return X


BAD = {
    "Negative": spoiled(-1),
    "NaN": spoiled(np.nan),
    "infinity": spoiled(np.inf).toarray(),
    "limit": spoiled(1e30),
    "[Cc]omplex": FEW.astype(complex),
    "2D|2-D": np.ones(300),
    "strings": [["a cat", "a dog"]],
    "ind(ex|ices)": stray_index(),
    "equally wide": [FEW, FEW[:, :299]],
    "Negative values": [FEW, spoiled(-1)],
}


@pytest.mark.parametrize("problem", BAD)
def test_bad_counts_are_named_and_the_model_stays(model, problem):
    before = copy.copy(model)
    for use in (model.fit, model.partial_fit, model.transform, model.score, lambda X: model.split(0, X)):
        with pytest.raises(InputError, match=problem):
            use(BAD[problem])
    assert_same(model, before)


def test_only_partial_fit_takes_a_wider_matrix_and_nothing_a_narrower(model):
    uses = (model.transform, model.score, model.bound, lambda X: model.split(0, X))
    for use, width in [*((use, width) for use in uses for width in (299, 301)), (model.partial_fit, 299)]:
        with pytest.raises(InputError, match=rf"{width} features.*expecting 300"):
            use(np.ones((5, width)))
    assert model.partial_fit(np.ones((5, 301))).n_features_in_ == 301


def test_an_unfitted_model_says_so(tmp_path):
    calls = {"transform": [FEW], "score": [FEW], "merge": [0, 1], "split": [0], "save": [tmp_path / "model"]}
    for name, arguments in calls.items():
        with pytest.raises(NotFittedError, match="Call fit"):
            getattr(HDP(), name)(*arguments)


@pytest.mark.parametrize("X", [SMALL[:0], sp.csr_matrix((4, 300)), [], [SMALL[:0]]], ids=range(4))
def test_no_documents_fail_a_fit_and_leave_an_update_alone(model, X):
    before = copy.copy(model)
    for use in (model.fit, HDP().partial_fit, model.score):
        with pytest.raises(InputError, match=r"no (documents|words)"):
            use(X)
    assert_same(model.partial_fit(X), before)


def test_a_generator_serves_an_update_but_not_a_fit(model):
    blocks = (block for block in [FEW[:10], FEW[10:]])
    with pytest.raises(InputError, match="generator"):
        model.fit(blocks)
    assert model.partial_fit(blocks).n_updates_ == 1
    assert model.partial_fit(blocks).n_updates_ == 1  # used up


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("method", "gibbs"), ("resolution", 0), ("resolution", np.nan), ("initial_topics", 501),
        ("max_topics", 2.5), ("max_topics", 10**6), ("batch_size", -1), ("half_life", "week"),
        ("n_jobs", 0), ("random_state", "seven"),
    ],
)  # fmt: skip
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(InputError, match=name):
        HDP(**{name: value}).fit(FEW)


@pytest.mark.parametrize("first", ["fit", "partial_fit"])
def test_tables_too_large_for_memory_are_refused_with_their_size(first):
    with pytest.raises(InputError, match=r"need about [\d,.]+ GB"):
        getattr(HDP(max_topics=2000), first)(sp.eye(3, 2_000_000_000, format="csr"))


def test_bad_edits_are_named_and_the_model_stays(model):
    before = copy.copy(model)
    for problem, edit in [
        ("no topic 3", lambda: model.merge(0, 3)),
        ("no topic -1", lambda: model.split(-1)),
        ("already one", lambda: model.merge(1, 1)),
        ("Pass more", lambda: model.split(0, SMALL[:2])),
        ("0 to 299", lambda: model.forget_words([300])),
        ("0 to 299", lambda: model.forget_words([-1])),
        ("0 to 299", lambda: model.forget_words(["cat"])),
        ("0 to 299", lambda: model.forget_words(np.arange(300) == 5)),
    ]:
        with pytest.raises(InputError, match=problem):
            edit()
    assert_same(model.forget_words([]), before)
