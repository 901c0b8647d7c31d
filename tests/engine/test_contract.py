"""scikit-learn's contract, and the forms in which counts arrive."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from engine.support import SMALL, assert_same, small_model
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from hdptopics import HDP, load
from hdptopics.errors import InputError

WORDS = [f"word{i}" for i in range(SMALL.shape[1])]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(method):
    results = check_estimator(HDP(method=method, n_jobs=1), on_fail=None)
    others = {r["check_name"]: r["exception"] for r in results if r["status"] != "passed"}
    others.pop("check_array_api_input", None)  # scikit-learn skips it unless SCIPY_ARRAY_API is set
    assert len(results) > 40 and not others


def test_pipeline_classifies_by_topic(method):
    rng, labels = np.random.default_rng(0), np.arange(160) % 2
    texts = [" ".join(rng.choice(WORDS[20 * label : 20 * label + 20], 15)) for label in labels]
    pipeline = make_pipeline(CountVectorizer(), HDP(method=method, n_jobs=1), LogisticRegression())
    assert pipeline.fit(texts[:120], labels[:120]).score(texts[120:], labels[120:]) == 1


def test_a_pickled_model_learns_as_the_original(model):
    twin = pickle.loads(pickle.dumps(model))
    assert_same(twin.partial_fit(SMALL[:30]), model.partial_fit(SMALL[:30]))
    assert not hasattr(clone(model), "components_")


def test_dataframes_keep_their_words(tmp_path):
    frame = pd.DataFrame(SMALL.toarray(), columns=WORDS, index=np.arange(150) + 1000)
    model = HDP(n_jobs=1).set_output(transform="pandas").fit(frame)
    shares = model.transform(frame)
    assert list(shares.columns) == [f"topic_{topic}" for topic in model.topic_ids_]
    assert shares.index.equals(frame.index)
    assert list(model.feature_names_in_) == WORDS
    assert not hasattr(small_model("predictive"), "feature_names_in_")

    model.save(tmp_path / "model")
    loaded, backward = load(tmp_path / "model"), frame[WORDS[::-1]]
    for use in (loaded.transform, loaded.score, loaded.partial_fit, lambda X: loaded.split(0, X)):
        with pytest.raises(InputError, match="feature names"):
            use(backward)
    assert loaded.partial_fit(frame.assign(fresh=1)).feature_names_in_[-1] == "fresh"


def test_a_forgotten_column_may_take_another_name():
    frame = pd.DataFrame(SMALL.toarray(), columns=WORDS)
    model = HDP(n_jobs=1).fit(frame).forget_words([1])
    assert model.partial_fit(frame.rename(columns={"word1": "fresh"})).feature_names_in_[1] == "fresh"


def read_only(X):
    X = X.astype(np.float32)
    for array in (X.data, X.indices, X.indptr):
        array.flags.writeable = False
    return X


def untidy(X):
    """Each cell in two halves and an explicit zero, with each row's columns in falling order."""
    cells = X.tocoo()
    order = np.lexsort((-cells.col, cells.row))
    data = (cells.data[order, None] * [0.5, 0, 0.5]).ravel()
    return sp.csr_array((data, np.repeat(cells.col[order], 3), 3 * X.indptr), X.shape)


def wide_indices(X):
    X = X.copy()
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


FORMS = {
    "float64": lambda X: X.astype(np.float64),
    "uint8": lambda X: X.astype(np.uint8),
    "read-only": read_only,
    "untidy": untidy,
    "int64 indices": wide_indices,
    "csc": sp.csc_array,
    "coo": sp.coo_matrix,
    "dense": lambda X: X.toarray(),
    "float16": lambda X: X.toarray().astype(np.float16),
    "numpy matrix": lambda X: X.todense(),
    "lists": lambda X: X.toarray().tolist(),
    "frame": lambda X: pd.DataFrame(X.toarray()),
    "nullable frame": lambda X: pd.DataFrame(X.toarray(), dtype="Int64"),
    "sparse frame": pd.DataFrame.sparse.from_spmatrix,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_counts_gives_one_model_and_is_left_unchanged(form):
    X, expected = FORMS[form](SMALL), small_model("predictive")
    before = copy.deepcopy(X)
    model = HDP(n_jobs=1).fit(X)
    assert_same(model, expected)
    np.testing.assert_array_equal(model.transform(X), expected.transform(SMALL))
    assert model.score(X) == expected.score(SMALL)
    model.partial_fit(X)
    # Every form but CSR is converted, and so copied.
    for part in ("data", "indices") if getattr(X, "format", None) == "csr" else ():
        np.testing.assert_array_equal(getattr(X, part), getattr(before, part))


def test_the_model_keeps_no_view_of_the_counts(method):
    X, kept = SMALL[:40].astype(np.float32), HDP(method=method, n_jobs=1).partial_fit(SMALL[:40])
    model = HDP(method=method, n_jobs=1).partial_fit(X)
    X.data[:], X.indices[:] = 7, 0
    assert_same(model.partial_fit(SMALL[40:80]), kept.partial_fit(SMALL[40:80]))


def test_progress_goes_to_standard_error_only_when_asked(capsys):
    HDP(n_jobs=1).fit(SMALL)
    assert capsys.readouterr() == ("", "")
    model = HDP(n_jobs=1, verbose=True).fit(SMALL)
    out, err = capsys.readouterr()
    assert not out and f"{model.n_components_} topics" in err
