"""Proximal policy optimization (Schulman et al., 2017, arXiv:1707.06347), for any network.

Ordinary PPO alternates: it plays a rollout, and then learns from it. With the setting `overlap`, a copy of the network
plays the next rollout while the network learns from the last. That keeps more cores busy, but the data is one update
old.
"""

import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from yukon_agents.cancelling import Cancelled, cancellable, check_cancelled
from yukon_env.arrays import Array, BoolArray, FloatArray, IntArray
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import EnvironmentOptions, make_games, shuffles_seed
from yukon_experiments.training.learner import Learner
from yukon_experiments.training.policy import Inputs, Policy, entropy

RECENT_GAMES = 2000  # the log's win rate and episode length are means over this many training games


class Rollout(NamedTuple):
    """The experience of one rollout. Each array has one entry for each step of each game."""

    inputs: Inputs
    choices: IntArray
    log_probabilities: FloatArray  # of those choices, under the policy that made them
    advantages: FloatArray
    returns: FloatArray


def advantages(
    rewards: FloatArray, values: FloatArray, ended: BoolArray, last: FloatArray, gamma: float, decay: float
) -> FloatArray:
    """Compute generalized advantage estimates.

    Args:
        rewards: Shape (steps, games).
        values: The critic's value before each step, of the same shape.
        ended: Whether each step ended its game, of the same shape.
        last: The critic's value after the last step, of shape (games,).
        gamma: The discount factor.
        decay: The estimator's lambda.

    Returns:
        The advantages, of shape (steps, games).
    """
    estimates, later = np.empty_like(values), np.zeros_like(last)
    for step in reversed(range(len(values))):
        discount = gamma * ~ended[step]
        later = estimates[step] = rewards[step] + discount * (last + decay * later) - values[step]
        last = values[step]
    return estimates


class Actor:
    """Plays the training games.

    Args:
        config: The run's settings.
        policy: The policy that chooses the actions.
        starts: How often the run was started before. Each resume gets new shuffles.
        environment: Further options for the training games.
        rng: The generator from which actions are sampled.
    """

    def __init__(
        self,
        config: TrainConfig,
        policy: Policy,
        starts: int,
        environment: EnvironmentOptions,
        rng: np.random.Generator,
    ) -> None:
        self._config, self._rng, self._seed = config, rng, shuffles_seed(config, starts)
        self.policy, self.env = policy, make_games(config, config.games, True, environment)
        self.recent = deque[tuple[bool, int]](maxlen=RECENT_GAMES)  # whether each was won, and its number of steps
        self._lengths = np.zeros(config.games, np.int64)
        self._now: Inputs | None = None  # dealt at the first rollout, so that a callback can first change the games

    def _predict(self, inputs: Inputs) -> tuple[FloatArray, FloatArray]:
        log_probabilities, values = (tensor.cpu().numpy() for tensor in self.policy(inputs))
        if np.isnan(log_probabilities).any():
            raise FloatingPointError
        return log_probabilities, values

    def _step(self, inputs: Inputs) -> tuple[Array, ...]:
        log_probabilities, values = self._predict(inputs)
        # The threshold is above 0 and at most the total, so a choice of probability 0 is never drawn.
        cumulative = np.exp(log_probabilities).cumsum(1)
        choices = (cumulative >= (1 - self._rng.random((len(cumulative), 1))) * cumulative[:, -1:]).argmax(1)
        observations, rewards, terminated, truncated, info = self.env.step(inputs.actions(choices))
        self._now = self.policy.inputs(observations, info)
        self._lengths += 1
        ended = terminated | truncated
        if ended.any():
            self.recent += zip(info["final_info"]["is_success"][ended], self._lengths[ended], strict=True)
            self._lengths[ended] = 0
        return choices, log_probabilities[np.arange(len(choices)), choices], values, rewards.copy(), ended

    @torch.no_grad()
    def roll_out(self) -> Rollout:
        """Play `config.rollout` steps of every game, and return the experience."""
        config, seen, steps = self._config, [], []
        self._now = self._now or self.policy.inputs(*self.env.reset(seed=self._seed))
        for _ in range(config.rollout):
            seen.append(self._now)
            steps.append(self._step(self._now))
        choices, log_probabilities, values, rewards, ended = map(np.stack, zip(*steps, strict=True))
        estimates = advantages(rewards, values, ended, self._predict(self._now)[1], config.gamma, config.gae_lambda)
        columns: list[Array] = [choices, log_probabilities, estimates, estimates + values]
        return Rollout(Inputs.joined(seen), *(column.ravel() for column in columns))


