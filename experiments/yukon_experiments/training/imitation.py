"""Supervised learning from a recording: the teacher's preferences for the policy, its chances for the critic."""

from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from yukon_env.core.rules import Array
from yukon_env.observations.registry import encode
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.learner import sitting_seed
from yukon_experiments.training.lessons import lesson_batches, offered
from yukon_experiments.training.policies import Inputs, Policy, entropy


class Imitation(Policy):
    env = None

    def __init__(self, config: TrainConfig, sitting: int, recording: Path) -> None:
        rng = np.random.default_rng(sitting_seed(config, sitting))
        batches = lesson_batches(recording, config.actions, config.batch_size, rng)
        self._batches = chain([next(batches)], batches)  # a wrong folder is named before the run's own is made
        super().__init__(config, sitting)

    def _shown(self, lessons: Array) -> Inputs:
        config, positions = self._config, np.ascontiguousarray(lessons["position"])
        plans, info = offered(positions, config.actions)
        return self.inputs(encode(config.observation, positions, None, plans), info)

    def _learn(self, inputs: Inputs, lessons: Array, learning_rate: float) -> Tensor:
        """One minibatch. Gives its entropy, and the critic's loss."""
        liked, worth = (
            torch.tensor(lessons[n].astype(np.float32), device=self.device) for n in ("preferences", "value")
        )
        log_chances, values = self.judge(inputs)
        # What the teacher liked among choices that the pupil lacks teaches it nothing.
        policy_loss, value_loss = -(liked * inputs.masks * log_chances).sum(1).mean(), (values - worth).square().mean()
        self.descend(policy_loss + self._config.value_weight * value_loss, learning_rate)
        return torch.stack([entropy(log_chances.detach()), value_loss.detach()])

    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        config, steps, losses = self._config, 0, []
        self.network.train()
        while steps < config.games * config.rollout:
            inputs = self._shown(lessons := next(self._batches))
            losses.append(self._learn(inputs, lessons, config.learning_rate * remaining))
            steps += len(lessons)
        self.check_finite(inputs)
        figures = dict(zip(("entropy", "value_loss"), torch.stack(losses).mean(0).tolist(), strict=True))
        return steps, figures | {"learning_rate": config.learning_rate * remaining}
