"""Supervised learning from a recording: the teacher's preferences for the policy, its chances for the critic."""

from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from yukon_env.arrays import Array
from yukon_env.observations.registry import encode
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.dataset import example_batches, offered
from yukon_experiments.training.learner import Learner
from yukon_experiments.training.policy import Inputs, entropy


class Imitation(Learner):
    """`recording` is a folder of `yukon record`."""

    def __init__(self, config: TrainConfig, starts: int, recording: Path) -> None:
        super().__init__(config, starts)
        batches = example_batches(recording, config.actions, config.batch_size, self.rng)
        self._batches = chain([next(batches)], batches)  # a wrong folder is named before the run's own is made

    def _inputs(self, examples: Array) -> Inputs:
        config, positions = self.config, np.ascontiguousarray(examples["position"])
        plans, info = offered(positions, config.actions)
        return self.policy.inputs(encode(config.observation, positions, None, plans, config.guesses), info)

    def _learn_minibatch(self, inputs: Inputs, examples: Array, learning_rate: float) -> Tensor:
        """Gives the policy's entropy, and the critic's loss."""
        # What the teacher liked among choices that the student lacks teaches it nothing.
        preferences = self.policy.tensor(inputs.by_choice(examples["preferences"]).astype(np.float32) * inputs.offered)
        log_probabilities, values = self.policy(inputs)
        policy_loss = -(preferences * log_probabilities).sum(1).mean()
        value_loss = (values - self.policy.tensor(examples["value"].copy())).square().mean()
        self.optimizer.descend(policy_loss + self.config.value_weight * value_loss, learning_rate)
        return torch.stack([entropy(log_probabilities.detach()), value_loss.detach()])

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        config, steps, losses = self.config, 0, []
        self.policy.network.train()
        while steps < config.games * config.rollout:
            inputs = self._inputs(examples := next(self._batches))
            losses.append(self._learn_minibatch(inputs, examples, config.learning_rate * remaining))
            steps += len(examples)
        self.end_update(inputs)
        return steps, dict(zip(("entropy", "value_loss"), torch.stack(losses).mean(0).tolist(), strict=True))
