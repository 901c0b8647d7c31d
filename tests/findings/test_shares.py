import numpy as np
import pandas as pd
import pytest
from scored import Event, days, summarise

from hdptopics.errors import InputError


def trend_of(dates, period=None):
    return summarise(np.full((len(dates), 2), 0.5), dates=dates).trend(period)


def test_constant_shares_are_flat_with_counts_and_the_part_month_is_marked():
    dates = np.append(days("2024-01-01", "2024-04-14"), np.datetime64("NaT"))
    summary = summarise(np.tile([0.7, 0.3], (len(dates), 1)), dates=dates)
    trend = summary.trend()
    assert trend.names == ["2024-01", "2024-02", "2024-03", "2024-04"]
    assert trend.partial == [False, False, False, True]
    assert trend.documents[:, 0].tolist() == [31, 29, 31, 14]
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
    assert trend.documents[:, 0].sum() == len(dates)


def test_one_mistyped_year_does_not_choose_the_period():
    trend = trend_of(np.append(days("2024-01-01", "2024-12-31"), np.datetime64("1924-05-05")))
    assert trend.period == "month"
    assert trend.steps[1] == 12 * 100 - 4


def test_a_period_finer_than_the_dates_is_refused():
    with pytest.raises(InputError, match="month, quarter"):
        trend_of(days("2024-01", "2024-06"), "week")


def test_group_means_match_pandas_without_rows_that_lack_a_topic_or_a_group():
    rng = np.random.default_rng(0)
    shares, counts = rng.dirichlet(np.ones(3), 200), np.ones((200, 4))
    groups = rng.choice(np.array(["a", "b", "None", "", None, np.nan], object), 200)
    shares[:20], counts[:20] = np.nan, 0
    summary = summarise(shares, [8, 2, 5], counts, groups=groups)
    expected = pd.DataFrame(shares, columns=[8, 2, 5]).groupby(groups).mean().drop("").stack()
    found = {(row["group"], row["topic"]): row["share"] for row in summary.by_group().rows()}
    assert found == pytest.approx(expected.to_dict())
    assert (summary.documents, summary.unassigned) == (180, 20)


@pytest.mark.parametrize("size", [3, 20, 200])
@pytest.mark.parametrize("concentration", [0.2, 5])
def test_intervals_cover_the_true_share(size, concentration):
    truth = np.array([0.02, 0.18, 0.8])
    shares = np.random.default_rng(0).dirichlet(concentration * truth, 500 * size)
    groups = summarise(shares, groups=np.arange(500 * size) // size).by_group()
    assert ((groups.low <= truth) & (truth <= groups.high)).mean(axis=0).min() > 0.92
    if size == 200:  # and they are not much wider than they need be
        assert (groups.high - groups.low).mean(axis=0) == pytest.approx(
            3.92 * groups.share.std(axis=0), rel=0.3
        )


def test_a_topic_born_later_has_no_past():
    summary = summarise([[1.0]] * 2, dates=days("2024-01-01", "2024-01-02"), groups="aa")
    summary += summarise([[0.4, 0.6]] * 2, [0, 7], dates=days("2024-01-02", "2024-01-03"), groups="aa")
    rows = [(row["period"], row["share"]) for row in summary.trend().rows() if row["topic"] == 7]
    assert rows == [("2024-01-02", 0.6), ("2024-01-03", 0.6)]
    assert summary.by_group().share[0] == pytest.approx([0.7, 0.6])


def test_a_merge_gives_the_past_of_the_joint_topic():
    shares, dates = np.random.default_rng(0).dirichlet([0.3] * 3, 300), np.repeat(days("2021", "2023"), 100)
    summary = summarise(shares, dates=dates)
    summary.follow([Event("merged", 2, (2, 0))], [1, 2], None)
    merged = summary.trend()
    direct = summarise(np.c_[shares[:, 1], shares[:, 0] + shares[:, 2]], [1, 2], dates=dates).trend()
    assert merged.ids == [1, 2]
    assert merged.share == pytest.approx(direct.share)
    assert (merged.documents == 100).all()
    assert (merged.high >= direct.high - 1e-9).all()


def test_a_split_marks_the_parents_past_and_gives_the_child_none():
    summary = summarise([[0.5, 0.5]], dates=days("2021", "2021"))
    summary.follow([Event("split", 2, (0,))], [0, 1, 2], None)
    summary += summarise([[0.2, 0.5, 0.3]], dates=days("2022", "2022"))
    trend = summary.trend()
    assert trend.before_split.tolist() == [[True, False, False], [False, False, False]]
    assert np.isnan(trend.share[0, 2])
