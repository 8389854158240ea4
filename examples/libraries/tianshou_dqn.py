"""Masked double DQN with Tianshou, on the "plans-v2" observation. The trained agent then plays in a benchmark."""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory, LRSchedulerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.utils.torch_utils import policy_within_training_step
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR

from yukon_agents import PolicyAgent
from yukon_env import PLANS_V2_FEATURES, MaskInObservation, row_actions
from yukon_experiments import bench

GAMES, BUFFER, BATCH = 64, 40_000, 128
LEARNING_RATE, EXPLORATION = 2e-3, 0.1


class RowValues(nn.Module):
    """Computes the Q-value of each plan from its row of features, with one small network for all rows."""

    def __init__(self) -> None:
        super().__init__()
        width = len(PLANS_V2_FEATURES)
        self.layers = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, rows: np.ndarray, state: None = None, info: object = None) -> tuple[Tensor, None]:
        """Turn `(games, 20, features)` rows into `(games, 152)` Q-values. Tianshou also expects a recurrent state."""
        actions = row_actions(rows)
        game, row = np.nonzero(actions >= 0)
        values = torch.zeros(len(rows), 152)
        values[game, actions[game, row]] = self.layers(torch.as_tensor(rows[game, row])).squeeze(1)
        return values, None


class Countdown(LRSchedulerFactory):
    """Lets the learning rate fall to zero as the CPU time runs out."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.restart()

    def restart(self) -> None:
        """Start counting the time from now."""
        self.end = time.process_time() + self.seconds

    def share_left(self) -> float:
        """Return the share of the time that is left, from 1 down to 0."""
        return max(self.end - time.process_time(), 0) / self.seconds

    def create_scheduler(self, optim: torch.optim.Optimizer) -> LambdaLR:
        """Return the scheduler that Tianshou steps after each update."""
        return LambdaLR(optim, lambda _: self.share_left())


def make_env() -> gym.Env:
    """Return one game, with the mask in its observation."""
    env = gym.make("Yukon-v1", observation="plans-v2", actions="plans-v2", auto_finish=True, strict=True)
    return MaskInObservation(env, observation_key="obs", mask_key="mask")  # the names that Tianshou looks for


def train(seconds: float, seed: int) -> RowValues:
    """Train for this much CPU time, and return the Q-network."""
    torch.manual_seed(seed)
    np.random.seed(seed)
    envs, network = DummyVectorEnv([make_env] * GAMES), RowValues()
    envs.seed(seed * GAMES)
    policy = DiscreteQLearningPolicy(model=network, action_space=envs.action_space[0])
    countdown = Countdown(seconds)
    optimizer = AdamOptimizerFactory(lr=LEARNING_RATE).with_lr_scheduler_factory(countdown)
    dqn = DQN(policy=policy, optim=optimizer, gamma=1.0, n_step_return_horizon=4, target_update_freq=20)
    buffer = VectorReplayBuffer(BUFFER, GAMES, ignore_obs_next=True)
    collector = Collector(dqn, envs, buffer, exploration_noise=True)
    collector.collect(n_step=4 * GAMES, reset_before_collect=True)  # also compiles, and allocates the buffer

    countdown.restart()
    with policy_within_training_step(policy):
        while share_left := countdown.share_left():
            policy.set_eps_training(EXPLORATION * share_left)
            collector.collect(n_step=GAMES)
            dqn.update(buffer, BATCH)
    print(f"Trained for {collector.collect_step:,} steps.")
    return network


def main(words: list[str] | None = None) -> object:
    """Run the command line, and return the benchmark's summary."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="CPU time to train for")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--deals", default="1-500")
    arguments = parser.parse_args(words)
    torch.set_num_threads(1)
    network = train(arguments.seconds, arguments.seed).requires_grad_(False)
    agent = PolicyAgent(lambda rows, _mask: network(rows[None])[0][0], observation="plans-v2")
    summary = bench({"tianshou-dqn": agent, "greedy": "greedy"}, arguments.deals, luck="quick")
    print(summary)
    return summary


if __name__ == "__main__":
    main()
