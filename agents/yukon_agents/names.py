"""Names as users write them: `module:attribute`, and options after an `@`."""

import functools
import importlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

from yukon_env.errors import YukonError

IMPORT_PATH = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")
AMBIGUOUS_VERSION = "evaluator@version"  # the key of a version that could be the agent's or its evaluator's
_LAST_OPTION = re.compile(r"(.+)([@,])(\w+(?:\.\w+)*)=([^@,]*)", re.DOTALL)
_ENDS_WITH_EVALUATOR = re.compile(r".*[@,]evaluator=[^,@]*", re.DOTALL)
_SHORT_DECIMAL, _WHOLE_WITH_EXPONENT = re.compile(r"[+-]?\.\d+([eE][+-]?\d+)?"), re.compile(r"\d{1,9}[eE]\+?\d")


def is_folder(name: str) -> bool:
    """Return whether a name is that of an existing folder."""
    return os.path.isdir(os.path.expanduser(name))  # noqa: PTH111, PTH112  (pathlib raises on a very long name)


def _option_value(text: str) -> object:
    if _WHOLE_WITH_EXPONENT.fullmatch(text):
        return int(float(text))
    if _SHORT_DECIMAL.fullmatch(text):
        return float(text)
    try:
        return json.loads(text.lower() if text in ("True", "False") else text)
    except ValueError:
        return text


def split_options(spec: str) -> tuple[str, dict[str, Any]]:
    """Split text such as `mc@budget=500,evaluator=ppo,evaluator.version=1` into a name and its options.

    A value is a number or JSON if it can be, and otherwise text. Dotted keys stay as they are.
    """
    options: dict[str, Any] = {}
    while not is_folder(spec) and (match := _LAST_OPTION.fullmatch(spec)):
        spec, separator, key, value = match.groups()
        if (separator, key) == ("@", "version") and _ENDS_WITH_EVALUATOR.fullmatch(spec):
            key = AMBIGUOUS_VERSION
        options.setdefault(key, _option_value(value))
    return spec, options


def imported(name: str, noun: str) -> Any:
    """Import and return what `module:attribute` names. The module may be in the current folder."""
    module, attribute = name.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        return functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
    except Exception as error:
        raise YukonError(f"cannot import the {noun} {name}: {type(error).__name__}: {error}") from error
