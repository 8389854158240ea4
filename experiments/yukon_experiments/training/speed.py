"""Measuring the speed of training, for `yukon speed`."""

import time

from yukon_experiments.training.learner import torch_threads
from yukon_experiments.training.ppo import PPO
from yukon_experiments.training.settling import settle


def steps_per_second(policy: str = "scorer", threads: int = 1, seconds: float = 3.0) -> float:
    """Return how many steps PPO trains in a second of wall-clock time. It writes no file.

    Args:
        policy: The network, which is trained with its default settings.
        threads: The number of threads.
        seconds: About how long to measure.
    """
    config = settle({"out": "unused", "policy": policy, "threads": threads})
    with torch_threads(config):
        learner = PPO(config, 0, {})
        learner.update(1)  # not timed, because it may compile kernels
        started, steps = time.perf_counter(), 0
        while not steps or time.perf_counter() - started < seconds:
            steps += learner.update(1)[0]
        return steps / (time.perf_counter() - started)
