"""Numbers and paths as people type them."""

import os
import re
import warnings
from os import PathLike
from pathlib import Path

from yukon_env.errors import YukonError, excerpt


def split_list(text: str, name: str, warn: bool = True) -> list[str]:
    """The items between commas. A comma that may be a thousands separator is refused, or else warned of."""
    if re.search(r"\d[, ]0\d\d(?![\d.])", text):
        raise YukonError(f"{name}: write numbers without thousands separators, not {excerpt(text)}")
    items = [item.strip() for item in text.split(",")]
    grouped = re.search(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(,\d{3})+(?=$|[-–]|,\D)", text)
    if grouped and warn:
        warnings.warn(f"{name}: the comma in {grouped[0]} divides a list; it is no thousands separator", stacklevel=1)
    return items


def user_path(path: str | PathLike[str]) -> Path:
    """With `~` expanded, which no shell does in a file, after a comma or after `=`."""
    if re.search(r"[\x00-\x1f]", text := os.fspath(path)):
        raise YukonError(f"the path {excerpt(text)} holds a control character: write / in place of a backslash")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib raises on an unknown user)
