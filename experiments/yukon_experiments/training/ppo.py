"""Proximal policy optimisation (Schulman et al., 2017, arXiv:1707.06347), for any network.

While the network learns from one rollout, a copy of it plays the next. So the two can share a machine's cores.
"""

from collections import deque
from concurrent.futures import CancelledError, ThreadPoolExecutor
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from yukon_env.arrays import Array
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import make_games, shuffles_seed
from yukon_experiments.training.learner import Learner
from yukon_experiments.training.policy import Inputs, Policy, entropy

RECENT_GAMES = 2000  # the log's win rate and length are of so many training games


class Rollout(NamedTuple):
    """An entry for each step of each game."""

    inputs: Inputs
    choices: Array
    log_probabilities: Array  # of those choices, when they were made
    advantages: Array
    returns: Array


def advantages(rewards: Array, values: Array, ended: Array, last: Array, gamma: float, decay: float) -> Array:
    """Generalised advantage estimation. Arrays are (steps, games), but `last`, the values after the last step."""
    estimates, later = np.empty_like(values), np.zeros_like(last)
    for step in reversed(range(len(values))):
        discount = gamma * ~ended[step]
        later = estimates[step] = rewards[step] + discount * (last + decay * later) - values[step]
        last = values[step]
    return estimates


class Actor:
    """Plays the training games, with a network of its own."""

    def __init__(self, config: TrainConfig, starts: int, environment: dict[str, Any], rng: np.random.Generator) -> None:
        self._config, self._rng, self._seed = config, rng, shuffles_seed(config, starts)
        self.policy, self.env = Policy(config), make_games(config, config.games, True, environment)
        self.recent = deque[tuple[bool, int]](maxlen=RECENT_GAMES)  # whether won, and in how many steps
        self._lengths = np.zeros(config.games, np.int64)
        self._now: Inputs | None = None  # dealt at the first rollout, after a curriculum has had its say

    def _ask(self, inputs: Inputs) -> tuple[Array, Array]:
        log_probabilities, values = (tensor.cpu().numpy() for tensor in self.policy(inputs))
        if np.isnan(log_probabilities).any():
            raise FloatingPointError
        return log_probabilities, values

    def _step(self, inputs: Inputs) -> tuple[Array, ...]:
        log_probabilities, values = self._ask(inputs)
        # A draw from the policy, which can never fall on a choice that is not offered.
        reach = np.exp(log_probabilities).cumsum(1)
        choices = (reach >= (1 - self._rng.random((len(reach), 1))) * reach[:, -1:]).argmax(1)
        observations, rewards, terminated, truncated, info = self.env.step(inputs.actions(choices))
        self._now = self.policy.inputs(observations, info)
        self._lengths += 1
        if (ended := terminated | truncated).any():
            self.recent += zip(info["final_info"]["is_success"][ended], self._lengths[ended], strict=True)
            self._lengths[ended] = 0
        return choices, log_probabilities[np.arange(len(choices)), choices], values, rewards.copy(), ended

    @torch.no_grad()
    def roll_out(self) -> Rollout:
        """Play some steps of every game."""
        config, seen, steps = self._config, [], []
        self._now = self._now or self.policy.inputs(*self.env.reset(seed=self._seed))
        for _ in range(config.rollout):
            seen.append(self._now)
            steps.append(self._step(self._now))
        choices, log_probabilities, values, rewards, ended = map(np.stack, zip(*steps, strict=True))
        estimates = advantages(rewards, values, ended, self._ask(self._now)[1], config.gamma, config.gae_lambda)
        columns = choices, log_probabilities, estimates, estimates + values
        return Rollout(Inputs.joined(seen), *(column.ravel() for column in columns))


class PPO(Learner):
    """`environment` has further options for the training games."""

    def __init__(self, config: TrainConfig, starts: int, environment: dict[str, Any]) -> None:
        super().__init__(config, starts)
        self._actor = Actor(config, starts, environment, self.rng.spawn(1)[0])
        self.env = self._actor.env
        self._rollout: Rollout | None = None
        self._cancelled = False

    def _learn_minibatch(self, batch: Rollout, remaining: float) -> Tensor:
        """Gives the policy's entropy, its divergence from the one that played, and the critic's loss."""
        config, (log_probabilities, values) = self.config, self.policy(batch.inputs)
        scaled = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        choices, before, advantage, returns = map(self.policy.tensor, batch._replace(advantages=scaled)[1:])
        change = log_probabilities.gather(1, choices[:, None])[:, 0] - before
        ratio = change.exp()
        clipped = ratio.clamp(1 - config.clip_range, 1 + config.clip_range)
        objective = torch.minimum(ratio * advantage, clipped * advantage).mean()
        bonus, value_loss = entropy(log_probabilities), (values - returns).square().mean()
        loss = config.value_weight * value_loss - objective - config.entropy * remaining * bonus
        self.optimizer.descend(loss, config.learning_rate * remaining)
        with torch.no_grad():
            return torch.stack([bonus, (ratio - 1 - change).mean(), value_loss])

    def _learn(self, rollout: Rollout, remaining: float) -> dict[str, float]:
        config, steps, losses = self.config, len(rollout.choices), []
        self.policy.network.train()
        for _ in range(config.epochs):
            groups = np.array_split(self.rng.permutation(steps), max(1, steps // config.batch_size))
            for group, inputs in zip(groups, rollout.inputs.parts(groups), strict=True):
                if self._cancelled:
                    raise CancelledError
                batch = Rollout(inputs, *(column[group] for column in rollout[1:]))
                losses.append(self._learn_minibatch(batch, remaining))
        self.end_update(inputs)
        return dict(zip(("entropy", "approx_kl", "value_loss"), torch.stack(losses).mean(0).tolist(), strict=True))

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        actor = self._actor
        actor.policy.network.load_state_dict(self.policy.network.state_dict())
        rollout = self._rollout or actor.roll_out()
        if self.config.threads == 1:
            figures, self._rollout = self._learn(rollout, remaining), actor.roll_out()
        else:
            with ThreadPoolExecutor(1) as beside:
                try:
                    learning, self._rollout = beside.submit(self._learn, rollout, remaining), actor.roll_out()
                    figures = learning.result()
                except BaseException:
                    self._cancelled = True  # so that Ctrl-C waits for one minibatch, and not for all
                    raise
        figures["explained_variance"] = 1 - float(rollout.advantages.var()) / (float(rollout.returns.var()) + 1e-12)
        if actor.recent:
            figures["train_win_rate"], figures["episode_length"] = map(fmean, zip(*actor.recent, strict=True))
        return len(rollout.choices), figures
