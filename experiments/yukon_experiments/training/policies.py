"""`Policy`: any network that we train, as log-chances by action and values, with its optimiser."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from yukon_agents.networks.cards import CARD_NET, NEVER
from yukon_agents.networks.modules import as_tensors, checked_answer, make_module
from yukon_env.core.cards import ACTIONS
from yukon_env.core.rules import Array
from yukon_env.errors import YukonError
from yukon_experiments.training.card_net import CardNet
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import make_games
from yukon_experiments.training.learner import (
    checked_device,
    make_model,
    optimizer_state,
    restore_optimizer,
    sitting_seed,
)

_LARGEST_GRADIENT = 0.5  # its norm, as in Stable-Baselines3
_TRIAL_GAMES = 3


class Inputs(NamedTuple):
    """A batch of positions, as tensors on the network's device."""

    observation: Any
    masks: Tensor
    row_actions: Tensor | None

    def take(self, places: Tensor) -> "Inputs":
        return Inputs(*(_each(lambda tensor: tensor.index_select(0, places), field) for field in self))

    @classmethod
    def joined(cls, batches: list["Inputs"]) -> "Inputs":
        return cls(*(_each(lambda *tensors: torch.cat(tensors), *fields) for fields in zip(*batches, strict=True)))


def _each(function: Callable[..., Tensor], *fields: Any) -> Any:
    if isinstance(fields[0], dict):
        return {name: function(*(field[name] for field in fields)) for name in fields[0]}
    return None if fields[0] is None else function(*fields)


class Policy:
    def __init__(self, config: TrainConfig, sitting: int) -> None:
        self._config, self.device = config, checked_device(config.device)
        torch.manual_seed(sitting_seed(config, sitting))
        self.network: Any
        if config.stock:
            self.network = make_model(config, sitting, lambda: 1).policy
        elif config.policy == CARD_NET:
            self.network = CardNet(hidden=config.hidden).to(self.device)
        else:
            self.network = make_module(config.policy, config.observation).to(self.device)
        self._try_out()
        self._weights = [weight for weight in self.network.parameters() if weight.requires_grad]
        for weight in self._weights:
            weight.grad = torch.zeros_like(weight)  # so that the optimiser has a state even for those not in use
        self._optimizer = torch.optim.Adam(self._weights, eps=1e-5, fused=True)

    def _try_out(self) -> None:
        """A user's mistake is named before the run's folder is made."""
        inputs = self.inputs(*make_games(self._config, _TRIAL_GAMES, training=False).reset(seed=0))
        self.network.eval()
        log_chances, values = self.judge(inputs)
        if not log_chances.requires_grad:
            raise YukonError(f"the scores of {self._config.policy} depend on no weight that can be trained")
        if log_chances.isnan().any() or not values.isfinite().all():
            raise YukonError(f"{self._config.policy} gives NaN before any training")

    def inputs(self, observations: Any, info: dict[str, Any]) -> Inputs:
        if isinstance(self.network, CardNet):
            observations = self.network.prepare(observations)
        rows = as_tensors(info["row_actions"].astype(np.int64), self.device) if "row_actions" in info else None
        return Inputs(as_tensors(observations, self.device), as_tensors(info["action_mask"] != 0, self.device), rows)

    def _answer(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Scores by action or by row, and values."""
        config, network, (observation, masks, rows) = self._config, self.network, inputs
        if config.policy == "scorer" and rows is not None:
            return network.by_row(observation, masks.gather(1, rows.clamp(0)) & (rows >= 0))
        if config.policy == "mlp":
            for_scores, for_values = network.mlp_extractor(network.extract_features(observation))
            scores, values = network.action_net(for_scores), network.value_net(for_values)[:, 0]
        else:
            scores, values = checked_answer(network, config.observation, observation, masks)
        return scores, values.sigmoid() if config.reward == "win" and not config.stock else values

    def judge(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        scores, values = self._answer(inputs)
        if inputs.row_actions is not None and scores.shape[1] != ACTIONS:
            places = inputs.row_actions % (ACTIONS + 1)  # rows not in use land in a spare column
            scores = scores.new_zeros(len(scores), ACTIONS + 1).scatter(1, places, scores)[:, :ACTIONS]
        return scores.clamp(min=NEVER / 2).masked_fill(~inputs.masks, NEVER).log_softmax(1), values

    @torch.no_grad()
    def best_actions(self, observations: Any, info: dict[str, Any]) -> Array:
        self.network.eval()
        return self.judge(self.inputs(observations, info))[0].argmax(1).cpu().numpy()

    def descend(self, loss: Tensor, learning_rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.zero_grad(set_to_none=False)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._weights, _LARGEST_GRADIENT, foreach=self.device.type != "mps")
        self._optimizer.step()

    @torch.no_grad()
    def check_finite(self, inputs: Inputs) -> None:
        """Weights that are finite may still overflow, and must not be stored."""
        self.network.eval()
        if not all(tensor.isfinite().all() for tensor in (*self.judge(inputs), *self._weights)):
            raise FloatingPointError

    def state(self) -> dict[str, Tensor]:
        return optimizer_state(self._optimizer)

    def restore(self, state: dict[str, Tensor]) -> None:
        restore_optimizer(self._optimizer, state)


def entropy(log_chances: Tensor) -> Tensor:
    return -(log_chances.softmax(1) * log_chances).sum(1).mean()
