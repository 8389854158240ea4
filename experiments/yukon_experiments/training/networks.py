"""The scorer and the MLP in torch, for training. `yukon_agents.networks` plays their weights without torch."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from gymnasium import spaces
from torch import Tensor, nn

from yukon_agents.networks.cards import MASKED_SCORE


def _linear(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class ScorerNet(nn.Module):
    """One small network that gives each row of an observation a score and a value.

    The value of a position is the mean of its rows' values under the policy.

    Args:
        features: The number of features in a row.
        hidden: The widths of the hidden layers.
        win_chance: Whether the values are probabilities of winning, and so go through a sigmoid.
    """

    def __init__(self, features: int, hidden: Sequence[int], win_chance: bool) -> None:
        super().__init__()
        widths, self._win_chance = [features, *hidden], win_chance
        self.layers = nn.ModuleList([*(_linear(*sizes) for sizes in pairwise(widths)), _linear(widths[-1], 2, 0.01)])

    def forward(self, rows: Tensor, offered: Tensor) -> tuple[Tensor, Tensor]:
        """Return scores of shape (n, 20) and values of shape (n,).

        Args:
            rows: The offered rows of all n positions, one after another.
            offered: Booleans of shape (n, 20) that mark those rows.
        """
        *hidden, last = self.layers
        for layer in hidden:
            rows = layer(rows).relu_()
        (scores, values), blank = last(rows).unbind(1), rows.new_zeros(offered.shape)
        scores = (blank + MASKED_SCORE).masked_scatter(offered, scores)
        values = blank.masked_scatter(offered, values.sigmoid() if self._win_chance else values)
        return scores, (scores.detach().softmax(1) * values).sum(1)


class MLP(nn.Module):
    """Stable-Baselines3's standard policy, with its names for the weights: a stack of tanh layers for each head.

    Args:
        observation_space: The space of the observations, which are flattened.
        hidden: The widths of the hidden layers.
        actions: The number of actions.
    """

    def __init__(self, observation_space: spaces.Space[object], hidden: Sequence[int], actions: int) -> None:
        super().__init__()
        widths = [spaces.flatdim(observation_space), *hidden]
        self.mlp_extractor = nn.ModuleDict()
        for name in ("policy_net", "value_net"):
            layers = (part for sizes in pairwise(widths) for part in (_linear(*sizes), nn.Tanh()))
            self.mlp_extractor[name] = nn.Sequential(*layers)
        self.action_net, self.value_net = _linear(widths[-1], actions, 0.01), _linear(widths[-1], 1, 1)

    def forward(self, observation: Tensor | dict[str, Tensor], action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Return scores of shape (n, actions) and values of shape (n,), for a batch of n observations."""
        parts = [observation[key] for key in sorted(observation)] if isinstance(observation, dict) else [observation]
        inputs = torch.cat([part.reshape(len(action_mask), -1).float() for part in parts], 1)
        for_scores, for_values = (body(inputs) for body in self.mlp_extractor.values())
        return self.action_net(for_scores), self.value_net(for_values)[:, 0]
