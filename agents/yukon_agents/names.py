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
_LAST_OPTION = re.compile(r"(.+)[@,](\w+)=([^@,]*)", re.DOTALL)


def is_folder(name: str) -> bool:
    return os.path.isdir(os.path.expanduser(name))  # noqa: PTH111, PTH112  (pathlib raises on a very long name)


def split_options(spec: str) -> tuple[str, dict[str, Any]]:
    """`search@budget=500@horizon=3` as a name and options. A value is JSON if it can be, and else text."""
    options: dict[str, Any] = {}
    while not is_folder(spec) and (match := _LAST_OPTION.fullmatch(spec)):
        spec, key, value = match.groups()
        try:
            options.setdefault(key, json.loads(value.lower() if value in ("True", "False") else value))
        except ValueError:
            options.setdefault(key, value)
    return spec, options


def imported(name: str, noun: str) -> Any:
    """What `module:attribute` names. The module may lie in the current folder."""
    module, attribute = name.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        return functools.reduce(getattr, attribute.split("."), importlib.import_module(module))
    except Exception as error:
        raise YukonError(f"cannot import the {noun} {name}: {type(error).__name__}: {error}") from error
