import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scored import coded
from statsmodels.stats.multitest import multipletests

from benchmarks.effects import coverage
from hdptopics.errors import InputError
from hdptopics.findings.design import named_columns
from hdptopics.findings.effects import effects


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"region": rng.choice(["east", "north", "west"], 600), "author": rng.integers(60, size=600)}
    )
    data["age"] = rng.normal(40, 10, 600) + 15 * (data["region"] == "north")
    first = np.clip(data["age"] / 100, 0.05, 0.9)
    shares = np.array([rng.dirichlet([2 * p, 1 - p, 1 - p]) for p in first])
    return data.assign(weight=rng.gamma(3, size=600)), shares


def effects_of(shares, data, *columns, weights=None, **options):
    table = effects([coded(shares, weights=weights)], data, *columns, **options)
    return table.set_index(["topic", "level"]).sort_index()


@pytest.mark.parametrize("cluster", [None, "author"])
def test_estimates_are_those_of_statsmodels_formulas(survey, cluster):
    data, shares = survey
    found = effects_of(shares, data, "region", ["age"], cluster, weights=data["weight"])
    errors = (
        {"cov_type": "cluster", "cov_kwds": {"groups": data[cluster]}} if cluster else {"cov_type": "HC3"}
    )
    widths = []
    for topic, share in enumerate(shares.T):
        fit = smf.wls("share ~ region + age", data.assign(share=share), weights=data["weight"])
        fit, terms = fit.fit(**errors, use_t=True), ["region[T.north]", "region[T.west]"]
        assert found.loc[topic, "effect"].tolist() == pytest.approx(fit.params[terms].tolist())
        widths += np.ptp(fit.conf_int().loc[terms].to_numpy(), axis=1).tolist()
    wider = (found["high"] - found["low"]) / widths  # only where the floor on errors applies
    assert wider.min() == pytest.approx(1) and wider.max() < 1.25
    assert found["q"].tolist() == pytest.approx(multipletests(found["p"], method="fdr_bh")[1].tolist())
    assert set(found["baseline"]) == {"east"}


def test_a_confounders_difference_goes_when_adjusted(survey):
    data, shares = survey
    assert effects_of(shares, data, "region").loc[(0, "north"), "significant"]
    assert not effects_of(shares, data, "region", ["age"]).xs("north", level="level")["significant"].any()


@pytest.mark.parametrize(("weighted", "clustered"), [(False, False), (True, True)])
def test_intervals_cover_the_true_effect(weighted, clustered):
    assert 0.92 <= coverage(100, weighted=weighted, clustered=clustered) <= 0.98


def test_a_small_group_that_lacks_a_rare_topic_is_no_discovery():
    shares = np.eye(2)[[1] * 20 + [0] * 1000]
    assert not effects_of(shares, pd.DataFrame({"x": ["a"] * 1000 + ["b"] * 20}), "x")["significant"].any()


def test_a_number_gives_a_slope_and_each_topics_mean():
    data = pd.DataFrame({"rating": ["1", "2", "", "4", "5", "5"] * 10})
    found = effects_of(np.eye(2)[[0, 0, 0, 1, 1, 1] * 10], data, "rating", weights=[1, 3, 1, 1, 1, 2] * 10)
    assert found["mean"].tolist() == [1.75, 4.75]
    assert found["effect"].iloc[0] < 0 < found["effect"].iloc[1]
    assert set(found["documents"]) == {50}


@pytest.mark.parametrize(("span", "unit", "days"), [(30, "per day", 1), (3000, "per year", 365.25)])
def test_time_gives_a_slope_in_a_unit_that_suits_its_span(span, unit, days):
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(span), "D")).strftime("%d %B %Y")
    share = 0.1 + np.arange(span) / 5000
    found = effects_of(np.c_[share, 1 - share], pd.DataFrame({"when": dates}), "when")
    assert found.loc[(0, unit), "effect"] == pytest.approx(days / 5000)


def test_levels_are_groups_and_a_categorical_sets_the_baseline():
    cells = ["North"] * 8 + ["north "] * 2 + ["South"] * 10 + ["typo", None]
    shares = np.eye(2)[[0] * 10 + [1] * 12]
    found = effects_of(shares, pd.DataFrame({"x": cells}), "x")
    assert found.loc[(1, "South"), ["baseline", "documents", "significant"]].tolist() == ["North", 20, True]
    ordered = pd.DataFrame({"x": pd.Categorical([1] * 10 + [2] * 12, [2, 1])})
    assert effects_of(shares, ordered, "x").loc[(0, "1"), "effect"] == pytest.approx(1)


def test_the_units_of_columns_change_nothing(survey):
    data, shares = survey
    usual = effects_of(shares, data, "age", ["weight"])
    scaled = effects_of(
        shares, data.assign(age=data["age"] * 1e12, weight=data["weight"] / 1e9), "age", ["weight"]
    )
    assert (scaled["low"] * 1e12).tolist() == pytest.approx(usual["low"].tolist())


def test_a_baseline_can_be_named(survey):
    data, shares = survey
    usual, named = (effects_of(shares, data, "region", baseline=name)["effect"] for name in (None, "NORTH"))
    assert named[0, "east"] == pytest.approx(-usual[0, "north"])
    assert named[0, "west"] == pytest.approx(usual[0, "west"] - usual[0, "north"])
    with pytest.raises(InputError, match="not one of east, north, west"):
        effects_of(shares, data, "region", baseline="south")


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (("sex",), "no column 'sex'"),
        (("same",), "'same' does not vary"),
        (("region", ["copy"]), "cannot be told apart"),
        (("stray",), "holds 'forty'"),
        (("region", [], "copy"), "Every row of 'east' has the same 'copy'"),
    ],
)
def test_a_question_without_an_answer_is_refused(survey, columns, message):
    data, shares = survey
    data = data.assign(same=1, copy=data["region"], stray=[*data["age"][1:], "forty"])
    with pytest.raises(InputError, match=message):
        effects_of(shares, data, *columns)


def test_loose_columns_are_matched_by_position_and_keep_their_names():
    text = pd.Series(["a", "bb"], index=[7, 3], name="text")
    data, *names = named_columns(text, [text.str.len(), [5, 6]], ["x", "y"])
    assert names == ["text", ["text'", "adjust"], "cluster"]
    assert data.to_numpy().tolist() == [["a", 1, 5, "x"], ["bb", 2, 6, "y"]]
    with pytest.raises(InputError, match="the column itself"):
        named_columns("section", None, None)
