"""pydantic's complaints as one line."""

from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import ValidationError

from yukon_env.errors import YukonError, excerpt

Fields = TypeVar("Fields")


def validated(kind: type[Fields], given: dict[str, Any], noun: str) -> Fields:
    """A pydantic dataclass from untrusted values. `noun` is what the user calls a field."""
    try:
        return kind(**given)
    except ValidationError as failure:
        error = failure.errors()[0]
        name, message = str(next(iter(error["loc"]), "")), error["msg"].removeprefix("Value error, ")
        if error["type"] == "unexpected_keyword_argument":
            close = get_close_matches(name, kind.__annotations__, 1)
            hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(kind.__annotations__)}"
            message = f"unknown {noun} {excerpt(name)}; {hint}"
        elif error["type"] == "missing":
            message = f"{name} is required: give --{name}"
        elif name and not message.startswith(name):
            message = f"{name} = {excerpt(error['input'])}: {message[0].lower()}{message[1:]}"
        raise YukonError(message) from None
