"""What PPO and imitation share: a policy, its optimiser and the random numbers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from yukon_env.errors import YukonError
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import make_games
from yukon_experiments.training.optimizer import Optimizer
from yukon_experiments.training.policy import Inputs, Policy

_TRIAL_GAMES = 3


@contextmanager
def torch_threads(config: TrainConfig) -> Iterator[None]:
    """Torch gets half of the run's threads, as the games are played at the same time."""
    usual = torch.get_num_threads()
    torch.set_num_threads(max(1, config.threads // 2))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


class Learner(ABC):
    """The training loop around it keeps the clock, the log, the evaluations and the checkpoints.

    `starts` counts the earlier starts of this run: each resume gets other random numbers.
    """

    env: Any = None  # the vector environment that it plays, if it plays

    def __init__(self, config: TrainConfig, starts: int) -> None:
        self.config, self.rng = config, np.random.default_rng([config.seed, starts])
        torch.manual_seed(int(self.rng.integers(2**63)))
        self.policy = Policy(config)
        self._try_out()
        self.optimizer = Optimizer(self.policy.network, config.optimizer)

    def _try_out(self) -> None:
        """A user's mistake is named before the run's folder is made."""
        games = make_games(self.config, _TRIAL_GAMES, training=False)
        log_probabilities, values = self.policy(self.policy.inputs(*games.reset(seed=0)))
        if not log_probabilities.requires_grad:
            raise YukonError(f"the scores of {self.config.policy} depend on no weight that can be trained")
        if log_probabilities.isnan().any() or not values.isfinite().all():
            raise YukonError(f"{self.config.policy} gives NaN before any training")

    @abstractmethod
    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        """Learn a little, with this share of the run to come. Gives the steps taken, and figures for the log.

        Raises FloatingPointError if the network no longer gives finite numbers.
        """

    @torch.no_grad()
    def end_update(self, inputs: Inputs) -> None:
        """Weights that are finite may still overflow on some inputs, and must not be stored."""
        network = self.policy.network.eval()
        if not all(tensor.isfinite().all() for tensor in (*self.policy(inputs), *network.parameters())):
            raise FloatingPointError
