from datetime import date

import numpy as np
import pandas as pd
import pytest

from hdptopics.errors import InputError
from hdptopics.findings import columns


@pytest.mark.parametrize(
    "value",
    [
        "5 March 2024",
        "2024-03-05",
        date(2024, 3, 5),
        pd.Timestamp("2024-03-05 23:30", tz="Asia/Tokyo"),
        20240305,
    ],
)
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, pd.NaT, "", "n/a"])
def test_a_date_is_read_as_the_command_reads_it(value, missing):
    assert columns.days([value, missing]).astype(str).tolist() == ["2024-03-05", "NaT"]


def test_years_with_gaps_are_years():
    assert columns.days(pd.Series([2020, None])).astype(str).tolist() == ["2020-01-01", "NaT"]


def test_day_and_month_are_not_guessed():
    with pytest.raises(InputError, match="could be"):
        columns.days(["01/02/2024"])


def test_weights_are_read_as_people_write_them():
    assert columns.weights([" 1.5", "1,5", "0,125", 2, 0, "1e3"]).tolist() == [1.5, 1.5, 0.125, 2, 0, 1000]


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -2], r"row 2 in 'w' is negative \(-2\)"),
        ([1, 1, None], "row 3 in 'w' is missing"),
        (["1", "heavy"], "'heavy' in 'w' is not a weight"),
        (["1,250"], "'1,250' in 'w' is not a weight"),
        ([np.inf], "'inf' in 'w' is not a weight"),
        ([0, 0], "Every weight in 'w' is 0"),
    ],
)
def test_bad_weights_are_named(weights, message):
    with pytest.raises(InputError, match=message):
        columns.weights(weights, "w")
