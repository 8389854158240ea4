"""Steps a second, for Yukon-v0 and CartPole-v1 by the same method."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from yukon_env.observations import registry

OBSERVATIONS = tuple(name.removesuffix("-v1") for name in registry.OBSERVATIONS)
_REPEATS, _FEWEST_STEPS = 3, 2


class Speed(NamedTuple):
    games: int | None  # None for the single environment
    threads: int
    cartpole: float
    yukon: dict[str, float]  # by observation


def _take(env: Any, action: Any, single: bool) -> dict[str, Any]:
    _, _, terminated, truncated, info = env.step(action)
    return env.reset()[1] if single and (terminated or truncated) else info


def steps_a_second(name: str, games: int | None, seconds: float, **options: Any) -> float:
    """Random legal play is recorded for `seconds`, and then replayed and timed: the best of three, resets included."""
    env: Any = gym.make(name, **options) if games is None else gym.make_vec(name, games, **options)
    rng, single, actions = np.random.default_rng(0), games is None, list[Any]()
    env.reset(seed=0)
    env.step(env.action_space.sample())  # compiles
    info, deadline = env.reset(seed=0)[1], time.perf_counter() + seconds
    while len(actions) < _FEWEST_STEPS or time.perf_counter() < deadline:
        mask = info.get("action_mask", np.ones(2 if games is None else (games, 2)))
        choice = (rng.random(mask.shape, np.float32) * mask + mask).argmax(-1)
        actions.append(int(choice) if single else choice)
        info = _take(env, actions[-1], single)
    times = []
    for _ in range(_REPEATS):
        env.reset(seed=0)
        started = time.perf_counter()
        for action in actions:
            _take(env, action, single)
        times.append(time.perf_counter() - started)
    env.close()
    return len(actions) * (games or 1) / min(times)


def measure(sizes: list[int], threads: int, seconds: float) -> Iterator[Speed]:
    """The single environment, then each size with one thread and with all. CartPole has only the one."""
    for games in (None, *sizes):
        cartpole = steps_a_second("CartPole-v1", games, seconds)
        for used in sorted({1, min(threads, games or 1)}):
            rates = {}
            for observation in OBSERVATIONS:
                options = {"observation": observation, "actions": registry.usual_actions(observation)}
                rates[observation] = steps_a_second(
                    "Yukon-v0", games, seconds, **options, **({"threads": used} if games else {})
                )
            yield Speed(games, used, cartpole, rates)
