"""The built-in agents by name. A released version plays the same games for ever; better play gets a new one."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from yukon_agents.agent import Agent

Maker = TypeVar("Maker", bound=Callable[..., Agent])


class Shipped(NamedTuple):
    make: Callable[..., Agent]
    weights: Path | None


VERSIONS: dict[str, dict[int, Shipped]] = {}
BUILT_IN: dict[str, Callable[..., Agent]] = {}  # the newest of each


def built_in(name: str, version: int, weights: Path | None = None) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        versions = VERSIONS.setdefault(name, {})
        versions[version] = Shipped(maker, weights)
        BUILT_IN[name] = versions[max(versions)].make
        return maker

    return register
