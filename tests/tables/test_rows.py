from pathlib import Path

import pytest

from workbench.errors import InputError
from workbench.tables.columns import ColumnSpec
from workbench.tables.rows import Layout, Row


def row(cell):
    return Row(Layout(Path("data/table.csv"), ["x"], [ColumnSpec("x")]), 14, [cell])


@pytest.mark.parametrize(
    ("cell", "number"), [("2", 2), (" 2.0", 2), ("2,00", 2), ("−1", -1), ("1,300", 1300), ("2.6E+01", 26)]
)
def test_whole_numbers_are_read_as_spreadsheets_write_them(cell, number):
    assert row(cell).integer("x") == number


@pytest.mark.parametrize("cell", ["1.5", "1.000", "0,500", "about 2", "inf", "2.65E+01", ""])
def test_what_may_not_be_a_whole_number_is_refused(cell):
    with pytest.raises(InputError, match=r"^table\.csv, row 14: "):
        row(cell).integer("x")


@pytest.mark.parametrize(
    "cell",
    ["2025-03-21", "2025/3/21", "21/03/2025", "3/21/2025", "21.03.2025", "21st March 2025", "Mar 21, 2025", "20250321",
     "2025-03-21T09:30:00Z", "21/03/2025 00:00"],
)  # fmt: skip
def test_a_date_with_one_reading_is_read(cell):
    assert row(cell).date("x") == "2025-03-21"


def test_a_date_keeps_its_precision():
    assert [row(cell).date("x") for cell in ("2025", "2025-04", "April 2025", "n/a")] == ["2025", *["2025-04"] * 2, ""]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("01/02/2024", "ambiguous"), ("Apr-25", "four digits"), ("46284", "four digits"), ("2025-02-30", "calendar")],
)
def test_a_date_is_never_guessed(cell, cause):
    with pytest.raises(InputError, match=cause):
        row(cell).date("x")


def test_truth_values_and_lists():
    assert [row(cell).boolean("x") for cell in ("TRUE", "Yes.", "0", "")] == [True, True, False, False]
    assert row("a; b\nc;").several("x") == row('["a", "b", "c"]').several("x") == ["a", "b", "c"]
    assert row("[1.10, null, 7]").several("x") == ["1.10", "7"]
    assert row("[draft]; final").several("x") == ["[draft]", "final"]
    with pytest.raises(InputError, match="neither true nor false"):
        row("maybe").boolean("x")
