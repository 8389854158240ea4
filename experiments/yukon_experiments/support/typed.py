"""Numbers, lists and paths as people type them."""

import os
import re
import warnings
from collections.abc import Iterable
from decimal import Decimal
from os import PathLike
from pathlib import Path

from yukon_env.errors import YukonError, excerpt

_NUMBER = re.compile(r"([+-]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?)([kKM]?)")
_MULTIPLES = {"": 1, "k": 1000, "K": 1000, "M": 1_000_000}


def read_number(text: str, whole: bool = False) -> int | float:
    """The number in `100`, `0.05`, `1e5`, `100_000`, `400k` or `2M`: with `whole` an int, and else a float.

    The error for anything else gives the cause, and leaves it to the caller to name the setting.
    """
    plain = text.strip().replace("−", "-")
    if re.fullmatch(rf"[1-9]\d{{0,2}}([,'\s{'.' * whole}]\d{{3}})+", plain):
        raise YukonError(f"write a number without thousands separators, not {excerpt(text)}")
    if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?", plain):
        raise YukonError(f"write one number, with a point for decimals, not {excerpt(text)}")
    match = _NUMBER.fullmatch(plain)
    if not match or (whole and (number := Decimal(match[1]) * _MULTIPLES[match[2]]) != int(number)):
        raise YukonError(f"write a {'whole ' * whole}number, not {excerpt(text)}")
    return int(number) if whole else float(match[1]) * _MULTIPLES[match[2]]


def split_list(text: str, name: str, warn: bool = True) -> list[str]:
    """The items between commas. A comma that may be a thousands separator is refused, or else warned of."""
    if re.search(r"\d[, ]0\d\d(?![\d.])", text):
        raise YukonError(f"{name}: write numbers without thousands separators, not {excerpt(text)}")
    items = [item.strip() for item in text.split(",")]
    grouped = re.search(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(,\d{3})+(?=$|[-–]|,\D)", text)
    if grouped and warn:
        warnings.warn(f"{name}: the comma in {grouped[0]} divides a list; it is no thousands separator", stacklevel=1)
    return items


def split_values(text: str, name: str, fractions: bool, warn: bool = False) -> list[str]:
    """The values of a setting, between commas. If it takes `fractions`, a possible decimal comma is refused."""
    decimal_comma = re.search(r"(?<![^,\s])-?(0,\d+|\d{1,2},0\d+|\d,\d+[eE]-\d+)(?![^,\s])", text)
    if fractions and decimal_comma:
        written = decimal_comma[0]
        raise YukonError(
            f"{name}: {written} may have a decimal comma: write {written.replace(',', '.')} for one value, "
            f"or {written.replace(',', '.0,')} for two"
        )
    if "" in (values := split_list(text, name, warn)):
        raise YukonError(f"a value of {name} is missing")
    return values


def parse_vary(words: Iterable[str]) -> list[tuple[str, str]]:
    """Each name and the text of its values, from words such as `learning-rate=1e-3,3e-3`."""
    varied = []
    for word in words:
        if not (match := re.fullmatch(r"\s*([\w-]+)\s*=(.+)", word)):
            raise YukonError(f"write what to vary as NAME=A,B, not {excerpt(word)}")
        varied.append((match[1], match[2]))
    return varied


def user_path(path: str | PathLike[str]) -> Path:
    """With `~` expanded, which no shell does in a file, after a comma or after `=`."""
    if re.search(r"[\x00-\x1f]", text := os.fspath(path)):
        raise YukonError(f"the path {excerpt(text)} holds a control character: write / in place of a backslash")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib raises on an unknown user)
