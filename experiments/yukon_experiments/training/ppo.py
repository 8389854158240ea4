"""PPO for card-net and for users' networks. A rollout stays on the network's device until it has been learned from."""

from collections import deque
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import make_games, shuffles_seed
from yukon_experiments.training.learner import RECENT_GAMES
from yukon_experiments.training.policies import Inputs, Policy, entropy


class _Steps(NamedTuple):
    """By game, or by step and game."""

    actions: Tensor
    log_chances: Tensor
    values: Tensor
    rewards: Tensor
    ended: Tensor


def advantages(rewards: Tensor, values: Tensor, ended: Tensor, last: Tensor, gamma: float, decay: float) -> Tensor:
    """Generalised advantage estimation, by step and game. `last` are the values after the last step."""
    estimates, later = torch.empty_like(values), torch.zeros_like(last)
    for step in reversed(range(len(values))):
        discount = gamma * ~ended[step]
        later = estimates[step] = rewards[step] + discount * (last + decay * later) - values[step]
        last = values[step]
    return estimates


class ModulePPO(Policy):
    def __init__(self, config: TrainConfig, sitting: int, environment: dict[str, Any]) -> None:
        super().__init__(config, sitting)
        self.env, self._seed = make_games(config, config.games, True, environment), shuffles_seed(config, sitting)
        self._now: Inputs | None = None  # dealt at the first update, after a curriculum has had its say
        self._lengths = np.zeros(config.games, np.int64)
        self._recent = deque[tuple[bool, int]](maxlen=RECENT_GAMES)  # whether won, and in how many steps

    def _step(self, inputs: Inputs) -> tuple[_Steps, Inputs]:
        log_chances, values = self.judge(inputs)
        if log_chances.isnan().any():
            raise FloatingPointError
        # A draw from the softmax, which can never fall on a masked action.
        reach = log_chances.softmax(1).cumsum(1)
        actions = torch.searchsorted(reach, (1 - torch.rand_like(reach[:, :1])) * reach[:, -1:])
        observations, rewards, terminated, truncated, info = self.env.step(actions[:, 0].cpu().numpy())
        self._lengths += 1
        if (ended := terminated | truncated).any():
            self._recent += zip(info["final_info"]["is_success"][ended], self._lengths[ended], strict=True)
            self._lengths[ended] = 0
        results = (torch.as_tensor(array, device=self.device) for array in (rewards.astype(np.float32), ended))
        return _Steps(actions, log_chances.gather(1, actions)[:, 0], values, *results), self.inputs(observations, info)

    @torch.no_grad()
    def _roll_out(self) -> tuple[Inputs, _Steps, Tensor]:
        """The positions, steps and advantages of a rollout, each in one flat batch."""
        config, seen, taken = self._config, [], []
        self.network.eval()
        self._now = self._now or self.inputs(*self.env.reset(seed=self._seed))
        for _ in range(config.rollout):
            seen.append(self._now)
            step, self._now = self._step(self._now)
            taken.append(step)
        steps, last = _Steps(*map(torch.stack, zip(*taken, strict=True))), self.judge(self._now)[1]
        gains = advantages(steps.rewards, steps.values, steps.ended, last, config.gamma, config.gae_lambda)
        return Inputs.joined(seen), _Steps(*(column.flatten(0, 1) for column in steps)), gains.flatten()

    def _learn(self, inputs: Inputs, steps: _Steps, gains: Tensor, remaining: float) -> Tensor:
        """One minibatch. Gives its entropy, divergence from the policy that played it, and the critic's loss."""
        config, (log_chances, values) = self._config, self.judge(inputs)
        change = log_chances.gather(1, steps.actions)[:, 0] - steps.log_chances
        ratio, scaled = change.exp(), (gains - gains.mean()) / (gains.std() + 1e-8)
        gain = torch.minimum(ratio * scaled, ratio.clamp(1 - config.clip_range, 1 + config.clip_range) * scaled).mean()
        spread, value_loss = entropy(log_chances), (values - steps.values - gains).square().mean()
        loss = config.value_weight * value_loss - gain - config.entropy * remaining * spread
        self.descend(loss, config.learning_rate * remaining)
        return torch.stack([spread, (ratio - 1 - change).mean(), value_loss]).detach()

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        config, (inputs, steps, gains), losses = self._config, self._roll_out(), []
        self.network.train()
        for _ in range(config.epochs):
            for places in torch.randperm(len(gains), device=self.device).split(config.batch_size):
                part = _Steps(*(column[places] for column in steps))
                losses.append(self._learn(inputs.take(places), part, gains[places], remaining))
        self.check_finite(inputs.take(places))
        figures = dict(zip(("entropy", "approx_kl", "value_loss"), torch.stack(losses).mean(0).tolist(), strict=True))
        figures["explained_variance"] = float(1 - gains.var() / (steps.values + gains).var())
        if self._recent:
            figures["train_win_rate"], figures["episode_length"] = map(fmean, zip(*self._recent, strict=True))
        return len(gains), figures | {"learning_rate": config.learning_rate * remaining}
