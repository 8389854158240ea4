"""Reading lists and paths as people type them."""

import os
import re
import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from yukon_env.errors import YukonError, excerpt


def split_list(text: str, name: str, warn: bool = True) -> list[str]:
    """Split a comma-separated list.

    Args:
        text: The list as it was typed.
        name: The setting's name, for messages.
        warn: Whether to warn about a comma that may be a thousands separator, as in `1,500`.

    Raises:
        YukonError: If a comma can only be a thousands separator, as in `1,000`.
    """
    if re.search(r"\d[, ]0\d\d(?![\d.])", text):
        raise YukonError(f"{name}: write numbers without thousands separators, not {excerpt(text)}")
    items = [item.strip() for item in text.split(",")]
    grouped = re.search(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(,\d{3})+(?=$|[-–]|,\D)", text)
    if grouped and warn:
        warnings.warn(
            f"{name}: the comma in {grouped[0]} separates two items; it is not a thousands separator", stacklevel=1
        )
    return items


def split_values(text: str, name: str, fractions: bool, warn: bool = False) -> list[str]:
    """Split the comma-separated values of a setting.

    Args:
        text: The values as they were typed.
        name: The setting's name, for messages.
        fractions: Whether the setting takes fractions, which makes text such as `0,5` ambiguous.
        warn: As for `split_list`.

    Raises:
        YukonError: If a value is missing, or a comma may be a decimal comma.
    """
    decimal_comma = re.search(r"(?<![^,\s])-?(0,\d+|\d{1,2},0\d+|\d,\d+[eE]-\d+)(?![^,\s])", text)
    if fractions and decimal_comma:
        written = decimal_comma[0]
        raise YukonError(
            f"{name}: {written} may have a decimal comma: write {written.replace(',', '.')} for one value, "
            f"or {written.replace(',', '.0,')} for two"
        )
    values = split_list(text, name, warn)
    if "" in values:
        raise YukonError(f"a value of {name} is missing")
    return values


def parse_vary(words: Iterable[str]) -> list[tuple[str, str]]:
    """Split words such as `learning-rate=1e-3,3e-3` into pairs of a name and the text of its values."""
    varied = []
    for word in words:
        match = re.fullmatch(r"\s*([\w.-]+)\s*=(.+)", word)
        if not match:
            raise YukonError(f"write what to vary as NAME=A,B, not {excerpt(word)}")
        varied.append((match[1], match[2]))
    return varied


def user_path(path: str | PathLike[str]) -> Path:
    """Return a path with `~` expanded, which a shell does not do inside a file, after a comma or after `=`.

    Raises:
        YukonError: If it has a control character, which usually comes from a backslash in a Python string.
    """
    text = os.fspath(path)
    if re.search(r"[\x00-\x1f]", text):
        raise YukonError(f"the path {excerpt(text)} holds a control character: write / in place of a backslash")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib raises on an unknown user)
