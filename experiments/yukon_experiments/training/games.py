"""The environments that a run trains and is evaluated on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yukon_env import MAX_STEPS, YukonError
from yukon_env.arrays import Array
from yukon_env.core.reach import mark_dead_ends
from yukon_env.envs.vector import YukonVectorEnv
from yukon_experiments.training.config import TrainConfig

# Training's shuffles come from seeds below 2**128, so it never sees these.
EVALUATION_SEED, TEST_SEED = 2**128, 2**129
_EVALUATION_WIDTH = 100  # games at once. It decides which shuffles they are
_SETTINGS = ("observation", "actions", "reward", "foundation_return", "mask_repeats", "threads")
# Quiet moves. A game that wanders for longer is nearly always lost, and would take most of the time.
_PATIENCE, _EVALUATION_PATIENCE = 24, 60


class _EndsEarly(YukonVectorEnv):
    """Ends games that have nothing more to teach.

    With `dead_ends`, a lost game ends on the move that lost it, so that move gets the blame. This looks at the
    face-down cards, but only to cut short a game whose result is settled. Like a critic that sees them, it shapes the
    gradient and never reaches the policy's input. With `patience`, a game is lost after so many quiet moves in a row.
    """

    observes_endings = False

    def __init__(self, games: int, dead_ends: bool, patience: int | None, **options: Any) -> None:
        super().__init__(games, **options)
        self._dead_ends, self._patience = dead_ends, patience
        self._bad, self._quiet = np.zeros((2, games), np.int64)

    def end_early(self, terminated: Array) -> None:
        if self._dead_ends:
            mark_dead_ends(self.positions, terminated)
        if self._patience:
            self._quiet = (self._quiet + 1) * (self.positions["bad"] == self._bad)
            terminated |= self._quiet >= self._patience
            self._bad = self.positions["bad"] * ~terminated


def shuffles_seed(config: TrainConfig, starts: int) -> int:
    """`starts` counts the earlier starts of the run: each resume gets new shuffles."""
    return config.seed << 64 | starts << 32


def make_games(
    config: TrainConfig, games: int, training: bool, environment: dict[str, Any] | None = None
) -> YukonVectorEnv:
    """The games of training, with the further options of `environment`, or else those of evaluation."""
    options: Any = {name: getattr(config, name) for name in (*_SETTINGS, *["face_down"] * training)}
    if clash := options.keys() & (environment or {}):
        raise YukonError(f"{min(clash)} is a setting of the run: give it to TrainConfig, not in environment")
    if fixed := {"num_envs", "autoreset_mode", "copy"} & set(environment or ()):
        raise YukonError(f"{min(fixed)} is not for environment: the trainer sets it")
    options |= {"max_episode_steps": MAX_STEPS, "autoreset_mode": "same-step", "auto_finish": True, "copy": False}
    if not training:
        return _EndsEarly(games, True, _EVALUATION_PATIENCE, **options)
    options |= environment or {}
    patience = _PATIENCE if options["auto_finish"] else None  # the last moves home are quiet
    env = _EndsEarly(games, config.end_dead_ends, patience, **options)
    env.guesses = config.guesses
    return env


def count_wins(best_actions: Callable[[Any, dict[str, Any]], Array], config: TrainConfig, games: int, seed: int) -> int:
    """On a fixed set of shuffles. Each place in the batch has a quota, so short games count no more."""
    width = min(games, _EVALUATION_WIDTH)
    env, quota, wins = make_games(config, width, training=False), (games + np.arange(width)) // width, 0
    observations, info = env.reset(seed=seed)
    while (quota > 0).any():
        actions = best_actions(observations, info)
        observations, _, terminated, truncated, info = env.step(actions)
        if "final_info" in info:
            wins += int((info["final_info"]["is_success"] & (quota > 0)).sum())
            quota -= terminated | truncated
    return wins
