import csv
import io

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hdptopics.run import spreadsheet


def read_back(name, cells):
    data = spreadsheet.header([name]) + spreadsheet.lines([pa.array(cells, pa.string())])
    assert data.startswith(b"\xef\xbb\xbf")
    return [row[0] for row in csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "- a list item"])
def test_formulas_stay_text_in_cells_and_in_the_header(cell):
    assert read_back(cell, [cell]) == [f"'{cell}"] * 2


@pytest.mark.parametrize("cell", ["-3", "+1.5", "-0,25", "-1e-5", "-12%", "a=b", "007", ""])
def test_numbers_and_plain_text_are_untouched(cell):
    assert read_back("x", [cell, "=1"]) == ["x", cell, "'=1"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="=+-@")), min_size=1))
def test_any_other_text_comes_back_as_it_was(cells):
    assert read_back("x", cells) == ["x", *cells]


def test_a_sheet_has_blanks_for_missing_numbers():
    data = spreadsheet.sheet([{"id": 1, "score": float("nan")}, {"id": 2, "score": -0.123456789}])
    assert data.decode("utf-8-sig").splitlines() == ['"id","score"', "1,", "2,-0.123457"]
