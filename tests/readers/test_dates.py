import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdptopics.errors import InputError
from hdptopics.readers import Table
from hdptopics.readers.dates import settle_dates


def days(texts, order=None):
    return [str(day) for day in settle_dates("day", [texts], order)(texts)]


SPELLINGS = {
    "2024-03-05": [
        *("2024-03-05", " 2024/3/5 ", "20240305", "2024.03.05", "2024年3月5日", "45356", "45356.75"),
        *(
            "2024-03-05T23:59:59.123-08:00",
            "2024-03-05 00:10:00Z",
            "20240305T101500Z",
            "2024/03/05 9:15 PM EST",
        ),
        *("5 Mar 2024", "March 5th, 2024", "05-MAR-24", "5. März 2024", "5 de marzo de 2024", "05Mar2024"),
        *(
            "Tue, 05 Mar 2024 10:00:00 +0100 (CET)",
            "Tue Mar 05 10:00:00 +0000 2024",
            "March 5, 2024 at 3:04 p.m.",
        ),
        *("1709632800", "1709632800000", "2024/03/05 3:04:05 pm GMT+1", "2024/03/05 10:00 Europe/Paris"),
    ],
    "2024-10-05": [
        *(
            "9:15 AM Oct 5, 2024",
            "9:15 AM · Oct 5, 2024",
            "21:15 Okt 5 2024",
            "9:15 out 5 2024",
            "9:15 ott 5 24",
        ),
        *("9:15 PM EDT Oct 5, 2024", "9:15 PM - 5 Oct 2024", "9:15-5-Oct-2024", "Sat 9:15 Oct. 5, 2024"),
        *(
            "5. Oktober 2024 um 9:15 Uhr",
            "5 octobre 2024 à 9h15",
            "5 oct 2024 9:15 a. m.",
            "5 Oct 2024 9:15 MSK",
        ),
    ],
    "2024-09-05": ["9:15 AM Sept 5, 2024", "9:15 set 5 2024", "5 Sept 2024 9:15 CEST"],
    "2024-08-05": ["9:15 août 5 2024"],
    "2024-04-01": ["2024-04", "4/2024", "202404", "April 2024", "Apr-24", "2024-Q2", "Q2 2024", "2024-W14"],
    "1790-01-01": ["1790", "1790.0"],
    "NaT": ["", " ", "NA", "n/a", "null", "#N/A"],
}


@pytest.mark.parametrize("day", SPELLINGS)
def test_spellings(day):
    assert days(SPELLINGS[day]) == [day] * len(SPELLINGS[day])


def test_one_date_anywhere_proves_the_order(save):
    rows = "01/02/2024,some words\n" * 30_000 + ",no date\n13/02/2024,more\n"
    table = Table([save("a.csv", "Day,text\n" + rows)])
    dates = table.dates("day")
    assert dates.order == "dmy"
    assert str(dates(next(table.blocks())["Day"])[0]) == "2024-02-01"


def test_an_ambiguous_column_needs_the_order():
    texts = ["01/01/2024", "01/02/2024"]
    with pytest.raises(InputError, match=r"2024-01-02 or 2024-02-01.*`date_order="):
        days(texts)
    assert days(texts, "mdy")[1] == "2024-01-02"
    assert days(texts, "dmy")[1] == "2024-02-01"
    assert days(texts[:1]) == ["2024-01-01"]


def test_two_digit_years():
    assert days(["1/2/24", "1/13/24"]) == ["2024-01-02", "2024-01-13"]
    assert days(["31/12/99", "01/02/00"]) == ["1999-12-31", "2000-02-01"]
    assert days(["24/01/05"], "ymd") == ["2024-01-05"]


@pytest.mark.parametrize(
    ("texts", "order", "message"),
    [
        (["13/01/2024", "01/13/2024"], None, "mixes.*'13/01/2024' and '01/13/2024'"),
        (["01/13/2024"], "dmy", "not a date in the order dmy"),
        *(([text], None, "not a date") for text in ("soon", "2024-02-30", "12", "5 March", "3.5", "9" * 99)),
    ],
)
def test_refusals(texts, order, message):
    with pytest.raises(InputError, match=message):
        days(texts, order)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2025, 1, 1)), min_size=1, max_size=6
    ),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d", "%c", "%d %B %Y"]),
)
def test_a_column_is_read_right_or_refused_as_ambiguous(moments, pattern):
    try:
        assert days([moment.strftime(pattern) for moment in moments]) == [str(m.date()) for m in moments]
    except InputError as error:
        assert "`date_order=" in str(error)
