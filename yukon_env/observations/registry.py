"""The observations by name. A short name means its first version for ever."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces

from yukon_env.arrays import Array
from yukon_env.core.plans import find_choices
from yukon_env.errors import YukonError, one_of
from yukon_env.observations.hiding import hidden
from yukon_env.observations.outlook.guesses import GUESSES

Observations: TypeAlias = Any  # an array or, for an observation such as "board", a dict of arrays


@dataclass(frozen=True)
class Observation:
    """`kernel(positions, observations)` writes every number of a batch, from face-up cards alone.

    `positions` are POSITION records, which `View.of` reads. Their face-down cards are made up, so a kernel cannot
    learn the real ones.

    With `rows`, the observation has a row for each choice of that action set, and zeros in the rest of its 20. The
    kernel then also gets those choices as PLANS records, and a number of guesses.
    """

    name: str
    space: Any  # a Box, or a dict of them
    kernel: Callable[..., object]
    rows: str | None = None

    def __post_init__(self) -> None:
        if self.name in OBSERVATIONS or self.name.removesuffix("-v1") in _BY_NAME:
            raise YukonError(f"there is an observation {self.name} already")

    def draw(self, positions: Array, observations: Any, plans: Array | None = None, guesses: int = GUESSES) -> Any:
        """Run the kernel, on positions as they are. Gives `observations`."""
        if self.rows:
            plans = find_choices(positions, self.rows) if plans is None else plans
            self.kernel(positions, observations, plans, guesses)
        else:
            self.kernel(positions, observations)
        return observations


OBSERVATIONS: dict[str, Observation] = {}  # by full name
_BY_NAME: dict[str, Observation] = {}  # by short name too
# The tests show that these ignore the face-down cards, so they are given the real positions, which is faster.
_PROVED_FAIR = (
    "board-v1",
    "cards-v1",
    "moves-v1",
    "plans-v1",
    "plans-v2",
    "rollout-v1",
)


def register_observation(observation: Observation) -> str:
    """Make an observation known by its name, and by its short name if it ends in "-v1". Gives the name."""
    name = observation.name
    _BY_NAME[name.removesuffix("-v1")] = _BY_NAME[name] = OBSERVATIONS[name] = observation
    return name


def registered(encoding: Any) -> Observation:
    return _BY_NAME[one_of("observation", encoding, _BY_NAME)]


def versioned(encoding: Any) -> str:
    """The full name of an observation, such as "moves-v1" for "moves"."""
    return registered(encoding).name


def usual_actions(encoding: str) -> str:
    """The option `actions` that goes with an observation."""
    return registered(encoding).rows or "moves"


def observation_space(encoding: str) -> spaces.Space[Any]:
    space = copy.deepcopy(registered(encoding).space)  # a space has its own random generator
    return spaces.Dict(dict(space)) if isinstance(space, dict) else space


def blank(encoding: str, games: int) -> Any:
    """Uninitialised observations of several games."""
    if isinstance(space := registered(encoding).space, dict):
        return {name: np.empty((games, *box.shape), box.dtype) for name, box in space.items()}
    return np.empty((games, *space.shape), space.dtype)


def part(observations: Any, games: int | slice) -> Any:
    if isinstance(observations, dict):
        return {name: array[games] for name, array in observations.items()}
    return observations[games]


def encode(
    encoding: str, positions: Array, observations: Any = None, plans: Array | None = None, guesses: int = GUESSES
) -> Any:
    """The observations of (n,) POSITION records, written into `observations` if those are given.

    `plans` are the choices of its rows, if they have been searched for already.
    """
    kind = registered(encoding)
    if kind.name not in _PROVED_FAIR:
        positions = hidden(positions)
    observations = blank(encoding, len(positions)) if observations is None else observations
    return kind.draw(positions, observations, plans, guesses)
