"""`Policy`: one interface to every network that we train.

A policy returns log probabilities of choices. A choice is a row of the observation if that has rows, and otherwise an
action.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from yukon_agents.networks.cards import CARD_NET, MASKED_SCORE
from yukon_agents.networks.modules import call_module, make_module
from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_env.constants import ACTIONS
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.registry import Observations, observation_space, registered
from yukon_experiments.training.card_net import CardNet
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import Info
from yukon_experiments.training.networks import MLP, ScorerNet


def _map_arrays(function: Callable[..., Array], *fields: Observations) -> Observations:
    """Apply a function to fields that are all arrays, all dicts of arrays, or all None."""
    if isinstance(fields[0], dict):
        return {name: function(*(field[name] for field in fields)) for name in fields[0]}
    return None if fields[0] is None else function(*fields)


class Inputs(NamedTuple):
    """A batch of n positions, in the form that a `Policy` takes.

    Attributes:
        observations: The observations, or None for the scorer.
        rows: For the scorer only: the rows that are offered, one after another. They are about a quarter of all rows.
        masks: The action masks, of shape (n, 152).
        offered: Which choices are available, of shape (n, 20) for an observation with rows, and otherwise (n, 152).
        row_actions: The action of each row, of shape (n, 20), with 0 for an unused row. None if there are no rows.
    """

    observations: Observations
    rows: FloatArray | None
    masks: BoolArray
    offered: BoolArray
    row_actions: IntArray | None

    @classmethod
    def joined(cls, batches: list["Inputs"]) -> "Inputs":
        """Return the concatenation of several batches."""
        columns = zip(*batches, strict=True)
        return cls(*(_map_arrays(lambda *arrays: np.concatenate(arrays), *fields) for fields in columns))

    def parts(self, groups: Iterable[IntArray]) -> Iterator["Inputs"]:
        """Yield the positions at each array of indices, as a batch."""
        row_numbers = None if self.rows is None else self.offered.cumsum().reshape(self.offered.shape) - 1
        for group in groups:
            fields = self._replace(rows=None)
            part = Inputs(*(_map_arrays(lambda array, indices=group: array[indices], field) for field in fields))
            if self.rows is not None and row_numbers is not None:
                part = part._replace(rows=self.rows.take(row_numbers[group][part.offered], 0))
            yield part

    def by_choice(self, by_action: Array) -> Array:
        """Rearrange an array of shape (n, 152) to have one entry for each choice."""
        return by_action if self.row_actions is None else np.take_along_axis(by_action, self.row_actions, 1)

    def actions(self, choices: IntArray) -> IntArray:
        """Return the actions for one choice in each position."""
        return choices if self.row_actions is None else self.row_actions[np.arange(len(choices)), choices]


def checked_device(name: str) -> torch.device:
    """Return the device for the setting `device`. For "cuda", it has the index of the caller's current GPU.

    Raises:
        YukonError: If the device is not available.
    """
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        probe = torch.ones(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise YukonError(f"device {excerpt(name)} is not available: {str(error).splitlines()[0][:100]}") from None
    return probe.device


def _make_network(config: TrainConfig) -> torch.nn.Module:
    space = observation_space(config.observation)
    if config.policy == "scorer":
        if not isinstance(space, spaces.Box):
            raise YukonError(f"policy scorer needs a Box of rows, but the observation {config.observation} is a dict")
        return ScorerNet(space.shape[1], config.hidden, config.reward == "win")
    if config.policy == "mlp":
        return MLP(space, config.hidden, ACTIONS)
    if config.policy != CARD_NET:
        return make_module(config.policy, config.observation)
    network = CardNet(hidden=config.hidden)
    network.threads = config.threads
    return network


class Policy:
    """A newly initialized network, on the device that the settings name.

    Args:
        config: The run's settings.
    """

    def __init__(self, config: TrainConfig) -> None:
        self._config, self.device = config, checked_device(config.device)
        self.network = _make_network(config).to(self.device).eval()

    def tensor(self, array: Array) -> Tensor:
        """Return an array as a tensor on the network's device."""
        return torch.as_tensor(array, device=self.device)

    def inputs(self, observations: Observations, info: Info) -> Inputs:
        """Return the inputs for a vector environment's observations and info. They share no memory with those."""
        masks = offered = info["action_mask"] != 0
        row_actions = None
        if registered(self._config.observation).rows:
            in_use, row_actions = info["row_actions"] >= 0, np.maximum(info["row_actions"], 0, dtype=np.int64)
            offered = in_use & np.take_along_axis(masks, row_actions, 1)
        if self._config.policy == "scorer":
            return Inputs(None, observations[offered].astype(np.float32, copy=False), masks, offered, row_actions)
        return Inputs(_map_arrays(np.array, observations), None, masks, offered, row_actions)

    def __call__(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Return the log probabilities of the choices, of shape (n, choices), and the values, of shape (n,)."""
        config, offered = self._config, self.tensor(inputs.offered)
        if inputs.rows is not None:
            scores, values = self.network(self.tensor(inputs.rows), offered)
            return scores.log_softmax(1), values
        scores, values = call_module(self.network, config.observation, inputs.observations, inputs.masks, self.device)
        if inputs.row_actions is not None and scores.shape[1] == ACTIONS:
            scores = scores.gather(1, self.tensor(inputs.row_actions))
        values = values.sigmoid() if config.reward == "win" and config.policy != "mlp" else values
        # The clamp keeps an offered choice above the masked ones, even if the network gave it -inf.
        return scores.clamp(min=MASKED_SCORE / 2).masked_fill(~offered, MASKED_SCORE).log_softmax(1), values

    @torch.no_grad()
    def best_actions(self, observations: Observations, info: Info) -> IntArray:
        """Return the most probable action in each game of a vector environment."""
        inputs = self.inputs(observations, info)
        return inputs.actions(self(inputs)[0].argmax(1).cpu().numpy())


def entropy(log_probabilities: Tensor) -> Tensor:
    """Return the mean entropy of a batch of distributions."""
    return -(log_probabilities.softmax(1) * log_probabilities).sum(1).mean()
