import numpy as np
import pytest

from mcmo.base import InputError
from mcmo.tables import (
    MISSING,
    Notation,
    find_columns,
    read_categories,
    read_category,
    read_number,
    read_numbers,
    with_points,
)


@pytest.mark.parametrize(
    ("value", "number"),
    [("0,615", 0.615), (" 62.5 ", 62.5), (7, 7), ("1.234", 1.234), ("1 234,5", 1234.5), ("(0.73+0j)", 0.73)],
)
def test_one_value_is_read_as_a_column_would_be(value, number):
    assert read_number(value, "age") == read_numbers([value]).values[0] == number


@pytest.mark.parametrize("value", ["-", "", None, "unknown", "[Not Available]", ".", np.nan])
def test_a_missing_number_is_nan(value):
    assert np.isnan(read_number(value, "age"))


@pytest.mark.parametrize(
    ("value", "cause"),
    [("1,234", "thousands"), ("old", "not a number"), ("1_0", "not a"), ("(1+2j)", "not a")],
)
def test_a_value_that_is_no_number_or_may_be_two_is_refused(value, cause):
    with pytest.raises(InputError, match=f"age: .*{cause}"):
        read_number(value, "age")


def test_a_column_shows_its_own_decimal_mark():
    assert read_numbers(["0,615", "1,234"], Notation(".", True)).values.tolist() == [0.615, 1.234]


def test_a_comma_beside_a_workbooks_fractions_is_not_taken_for_thousands():
    assert list(read_numbers([1.5, "1,234"], Notation(".", True)).faults) == [1]
    assert read_numbers([950.0, "1,234"], Notation(".", True)).values.tolist() == [950, 1234]


def test_only_a_column_of_numbers_gets_points():
    commas = Notation(",", True)
    assert with_points(["1,234", "007", "-", "1.000,5"], commas) == ["1.234", "007", "-", "1000.5"]
    assert with_points(["1,2", "left", "right"], commas) == ["1,2", "left", "right"]


def test_the_caller_says_which_words_are_missing():
    cells = ["NP", "np", "NP", "n/a", "-"]
    assert read_categories(cells) == ["NP", "NP", "NP", "", ""]
    assert read_categories(cells, MISSING | {"np"}) == [""] * 5
    assert read_categories(["+", "-"]) == ["+", "-"]


def test_a_whole_number_is_one_category_however_it_was_saved():
    assert read_categories(["3.0", "3.0", 3, "2.5"]) == ["3", "3", "3", "2.5"]
    assert read_category("3", known=["3.0"]) == "3.0"


def test_one_value_takes_the_spelling_of_a_known_category():
    assert [read_category(value, ["Bern", "3"]) for value in ("BERN ", "3.0", "Graz", "-")] == [
        "Bern",
        "3",
        "Graz",
        "",
    ]


def test_names_are_found_in_any_spelling_but_digits_stay_apart():
    assert find_columns(["Age, years", "f1_1"], ["AgeYears", "f11"]) == {"Age, years": "AgeYears"}
