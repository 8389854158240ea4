"""The errors that bad input raises, and checks for simple arguments. Each message is one line that names the cause."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np


class YukonError(ValueError):
    """The base class of the errors that bad input raises."""


class NotationError(YukonError):
    """Raised for text that is not a valid card, move or board."""


class IllegalMoveError(YukonError):
    """Raised for a well-formed move that the position does not allow."""


class NoDisplayError(YukonError):
    """Raised when a window is asked for on a machine that cannot show one."""


def excerpt(value: object) -> str:
    """Return a value as an error message quotes it: short, and on one line."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def whole_number(name: str, value: Any, lower: int, upper: int | None = None) -> int:
    """Return the argument called `name` as an int, or raise `YukonError` if it is not one within the limits."""
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < lower or (upper is not None and number > upper):
        span = f"of at least {lower}" if upper is None else f"from {lower} to {upper:,}"
        raise YukonError(f"{name} must be a whole number {span}, not {excerpt(value)}")
    return number


def flag(name: str, value: object) -> bool:
    """Return the argument called `name` as a bool, or raise `YukonError` if it is not one."""
    if not isinstance(value, bool | np.bool_):
        raise YukonError(f"{name} must be True or False, not {excerpt(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return the argument called `name`, or raise `YukonError` if it is not one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise YukonError(f"{name} must be one of {', '.join(choices)}, not {excerpt(value)}")
    return value
