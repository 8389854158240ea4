"""The built-in agents by name.

An agent's version rises when its play changes, and only the newest is kept. Version 1 of `ppo` also stays, because the
grades of deals are defined by its games.
"""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple, TypeVar

from yukon_agents.agent import Agent
from yukon_env.errors import YukonError, excerpt

# By commit, oldest first: the newest version that it had of each agent whose play has changed since.
_NEWEST_IN = {
    "8e5691f": {"solver": 1, "search": 1, "ppo-search": 2},
    "8090313": {"mc": 1, "mcts": 1, "hindsight": 1, "search": 2, "ppo-search": 3},
    "e3bba35": {"mcts": 2},
}
Maker = TypeVar("Maker", bound=Callable[..., Agent])


class Shipped(NamedTuple):
    """One version of a built-in agent: the function that makes it, and the folder of its weights."""

    make: Callable[..., Agent]
    weights: Path | None


VERSIONS: dict[str, dict[int, Shipped]] = {}
BUILT_IN: dict[str, Callable[..., Agent]] = {}  # the newest of each


def retired_in(name: str, version: int) -> str | None:
    """Return the last commit that had this version of an agent, or None if it was never retired."""
    return next((commit for commit, newest in _NEWEST_IN.items() if 0 < version <= newest.get(name, 0)), None)


def checked_version(name: str, version: object, kept: Collection[int]) -> int:
    """Return one of the versions that are kept, by default the newest, or raise `YukonError`."""
    if version is None or (type(version) is int and version in kept):
        return version or max(kept)
    if type(version) is int and (commit := retired_in(name, version)):
        raise YukonError(
            f"version {version} of {name} is retired, and {max(kept)} is the newest. Its stored games still open. To "
            f"play more of them, install commit {commit}; otherwise give the newest version another label or folder"
        )
    raise YukonError(f"{name} has no version {excerpt(version)}, only {', '.join(map(str, kept))}")


def built_in(name: str, version: int, weights: Path | None = None) -> Callable[[Maker], Maker]:
    """Return a decorator that makes a class or function, which creates an agent, known by name in every command."""

    def register(maker: Maker) -> Maker:
        versions = VERSIONS.setdefault(name, {})
        versions[version] = Shipped(maker, weights)
        BUILT_IN[name] = versions[max(versions)].make
        return maker

    return register