class PPO(Learner):
    """Learns by PPO with the clipped objective.

    Args:
        config: The run's settings.
        starts: How often the run was started before.
        environment: Further options for the training games.
    """

    def __init__(self, config: TrainConfig, starts: int, environment: EnvironmentOptions) -> None:
        super().__init__(config, starts)
        player = Policy(config) if config.overlap else self.policy
        self._actor = Actor(config, player, starts, environment, self.rng.spawn(1)[0])
        self.env = self._actor.env
        self._next_rollout: Rollout | None = None  # with `overlap`, it was played during the last update

    def _learn_minibatch(self, batch: Rollout, remaining: float) -> Tensor:
        """Take one gradient step. Return the entropy, the divergence from the playing policy, and the value loss."""
        config, (log_probabilities, values) = self.config, self.policy(batch.inputs)
        normalized = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        choices, before, advantage, returns = map(self.policy.tensor, batch._replace(advantages=normalized)[1:])
        log_ratio = log_probabilities.gather(1, choices[:, None])[:, 0] - before
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip_range, 1 + config.clip_range)
        objective = torch.minimum(ratio * advantage, clipped * advantage).mean()
        bonus, value_loss = entropy(log_probabilities), (values - returns).square().mean()
        loss = config.value_weight * value_loss - objective - config.entropy * remaining * bonus
        self.optimizer.descend(loss, config.learning_rate * remaining)
        with torch.no_grad():
            return torch.stack([bonus, (ratio - 1 - log_ratio).mean(), value_loss])

    def _learn(self, rollout: Rollout, remaining: float) -> dict[str, float]:
        config, steps, losses = self.config, len(rollout.choices), []
        self.policy.network.train()
        for _ in range(config.epochs):
            groups = np.array_split(self.rng.permutation(steps), max(1, steps // config.batch_size))
            for group, inputs in zip(groups, rollout.inputs.parts(groups), strict=True):
                check_cancelled()
                batch = Rollout._make([inputs, *(column[group] for column in rollout[1:])])
                losses.append(self._learn_minibatch(batch, remaining))
        self.end_update(inputs)
        return dict(zip(("entropy", "approx_kl", "value_loss"), torch.stack(losses).mean(0).tolist(), strict=True))

    def _learn_while_playing(self, rollout: Rollout, remaining: float) -> tuple[dict[str, float], Rollout]:
        """Learn from one rollout and play the next. The result is the same with one thread as with two."""
        device, abandoned = self.policy.device, threading.Event()
        if self.config.threads == 1 or device.type == "mps":  # two Python threads can crash Apple's GPU backend
            return self._learn(rollout, remaining), self._actor.roll_out()

        def check() -> None:
            if abandoned.is_set():
                raise Cancelled

        def learn() -> dict[str, float]:
            # Each thread has its own current CUDA device, which starts as GPU 0. The number -1 changes nothing.
            with cancellable(check), torch.cuda.device(device.index if device.type == "cuda" else -1):
                return self._learn(rollout, remaining)

        with ThreadPoolExecutor(1) as executor:
            try:
                learning = executor.submit(learn)
                next_rollout = self._actor.roll_out()
                return learning.result(), next_rollout
            finally:
                abandoned.set()  # so that Ctrl-C waits for one minibatch, and not for all

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        """Play one rollout and learn from one. See `Learner.update`."""
        actor = self._actor
        if self.config.overlap:
            actor.policy.network.load_state_dict(self.policy.network.state_dict())
            rollout = self._next_rollout or actor.roll_out()
            figures, self._next_rollout = self._learn_while_playing(rollout, remaining)
        else:
            rollout = actor.roll_out()
            figures = self._learn(rollout, remaining)
        figures["explained_variance"] = 1 - float(rollout.advantages.var()) / (float(rollout.returns.var()) + 1e-12)
        if actor.recent:
            figures["train_win_rate"], figures["episode_length"] = map(fmean, zip(*actor.recent, strict=True))
        return len(rollout.choices), figures
