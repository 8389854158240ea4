"""The built-in agents by name. An agent's version rises when its play changes, and only the newest is kept.

Version 1 of `ppo` stays too: the grades of deals are made of its games.
"""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from yukon_agents.agent import Agent
from yukon_env.errors import YukonError, excerpt

RETIRED_AFTER = "8e5691f"  # the last commit that has the versions which are gone
Maker = TypeVar("Maker", bound=Callable[..., Agent])


class Shipped(NamedTuple):
    make: Callable[..., Agent]
    weights: Path | None


VERSIONS: dict[str, dict[int, Shipped]] = {}
BUILT_IN: dict[str, Callable[..., Agent]] = {}  # the newest of each


def checked_version(name: str, version: Any, kept: Collection[int]) -> int:
    """One of the versions that are kept; by default the newest."""
    if version is None or (type(version) is int and version in kept):
        return version or max(kept)
    if type(version) is int and 0 < version < max(kept):
        raise YukonError(
            f"version {version} of {name} is retired, and {max(kept)} is the newest. Its stored games still open, but "
            f"to play more of them, install commit {RETIRED_AFTER}; or give the newest another label or folder"
        )
    raise YukonError(f"{name} has no version {excerpt(version)}, only {', '.join(map(str, kept))}")


def built_in(name: str, version: int, weights: Path | None = None) -> Callable[[Maker], Maker]:
    """A decorator that gives a class or function, which makes an agent, a name in every command."""

    def register(maker: Maker) -> Maker:
        versions = VERSIONS.setdefault(name, {})
        versions[version] = Shipped(maker, weights)
        BUILT_IN[name] = versions[max(versions)].make
        return maker

    return register
