"""The environments that a run trains on and is evaluated on."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from yukon_env import MAX_STEPS, YukonError
from yukon_env.arrays import BoolArray, IntArray
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.observations.registry import Observations
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.training.config import TrainConfig

EnvironmentOptions = dict[str, Any]  # keyword arguments of the vector environment
Info = dict[str, Any]  # as the vector environment returns it

# The seeds of training games are below 2**128, so training never sees the shuffles of these.
EVALUATION_SEED, TEST_SEED = 2**128, 2**129
_EVALUATION_WIDTH = 100  # games at once; changing it would change the evaluation's shuffles
_SETTINGS = ("observation", "actions", "reward", "mask_repeats", "threads")
# A game with more quiet moves in a row is nearly always lost, and such games would take up most of the time.
_MAX_QUIET_MOVES, _MAX_QUIET_MOVES_IN_EVALUATION = 24, 60


class _EndsEarly(YukonVectorEnv):
    """A vector environment that ends games which have nothing more to teach.

    Args:
        games: The number of games.
        ends_dead_ends: Whether a lost game ends on the move that lost it, so that this move gets the blame. The test
            looks at the face-down cards, but only to cut short a game whose result is certain. Like a critic that sees
            them, it affects the gradient and never reaches the policy's input.
        max_quiet_moves: The number of moves in a row without progress after which a game counts as lost, or None.
        **options: The environment's options.
    """

    observes_endings = False

    def __init__(self, games: int, ends_dead_ends: bool, max_quiet_moves: int | None, **options: Any) -> None:
        super().__init__(games, **options)
        self._ends_dead_ends, self._max_quiet_moves = ends_dead_ends, max_quiet_moves
        self._bad_links, self._quiet_moves = np.zeros((2, games), np.int64)

    def end_early(self, terminated: BoolArray) -> None:
        if self._ends_dead_ends:
            terminated |= self.dead_ends()
        if self._max_quiet_moves:
            bad_links = self.positions["bad"]
            self._quiet_moves = np.where(bad_links == self._bad_links, self._quiet_moves + 1, 0)
            terminated |= self._quiet_moves >= self._max_quiet_moves
            self._bad_links = np.where(terminated, 0, bad_links)


def shuffles_seed(config: TrainConfig, starts: int) -> int:
    """Return the seed of the training games. It differs with `starts`, the number of times the run was started."""
    return config.seed << 64 | starts << 32


def make_games(
    config: TrainConfig, games: int, training: bool, environment: EnvironmentOptions | None = None
) -> YukonVectorEnv:
    """Make a vector environment for a run.

    Args:
        config: The run's settings.
        games: The number of games that are played at once.
        training: Whether it is for training. Evaluation games have all their face-down cards, whatever `face_down` is.
        environment: Further options for training games.

    Raises:
        YukonError: If `environment` has an option that the settings or the trainer decide.
    """
    rules = config.rules if training else replace(config.rules, face_down=DEALT_FACE_DOWN)
    options = {name: getattr(config, name) for name in _SETTINGS} | asdict(rules)
    environment = environment or {}
    if settings := {*options, "rules"} & environment.keys():
        raise YukonError(f"{min(settings)} is a setting of the run: pass it to TrainConfig, not in environment")
    if fixed := {"num_envs", "autoreset_mode", "copy"} & environment.keys():
        raise YukonError(f"{min(fixed)} cannot be given in environment, because the trainer sets it")
    options |= {"max_episode_steps": MAX_STEPS, "autoreset_mode": "same-step", "auto_finish": True, "copy": False}
    if not training:
        return _EndsEarly(games, True, _MAX_QUIET_MOVES_IN_EVALUATION, **options)
    options |= environment
    max_quiet_moves = _MAX_QUIET_MOVES if options["auto_finish"] else None  # the last moves of a won game are quiet
    env = _EndsEarly(games, config.end_dead_ends, max_quiet_moves, **options)
    env.guesses = config.guesses
    return env


def count_wins(
    best_actions: Callable[[Observations, Info], IntArray], config: TrainConfig, games: int, seed: int
) -> int:
    """Play a fixed set of shuffles, and return the number of wins.

    Each place in the batch plays a fixed quota of games. Taking the first games to end would favour short ones.

    Args:
        best_actions: The policy, which returns one action for each game of a batch.
        config: The run's settings.
        games: The number of games.
        seed: The seed of the shuffles.
    """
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
