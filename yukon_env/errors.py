"""The errors that bad input raises. Each message is one line that names the cause."""

import operator
from collections.abc import Collection
from typing import Any

import numpy as np


class YukonError(ValueError):
    """Input that cannot be used."""


class NotationError(YukonError):
    """Text that is no card, move or board."""


class IllegalMoveError(YukonError):
    """A well-formed move that the position does not allow."""


class NoDisplayError(YukonError):
    """A window was asked for where none can be seen."""


def excerpt(value: object) -> str:
    """A value as an error message quotes it: on one line, and short."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"{text[:57]}..."


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < least or (most is not None and number > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise YukonError(f"{name} must be a whole number {span}, not {excerpt(value)}")
    return number


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise YukonError(f"{name} must be True or False, not {excerpt(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise YukonError(f"{name} must be one of {', '.join(choices)}, not {excerpt(value)}")
    return value
