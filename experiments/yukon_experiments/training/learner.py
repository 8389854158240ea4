"""The base class of PPO and imitation: a policy, its optimizer and a random generator."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import YukonError
from yukon_experiments.training.config import TrainConfig
from yukon_experiments.training.games import make_games
from yukon_experiments.training.optimizer import Optimizer
from yukon_experiments.training.policy import Inputs, Policy

_TRIAL_GAMES = 3


@contextmanager
def torch_threads(config: TrainConfig) -> Iterator[None]:
    """Limit torch to half of the run's threads. Its idle threads spin, and would slow down the games."""
    usual = torch.get_num_threads()
    torch.set_num_threads(max(1, config.threads // 2))
    try:
        yield
    finally:
        torch.set_num_threads(usual)


class Learner(ABC):
    """A learning algorithm. The training loop around it handles the clock, the log, evaluations and checkpoints.

    Args:
        config: The run's settings.
        starts: How often the run was started before. Each resume gets other random numbers.

    Raises:
        YukonError: If the network cannot be made, or cannot be trained.
    """

    env: YukonVectorEnv | None = None  # the training games, if the algorithm plays any

    def __init__(self, config: TrainConfig, starts: int) -> None:
        self.config, self.rng = config, np.random.default_rng([config.seed, starts])
        torch.manual_seed(int(self.rng.integers(2**63)))
        self.policy = Policy(config)
        self._try_network()
        self.optimizer = Optimizer(self.policy.network, config.optimizer)

    def _try_network(self) -> None:
        """Call the network once, so that a mistake in it is reported before the run's folder is made."""
        games = make_games(self.config, _TRIAL_GAMES, training=False)
        log_probabilities, values = self.policy(self.policy.inputs(*games.reset(seed=0)))
        if not log_probabilities.requires_grad:
            raise YukonError(f"the scores of {self.config.policy} do not depend on any trainable parameter")
        if log_probabilities.isnan().any() or not values.isfinite().all():
            raise YukonError(f"{self.config.policy} returns NaN before any training")

    @abstractmethod
    def update(self, remaining: float) -> tuple[int, dict[str, float]]:
        """Run one round of learning.

        Args:
            remaining: The share of the run that is still to come, from 1 down to 0. It scales the learning rate.

        Returns:
            The number of steps learned from, and figures for the log.

        Raises:
            FloatingPointError: If the network no longer returns finite numbers.
        """

    @torch.no_grad()
    def end_update(self, inputs: Inputs) -> None:
        """Return the network to evaluation mode, and raise `FloatingPointError` if it has diverged.

        Finite weights can still overflow, so the outputs for `inputs` are checked too.
        """
        network = self.policy.network.eval()
        if not all(tensor.isfinite().all() for tensor in (*self.policy(inputs), *network.parameters())):
            raise FloatingPointError
