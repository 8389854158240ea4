"""A policy that runs one small network on each row of an observation. Its actions and masks are by row.

Only about a quarter of the rows are in use, so the policy and its rollout buffer handle just those.
"""

from collections.abc import Generator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from yukon_env.core.cards import MOST_MOVES

_NEVER = -1e9  # the score of a row that is not in use


class Rows(NamedTuple):
    """A batch of observations without their empty and masked rows."""

    features: Tensor  # (rows, features)
    used: Tensor  # (batch, MOST_MOVES): where those rows stood


def _pack(observations: np.ndarray, masks: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    used: Any = observations.any(2) if masks is None else np.asarray(masks, bool).reshape(len(observations), -1)
    return observations[used], used


class ScorerPolicy(MaskableActorCriticPolicy):
    """Each row gets a score and a value; the position's value is their mean under the policy."""

    def __init__(self, *args: Any, hidden: Sequence[int], win_chance: bool, **kwargs: Any) -> None:
        self._hidden, self._win_chance = hidden, win_chance
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        space: Any = self.observation_space
        layers = [nn.Linear(*sizes) for sizes in pairwise([space.shape[1], *self._hidden, 2])]
        for layer in layers:
            nn.init.orthogonal_(layer.weight, 0.01 if layer is layers[-1] else 2**0.5)
            nn.init.zeros_(layer.bias)
        self.layers = nn.ModuleList(layers)
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _rows(self, observations: Any, masks: np.ndarray | None) -> Rows:
        if isinstance(observations, Rows):
            return observations
        return Rows(*(torch.as_tensor(array, device=self.device) for array in _pack(observations.cpu().numpy(), masks)))

    def _judge(self, rows: Rows) -> tuple[Tensor, Tensor]:
        """Log-probabilities by row, and values."""
        activity = self.layers[0](rows.features)
        for layer in list(self.layers)[1:]:
            activity = layer(activity.relu_())
        scores, values = activity.unbind(1)
        blank = scores.new_zeros(rows.used.shape)
        log_chances = (blank + _NEVER).masked_scatter(rows.used, scores).log_softmax(1)
        values = blank.masked_scatter(rows.used, values.sigmoid() if self._win_chance else values)
        return log_chances, (log_chances.detach().softmax(1) * values).sum(1, keepdim=True)

    def by_row(self, observations: Tensor, used: Tensor) -> tuple[Tensor, Tensor]:
        log_chances, values = self._judge(Rows(observations[used], used))
        return log_chances, values[:, 0]

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._judge(self._rows(obs, action_masks))
        chosen = log_chances.argmax(1, True) if deterministic else log_chances.softmax(1).multinomial(1)
        return chosen[:, 0], values, log_chances.gather(1, chosen)[:, 0]

    def _predict(self, observation: Any, deterministic: bool = False, action_masks: Any = None) -> Tensor:
        return self.forward(observation, deterministic, action_masks)[0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._judge(self._rows(obs, action_masks))
        return values, log_chances.gather(1, actions[:, None])[:, 0], -(log_chances.softmax(1) * log_chances).sum(1)

    def predict_values(self, obs: Any) -> Tensor:
        return self._judge(self._rows(obs, None))[1]


class RowBuffer(MaskableRolloutBuffer):
    """Stores observations as `Rows`. The stock buffer's copies of the empty rows would take most of the time."""

    def __init__(self, buffer_size: int, observation_space: Any, action_space: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(buffer_size, spaces.Box(0, 1, (1,)), spaces.Discrete(1), *args, **kwargs)

    def reset(self) -> None:
        self._packed: list[tuple[np.ndarray, ...]] = []
        super().reset()

    def add(self, *args: Any, action_masks: np.ndarray | None = None, **kwargs: Any) -> None:
        self._packed.append(_pack(args[0], action_masks))
        super().add(np.zeros((self.n_envs, 1)), *args[1:], **kwargs)

    def get(self, batch_size: int | None = None) -> Generator[Any, None, None]:
        if len(self._packed) > 1:
            self._packed = [tuple(map(np.concatenate, zip(*self._packed, strict=True)))]
        features, used = self._packed[0]
        row_numbers = used.cumsum().reshape(-1, MOST_MOVES) - 1
        columns = self.actions, self.values, self.log_probs, self.advantages, self.returns
        for batch in np.random.permutation(len(used)).reshape(-1, batch_size or len(used)):
            packed = features.take(row_numbers[batch][used[batch]], 0), used[batch]
            rows: Any = Rows(*(self.to_torch(array, copy=False) for array in packed))
            taken, value, log_prob, advantage, return_ = (self.to_torch(column.ravel()[batch]) for column in columns)
            yield MaskableRolloutBufferSamples(rows, taken, value, log_prob, advantage, return_, rows.used)
