"""Validating options with pydantic, and turning its errors into one line."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError

from yukon_env.errors import YukonError, excerpt

Fields = TypeVar("Fields")


def suggestion(name: str, known: Collection[str]) -> str:
    """Return a hint for a user who gave a name that is not among the known ones."""
    close = get_close_matches(name, known, 1)
    return f"did you mean {close[0]}?" if close else f"expected one of {', '.join(known)}"


def validated(kind: type[Fields], given: dict[str, Any], noun: str) -> Fields:
    """Build a pydantic dataclass from untrusted values. `noun` is what the user calls one of its fields."""
    try:
        return kind(**given)
    except ValidationError as failure:
        error = failure.errors()[0]
        name, message = str(next(iter(error["loc"]), "")), error["msg"].removeprefix("Value error, ")
        if error["type"] == "unexpected_keyword_argument":
            message = f"unknown {noun} {excerpt(name)}; {suggestion(name, kind.__annotations__)}"
        elif error["type"] == "missing":
            message = f"{name} is required: give --{name}"
        elif name and not message.startswith(name):
            message = f"{name} = {excerpt(error['input'])}: {message[0].lower()}{message[1:]}"
        raise YukonError(message) from None
