"""Noticing that a user's network or observation no longer computes what it did when a run was trained.

A run stores only the names of the user's code. So each file of weights also stores a fingerprint: the numbers that the
code produced for a few fixed positions. An edit that leaves those numbers alone, such as a new docstring, is harmless.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import numpy as np
from pydantic import TypeAdapter, ValidationError

from yukon_agents.networks.modules import is_class_name, module_function, observation_module
from yukon_agents.networks.progress import read_note
from yukon_agents.stored import damaged
from yukon_env.arrays import Array, BoolArray, FloatArray
from yukon_env.constants import ACTIONS
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import YukonError
from yukon_env.observations.registry import Observations

Fingerprint = dict[str, list[float]]  # it has the keys "observation" and "network" if those are the user's
FINGERPRINT_NOTE = "fingerprint"  # its name in the header of a safetensors file

# Stored fingerprints depend on the positions that these constants and `_fixed_positions` choose. Never change them.
_GAMES, _SAMPLED_STEPS = 6, (0, 5, 15)
_TOLERANCE = 1e-4  # relative; processors round differently, by about 1e-6


class NetworkSettings(Protocol):
    """The settings of a run that decide what its network is given."""

    @property
    def policy(self) -> str:
        """The name of the network."""

    @property
    def observation(self) -> str:
        """The name of the observation."""

    @property
    def actions(self) -> str:
        """The action set."""

    @property
    def ranks(self) -> int:
        """The number of ranks in play."""


def _fixed_positions(settings: NetworkSettings) -> Iterator[tuple[Observations, BoolArray, BoolArray | None]]:
    """Yield batches of observations, with their action masks and, if they have rows, a mask of the rows in use."""
    env = YukonVectorEnv(
        _GAMES,
        autoreset_mode="same-step",
        observation=settings.observation,
        actions=settings.actions,
        ranks=settings.ranks,
    )
    observations, info = env.reset(seed=0)
    for step in range(max(_SAMPLED_STEPS) + 1):
        masks = info["action_mask"] != 0
        if step in _SAMPLED_STEPS:
            yield observations, masks, info["row_actions"] >= 0 if "row_actions" in info else None
        preferences = 1 + np.arange(ACTIONS) * (step + 1) % 157  # arbitrary, and different at each step
        observations, *_, info = env.step((masks * preferences).argmax(1))


def _summarized(observations: Observations) -> FloatArray:
    """Return one number for each observation: a sum in which every entry has a different weight."""
    parts = [observations[key] for key in sorted(observations)] if isinstance(observations, dict) else [observations]
    entries = np.concatenate([part.reshape(_GAMES, -1) for part in parts], 1, dtype=np.float64)
    return entries @ np.cos(np.arange(entries.shape[1]))


def _measure(settings: NetworkSettings, tensors: dict[str, Array], file: Path, parts: list[str]) -> Fingerprint:
    found: Fingerprint = {part: [] for part in parts}
    network = module_function(settings.policy, settings.observation, tensors, file) if "network" in parts else None
    for observations, masks, rows in _fixed_positions(settings):
        if "observation" in parts:
            found["observation"] += _summarized(observations).tolist()
        if network:
            scores, values = network(observations, masks)
            found["network"] += [*scores[masks if scores.shape == masks.shape else rows].tolist(), *values.tolist()]
    return {part: np.nan_to_num(numbers, posinf=1e9, neginf=-1e9).tolist() for part, numbers in found.items()}


def _agree(stored: list[float], found: list[float]) -> bool:
    if len(stored) != len(found):
        return False
    typical = float(np.median(np.abs(stored)))
    return np.allclose(found, stored, rtol=_TOLERANCE, atol=_TOLERANCE * max(typical, 0.1))


def _users_parts(settings: NetworkSettings) -> list[str]:
    is_users = {"observation": observation_module(settings.observation), "network": is_class_name(settings.policy)}
    return [part for part in is_users if is_users[part]]


def take_fingerprint(settings: NetworkSettings, tensors: dict[str, Array], file: Path) -> Fingerprint:
    """Compute the fingerprint to store with a run's weights.

    Args:
        settings: The run's settings.
        tensors: The weights.
        file: The file in which they will be stored, for error messages.

    Returns:
        The fingerprint. It is empty if the run uses no code of the user's, and it leaves out code that is random.
    """
    parts = _users_parts(settings)
    if not parts:
        return {}
    first, second = (_measure(settings, tensors, file, parts) for _ in range(2))
    return {part: first[part] for part in parts if _agree(first[part], second[part])}


def check_fingerprint(settings: NetworkSettings, tensors: dict[str, Array], file: Path) -> None:
    """Check that the user's code still computes what it did when a file of weights was written.

    A file from before run format 4 has no fingerprint, and passes.

    Args:
        settings: The run's settings.
        tensors: The weights.
        file: The file from which they were read.

    Raises:
        YukonError: If the network or the observation now produces other numbers.
    """
    try:
        stored = TypeAdapter(Fingerprint).validate_json(read_note(file, FINGERPRINT_NOTE) or "{}")
    except ValidationError as error:
        raise damaged(file, error) from None
    parts = [part for part in _users_parts(settings) if part in stored]
    for part, found in (_measure(settings, tensors, file, parts) if parts else {}).items():
        if not _agree(stored[part], found):
            name, hint = settings.observation, ""
            if part == "network":
                name, hint = settings.policy, ", or it depends on values that are not in its state_dict"
            raise YukonError(
                f"the {part} {name} has changed since {file} was written{hint}: it now computes other outputs. "
                "Restore the earlier code, or train with the new code in a new run, with --start-from"
            )
