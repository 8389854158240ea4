"""The observations by name. A name without a version always means the first version."""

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
    """An observation that the environments, the simulator, training and agents can all use by name.

    Attributes:
        name: The name with its version, such as "heights-v1".
        space: A Gymnasium `Box`, or a dict of them.
        kernel: Called as `kernel(positions, observations)`, and must write every number of the batch. Read a position
            with `View.of`. Its face-down cards are made up, so a kernel cannot learn the real ones.
        rows: An action set such as "plans-v2", if the observation has one row for each choice and zeros in the rest of
            its 20. The kernel then also gets the choices as records, and a number of guesses.
    """

    name: str
    space: Any  # a Box, or a dict of them
    kernel: Callable[..., object]
    rows: str | None = None

    def __post_init__(self) -> None:
        if self.name in OBSERVATIONS or self.name.removesuffix("-v1") in _BY_NAME:
            raise YukonError(f"an observation named {self.name} is already registered")

    def draw(
        self, positions: Array, observations: Observations, plans: Array | None = None, guesses: int = GUESSES
    ) -> Observations:
        """Run the kernel on positions as they are, and return `observations`.

        Args:
            positions: `(n,)` position records.
            observations: The batch to write into.
            plans: The records of the choices, if they have been searched for already.
            guesses: The number of guesses behind an outlook.
        """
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
    """Make an observation known by its name, and also by its short name if that ends in "-v1".

    Args:
        observation: The observation.

    Returns:
        Its name.
    """
    name = observation.name
    _BY_NAME[name.removesuffix("-v1")] = _BY_NAME[name] = OBSERVATIONS[name] = observation
    return name


def registered(encoding: object) -> Observation:
    """Return the observation of this name, or raise `YukonError`."""
    return _BY_NAME[one_of("observation", encoding, _BY_NAME)]


def versioned(encoding: object) -> str:
    """Return the full name of an observation, such as "moves-v1" for "moves"."""
    return registered(encoding).name


def usual_actions(encoding: str) -> str:
    """Return the value of the option `actions` that goes with an observation."""
    return registered(encoding).rows or "moves"


def observation_space(encoding: str) -> spaces.Space[Any]:
    """Return a new Gymnasium space for an observation."""
    space = copy.deepcopy(registered(encoding).space)  # a space has its own random generator
    return spaces.Dict(dict(space)) if isinstance(space, dict) else space


def blank(encoding: str, games: int) -> Observations:
    """Return an uninitialised batch of observations."""
    if isinstance(space := registered(encoding).space, dict):
        return {name: np.empty((games, *box.shape), box.dtype) for name, box in space.items()}
    return np.empty((games, *space.shape), space.dtype)


def part(observations: Observations, games: int | slice) -> Observations:
    """Return the observation of one game, or those of a slice of games, from a batch."""
    if isinstance(observations, dict):
        return {name: array[games] for name, array in observations.items()}
    return observations[games]


def encode(
    encoding: str,
    positions: Array,
    observations: Observations = None,
    plans: Array | None = None,
    guesses: int = GUESSES,
) -> Observations:
    """Return the observations of `(n,)` POSITION records, written into `observations` if those are given.

    `plans` are the choices that the rows describe, if they have been searched for already.
    """
    kind = registered(encoding)
    if kind.name not in _PROVED_FAIR:
        positions = hidden(positions)
    observations = blank(encoding, len(positions)) if observations is None else observations
    return kind.draw(positions, observations, plans, guesses)
