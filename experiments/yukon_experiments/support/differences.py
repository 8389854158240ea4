"""Comparing the settings of stored work with those of a command that wants to resume it."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from yukon_env.errors import YukonError, excerpt

_MAX_NAMED = 4


def as_json(content: object) -> Any:
    """Return a value as it would be read back from a JSON file. NaN does not equal itself, so it becomes text."""
    return json.loads(json.dumps(content), parse_constant=str)


def _changes(before: Mapping[str, object], now: Mapping[str, object]) -> Iterator[str]:
    for name in {**before, **now}:
        old, new = before.get(name), now.get(name)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changes(old, new)
        elif old != new or (name in before) != (name in now):
            was, becomes = (excerpt(side[name]) if name in side else "not set" for side in (before, now))
            yield f"{name} was {was}, and is now {becomes}"


def differences(stored: Mapping[str, object], asked: Mapping[str, object]) -> list[str]:
    """Describe in words how two sets of settings differ.

    Only the top-level names that both have are compared, because earlier releases stored fewer settings.

    Args:
        stored: JSON values by name, which may be nested.
        asked: The same, for the new command.
    """
    names = [name for name in asked if name in stored]
    return list(_changes(*(as_json({name: side[name] for name in names}) for side in (stored, asked))))


def refuse_changes(work: str, changes: list[str], advice: str) -> None:
    """Raise `YukonError` with the text "cannot resume WORK: CHANGES. ADVICE", if there are any changes."""
    if changes:
        raise YukonError(f"cannot resume {work}: {'; '.join(changes[:_MAX_NAMED])}. {advice}")


def require_same(work: str, stored: Mapping[str, object], asked: Mapping[str, object], advice: str) -> None:
    """Raise `YukonError` if two sets of settings have any `differences`.

    Args:
        work: What is being resumed, such as "the run in runs/first".
        stored: The stored settings.
        asked: The settings of the new command.
        advice: The remedy, which ends the message.
    """
    refuse_changes(work, differences(stored, asked), advice)
