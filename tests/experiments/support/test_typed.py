import pytest

from yukon_env import YukonError
from yukon_env.text.numbers import read_number
from yukon_experiments.support.typed import split_values


def test_numbers_read_as_people_type_them():
    wholes = {"1e2": 100, "2.5E5": 250_000, " 100_000": 100_000, "400k": 400_000, "1.1M": 1_100_000, "8.0": 8}
    assert {text: read_number(text, whole=True) for text in wholes} == wholes
    assert isinstance(read_number("1e2", whole=True), int)
    reals = {".5": 0.5, "3e-4": 0.0003, "−1": -1, "1.000": 1, "0.001": 0.001}
    assert {text: read_number(text) for text in reals} == reals


@pytest.mark.parametrize(
    ("text", "whole", "cause"),
    [
        ("100.000", True, "thousands"),
        ("100 000", True, "thousands"),
        ("1,024", False, "thousands"),
        ("0,001", False, "point for decimals"),
        ("2,5e-3", False, "point for decimals"),
        ("1.5", True, "whole number"),
        ("1e99999999", True, "whole number"),
        ("nan", False, "a number"),
    ],
)
def test_what_is_no_number_gets_its_true_cause(text, whole, cause):
    with pytest.raises(YukonError, match=cause):
        read_number(text, whole)


@pytest.mark.parametrize("text", ["0,05", "0,5", "0,001", "0,9,0,99", "1,05", "2,5e-3", "0.1, 0,2"])
def test_a_list_with_a_decimal_comma_is_refused(text):
    with pytest.raises(YukonError, match="decimal comma"):
        split_values(text, "entropy", fractions=True)


def test_plain_lists_are_split():
    for text in "0,0.05", "0.0,1", "0, 1", "1,2,5", "1e-3,3e-3", "0.10,5", "10,20":
        assert split_values(text, "entropy", fractions=True) == text.replace(" ", "").split(",")
    assert split_values("0,6", "face_down", fractions=False) == ["0", "6"]
