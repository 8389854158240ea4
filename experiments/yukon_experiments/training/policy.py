"""`Policy`: any network that we train, as log probabilities of the choices and values.

A choice is a row of the observation if it has rows, and else an action.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from yukon_agents.networks.cards import CARD_NET, NEVER
from yukon_agents.networks.modules import as_tensors, checked_answer, make_module
from yukon_env.arrays import Array
from yukon_env.constants import ACTIONS
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.registry import observation_space, registered
from yukon_experiments.training.card_net import CardNet
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.networks import MLP, ScorerNet


def _each(function: Callable[..., Array], *fields: Any) -> Any:
    if isinstance(fields[0], dict):
        return {name: function(*(field[name] for field in fields)) for name in fields[0]}
    return None if fields[0] is None else function(*fields)


class Inputs(NamedTuple):
    """A batch of positions."""

    observations: Any  # None for the scorer
    rows: Array | None  # for the scorer alone: the rows that are offered, which are a quarter of all, end to end
    masks: Array  # (batch, 152)
    offered: Array  # (batch, choices)
    row_actions: Array | None  # (batch, 20), with 0 for a row that is not in use

    @classmethod
    def joined(cls, batches: list["Inputs"]) -> "Inputs":
        return cls(*(_each(lambda *arrays: np.concatenate(arrays), *fields) for fields in zip(*batches, strict=True)))

    def parts(self, groups: Iterable[Array]) -> Iterator["Inputs"]:
        """For each array of indices, those positions."""
        numbers = None if self.rows is None else self.offered.cumsum().reshape(self.offered.shape) - 1
        for group in groups:
            part = Inputs(*(_each(lambda array, at=group: array[at], field) for field in self._replace(rows=None)))
            if self.rows is not None and numbers is not None:
                part = part._replace(rows=self.rows.take(numbers[group][part.offered], 0))
            yield part

    def by_choice(self, by_action: Array) -> Array:
        """From an array of shape (batch, 152)."""
        return by_action if self.row_actions is None else np.take_along_axis(by_action, self.row_actions, 1)

    def actions(self, choices: Array) -> Array:
        """The action of one choice in each position."""
        return choices if self.row_actions is None else self.row_actions[np.arange(len(choices)), choices]


def checked_device(name: str) -> torch.device:
    """The device of this name, if it works."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    try:
        torch.ones(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise YukonError(f"device {excerpt(name)} is not available: {str(error).splitlines()[0][:100]}") from None
    return torch.device(name)


def _network(config: TrainConfig) -> torch.nn.Module:
    space: Any = observation_space(config.observation)
    if config.policy == "scorer":
        return ScorerNet(space.shape[1], config.hidden, config.reward == "win")
    if config.policy == "mlp":
        return MLP(space, config.hidden, ACTIONS)
    if config.policy != CARD_NET:
        return make_module(config.policy, config.observation)
    network = CardNet(hidden=config.hidden)
    network.threads = config.threads
    return network


class Policy:
    """A new network for these settings, on their device."""

    def __init__(self, config: TrainConfig) -> None:
        self._config, self.device = config, checked_device(config.device)
        self.network = _network(config).to(self.device).eval()

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def inputs(self, observations: Any, info: dict[str, Any]) -> Inputs:
        """From what the vector environment gives. Nothing of that is kept."""
        masks = offered = info["action_mask"] != 0
        row_actions = None
        if registered(self._config.observation).rows:
            in_use, row_actions = info["row_actions"] >= 0, np.maximum(info["row_actions"], 0, dtype=np.int64)
            offered = in_use & np.take_along_axis(masks, row_actions, 1)
        if self._config.policy == "scorer":
            return Inputs(None, observations[offered].astype(np.float32, copy=False), masks, offered, row_actions)
        return Inputs(_each(np.array, observations), None, masks, offered, row_actions)

    def __call__(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Log probabilities, (batch, choices), and values, (batch,)."""
        config, offered = self._config, self.tensor(inputs.offered)
        if inputs.rows is not None:
            scores, values = self.network(self.tensor(inputs.rows), offered)
            return scores.log_softmax(1), values
        seen, masks = as_tensors(inputs.observations, self.device), as_tensors(inputs.masks, self.device)
        scores, values = checked_answer(self.network, config.observation, seen, masks)
        if inputs.row_actions is not None and scores.shape[1] == ACTIONS:
            scores = scores.gather(1, self.tensor(inputs.row_actions))
        values = values.sigmoid() if config.reward == "win" and config.policy != "mlp" else values
        return scores.clamp(min=NEVER / 2).masked_fill(~offered, NEVER).log_softmax(1), values

    @torch.no_grad()
    def best_actions(self, observations: Any, info: dict[str, Any]) -> Array:
        """For each game of a vector environment, the action that the policy likes best."""
        inputs = self.inputs(observations, info)
        return inputs.actions(self(inputs)[0].argmax(1).cpu().numpy())


def entropy(log_probabilities: Tensor) -> Tensor:
    """The mean over a batch."""
    return -(log_probabilities.softmax(1) * log_probabilities).sum(1).mean()
