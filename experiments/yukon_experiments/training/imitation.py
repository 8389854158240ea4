"""Supervised learning from a recording: the policy learns the teacher's preferences, and the critic its values."""

from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from yukon_env import Simulator
from yukon_experiments.games.recordings import read_header
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.dataset import Examples, example_batches
from yukon_experiments.training.learner import Learner
from yukon_experiments.training.policy import Inputs, entropy


class Imitation(Learner):
    """Learns from recorded games, by cross-entropy for the policy and squared error for the critic.

    Args:
        config: The run's settings.
        starts: How often the run was started before.
        recording: A folder that `yukon record` wrote.
    """

    def __init__(self, config: TrainConfig, starts: int, recording: Path) -> None:
        super().__init__(config, starts)
        self._simulator = Simulator(config.actions, rules=read_header(recording).rules)
        batches = example_batches(recording, self._simulator, config.batch_size, self.rng)
        self._batches = chain([next(batches)], batches)  # so that damage is reported before the run's folder is made

    def _inputs(self, examples: Examples) -> Inputs:
        plans = self._simulator.plans(examples.states)
        observations = self._simulator.observe(examples.states, self.config.observation, self.config.guesses, plans)
        return self.policy.inputs(observations, {"action_mask": plans.mask(), "row_actions": plans.actions})

    def _learn_minibatch(self, inputs: Inputs, examples: Examples, learning_rate: float) -> Tensor:
        """Take one gradient step. Return the policy's entropy and the value loss."""
        # A preference for a choice that the student does not have is dropped.
        preferences = self.policy.tensor(inputs.by_choice(examples.preferences).astype(np.float32) * inputs.offered)
        log_probabilities, values = self.policy(inputs)
        policy_loss = -(preferences * log_probabilities).sum(1).mean()
        value_loss = (values - self.policy.tensor(examples.values)).square().mean()
        self.optimizer.descend(policy_loss + self.config.value_weight * value_loss, learning_rate)
        return torch.stack([entropy(log_probabilities.detach()), value_loss.detach()])

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        """Learn from as many examples as a rollout of PPO has steps. See `Learner.update`."""
        config, steps, losses = self.config, 0, []
        self.policy.network.train()
        while steps < config.games * config.rollout:
            examples = next(self._batches)
            inputs = self._inputs(examples)
            losses.append(self._learn_minibatch(inputs, examples, config.learning_rate * remaining))
            steps += len(examples.states)
        self.end_update(inputs)
        return steps, dict(zip(("entropy", "value_loss"), torch.stack(losses).mean(0).tolist(), strict=True))
