import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import binomtest
from scored import days, findings_of, summarise

from hdptopics.errors import InputError
from hdptopics.findings import Summary


def trend_of(dates, period=None):
    return findings_of(summarise(np.full((len(dates), 2), 0.5), dates=dates)).trend(period)


def test_constant_shares_are_flat_with_counts_and_the_part_month_is_marked():
    dates = np.append(days("2024-01-01", "2024-04-14"), np.datetime64("NaT", "D"))
    summary = summarise(np.tile([0.7, 0.3], (len(dates), 1)), dates=dates)
    trend = findings_of(summary).trend()
    assert trend.names == ["2024-01", "2024-02", "2024-03", "2024-04"]
    assert trend.partial == [False, False, False, True]
    assert trend.documents.tolist() == [31, 29, 31, 14]
    assert trend.share == pytest.approx(np.tile([0.7, 0.3], (4, 1)))
    assert summary.undated == 1


@pytest.mark.parametrize(
    ("dates", "period", "first", "partial"),
    [
        (days("2024-03-06", "2024-03-20"), "day", "2024-03-06", False),
        (days("2024-03-06", "2024-05-20"), "week", "2024-03-04", True),
        (days("2024-01", "2024-02"), "month", "2024-01", False),
        (days("2015-05-01", "2024-05-20"), "quarter", "2015 Q2", True),
        (days("2021", "2023"), "year", "2021", False),
        (days("1900-01-01", "1999-01-01", 20), "five years", "1900–1904", False),
        (days("1795", "2020"), "decade", "1790s", True),
    ],
)
def test_the_period_follows_the_span_and_the_precision_of_the_dates(dates, period, first, partial):
    trend = trend_of(dates)
    assert (trend.period, trend.names[0], trend.partial[0]) == (period, first, partial)
    assert trend.documents.sum() == len(dates)


def test_one_mistyped_year_does_not_choose_the_period():
    trend = trend_of(np.append(days("2024-01-01", "2024-12-31"), np.datetime64("1924-05-05")))
    assert trend.period == "month"
    assert trend.steps[1] == 12 * 100 - 4
    assert trend.names[trend.without_strays()] == trend.names[1:]


def test_a_period_finer_than_the_dates_is_refused():
    with pytest.raises(InputError, match="month, quarter"):
        trend_of(days("2024-01", "2024-06"), "week")


@pytest.mark.parametrize("weighted", [False, True])
def test_group_means_match_pandas_without_rows_that_lack_a_topic_or_a_group(weighted):
    rng = np.random.default_rng(0)
    shares, weights = rng.dirichlet(np.ones(3), 200), rng.gamma(2, size=200) ** weighted
    groups = rng.choice(np.array(["a", "b", "None", "", None, np.nan], object), 200)
    shares[:20] = 0
    summary = summarise(shares, [2, 5, 8], groups=groups, weights=weights)
    totals = pd.DataFrame(shares * weights[:, None], columns=[2, 5, 8]).groupby(groups).sum().drop("")
    found = findings_of(summary).group_table().set_index(["group", "topic"])["share"]
    assert found.to_dict() == pytest.approx(totals.div(totals.sum(axis=1), axis=0).stack().to_dict())
    assert (summary.documents, summary.unassigned, summary.weighted) == (180, 20, weighted)


def test_a_group_has_its_commonest_spelling_however_the_rows_are_cut():
    blocks = [
        ["north ", "north", 1.0],
        ["North", "NORTH.", "1"],
        pa.chunked_array([["North", "North"], ["1"]]),
    ]
    groups = findings_of(sum((summarise(np.ones((3, 1)), groups=b) for b in blocks), Summary())).groups()
    assert (groups.names, groups.documents.tolist()) == (["1", "North"], [3, 6])


@pytest.mark.parametrize("size", [3, 20, 200])
@pytest.mark.parametrize("concentration", [0.2, 5])
@pytest.mark.parametrize("weighted", [False, True])
def test_intervals_cover_the_true_share(size, concentration, weighted):
    rng, truth = np.random.default_rng(0), np.array([0.02, 0.18, 0.8])
    shares, weights = (
        rng.dirichlet(concentration * truth, 500 * size),
        rng.gamma(1, size=500 * size) ** weighted,
    )
    groups = findings_of(summarise(shares, groups=np.arange(500 * size) // size, weights=weights)).groups()
    assert ((groups.low <= truth) & (truth <= groups.high)).mean(axis=0).min() > 0.91
    if size == 200:  # and they are not much wider than they need be
        spread = groups.share.std(axis=0)
        assert (groups.high - groups.low).mean(axis=0) == pytest.approx(3.92 * spread, rel=0.3)


def test_intervals_are_wilsons_when_each_row_has_one_topic():
    groups = findings_of(summarise(np.eye(2)[[0] * 12 + [1] * 28], groups=["a"] * 40)).groups()
    assert (groups.low[0, 0], groups.high[0, 0]) == pytest.approx(
        binomtest(12, 40).proportion_ci(method="wilson"), abs=1e-4
    )


def test_the_unit_of_the_weights_changes_no_interval():
    rng = np.random.default_rng(0)
    shares, weights = rng.dirichlet([0.3] * 3, 50), rng.gamma(2, size=50)
    one, other = (
        findings_of(summarise(shares, groups="ab" * 25, weights=weights * unit)) for unit in (1, 1e4)
    )
    assert one.groups().low == pytest.approx(other.groups().low)


def test_a_group_that_weighs_nothing_may_have_any_share():
    groups = findings_of(summarise(np.eye(2), groups="ab", weights=[0, 1])).groups()
    assert (groups.low[0].tolist(), groups.high[0].tolist()) == ([0, 0], [1, 1])


def test_earlier_rows_have_no_share_of_a_topic_born_later():
    summary = summarise([[1.0]] * 2, dates=days("2024-01-01", "2024-01-02"))
    summary += summarise([[0.4, 0.6]] * 2, [0, 7], dates=days("2024-01-02", "2024-01-03"))
    born = findings_of(summary).trend_table().query("topic == 7")
    assert born[["documents", "share", "count"]].to_numpy().tolist() == [[1, 0, 0], [2, 0.3, 1], [1, 0.6, 1]]


def test_a_profile_has_the_topics_that_are_surely_commoner_in_its_group():
    topics = [0] * 60 + [1] * 20 + [2] * 21 + [0] * 20 + [1] * 60 + [2] * 20
    north, south = findings_of(summarise(np.eye(3)[topics], groups="n" * 101 + "s" * 100)).profiles()
    assert north == ("n", 101, [(0, 60 / 101, 0.2)])
    assert [topic for topic, _, _ in south.topics] == [1]
