"""Measuring steps per second for Yukon-v1 and CartPole-v1 by the same method, and the speed of `Game` and of agents."""

import itertools
import time
import timeit
from collections.abc import Iterator
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from yukon_agents import load
from yukon_env import Game
from yukon_env.observations import registry
from yukon_experiments.games.playing import play_game

OBSERVATIONS = tuple(name.removesuffix("-v1") for name in registry.OBSERVATIONS)
_REPEATS, _MIN_STEPS = 3, 2
DEPTH = 60  # moves played before `undo` is timed


class Speed(NamedTuple):
    """The steps per second for one number of games and threads."""

    games: int | None  # None for the single environment
    threads: int
    cartpole: float
    yukon: dict[str, float]  # by observation
    no_copy: float | None = None  # of "board" with `copy=False`


def _take(env: Any, action: Any, single: bool) -> dict[str, Any]:
    _, _, terminated, truncated, info = env.step(action)
    return env.reset()[1] if single and (terminated or truncated) else info


def steps_a_second(name: str, games: int | None, seconds: float, **options: Any) -> float:
    """Record random legal play for `seconds`, and return the best rate of three replays, resets included."""
    env: Any = gym.make(name, **options) if games is None else gym.make_vec(name, games, **options)
    rng, single, actions = np.random.default_rng(0), games is None, list[Any]()
    mask = env.reset(seed=0)[1].get("action_mask")
    env.step(env.action_space.sample() if mask is None else mask.argmax(-1))  # compiles
    info, deadline = env.reset(seed=0)[1], time.perf_counter() + seconds
    while len(actions) < _MIN_STEPS or time.perf_counter() < deadline:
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
    """Yield the single environment's speed, and then each size's with one thread and with all."""
    for games in (None, *sizes):
        cartpole = steps_a_second("CartPole-v1", games, seconds)
        for used in sorted({1, min(threads, games or 1)}):
            rates = {}
            for observation in OBSERVATIONS:
                options = {"observation": observation, "actions": registry.usual_actions(observation)}
                rates[observation] = steps_a_second(
                    "Yukon-v1", games, seconds, **options, **({"threads": used} if games else {})
                )
            no_copy = steps_a_second("Yukon-v1", games, seconds, threads=used, copy=False) if games else None
            yield Speed(games, used, cartpole, rates, no_copy)


def undos_a_second(seconds: float) -> float:
    """Return the best of three rates of `play`, `legal_actions` and `undo`, as a search would call them."""
    game = Game(3)
    for move in play_game(load("greedy"), game).moves[:DEPTH]:
        game.play(move)
    action = game.legal_actions()[0]

    def look_ahead() -> None:
        game.play(action)
        game.legal_actions()
        game.undo()

    rounds = 1 + int(seconds / min(timeit.repeat(look_ahead, number=1, repeat=100)))
    return rounds / min(timeit.repeat(look_ahead, number=rounds, repeat=_REPEATS))


def moves_a_second(name: str, seconds: float) -> float:
    """Return an agent's moves per second of the time that a benchmark would charge to it."""
    agent, moves, spent, deals = load(name), 0, 0.0, itertools.count(1)
    while spent < seconds:
        played = play_game(agent, Game(next(deals)))
        moves, spent = moves + len(played.moves), spent + played.seconds
    return moves / spent
