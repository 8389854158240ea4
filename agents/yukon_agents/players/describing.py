"""Describing a search or an evaluator in plain values, so that a report can tell which agents form one curve."""

import functools
import inspect
import os

_MAX_DEPTH = 3


def description(thing: object, depth: int = 0) -> object:
    """Return a value that fits into JSON: a function's name, or an object's class and options.

    An object's options are its attributes that are named like its constructor's arguments. Paths are left out, since
    moving a file does not change an agent.
    """
    if isinstance(thing, str):
        return None if os.path.isfile(thing) else thing  # noqa: PTH113  (pathlib raises on a very long name)
    if thing is None or isinstance(thing, int | float):
        return thing
    if isinstance(thing, functools.partial):
        options = {name: description(value, depth + 1) for name, value in thing.keywords.items()}
        return {"name": description(thing.func), **options}
    if name := getattr(thing, "__name__", None):
        return name
    arguments = inspect.signature(type(thing).__init__).parameters if depth < _MAX_DEPTH else {}
    attributes = {name: value for name, value in getattr(thing, "__dict__", {}).items() if name in arguments}
    return {name: description(value, depth + 1) for name, value in attributes.items()} | {"name": type(thing).__name__}
