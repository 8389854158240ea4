"""How fast training runs, for `yukon speed`."""

import time

from yukon_experiments.training.learner import torch_threads
from yukon_experiments.training.ppo import PPO
from yukon_experiments.training.settling import settle


def steps_per_second(policy: str = "scorer", threads: int = 1, seconds: float = 3.0) -> float:
    """Of PPO with this policy's defaults, by the clock, over about so many seconds. Nothing is written."""
    config = settle({"out": "unused", "policy": policy, "threads": threads})
    with torch_threads(config):
        learner = PPO(config, 0, {})
        learner.update(1)  # it plays two rollouts, and may compile
        started, steps = time.perf_counter(), 0
        while not steps or time.perf_counter() - started < seconds:
            steps += learner.update(1)[0]
        return steps / (time.perf_counter() - started)
