"""The environments that a run trains and is evaluated on."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper

from yukon_env import MAX_STEPS
from yukon_env.core.cards import MOST_MOVES
from yukon_env.core.reach import mark_dead_ends
from yukon_env.core.rules import Array
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.observations.registry import usual_actions
from yukon_experiments.training.config import TrainConfig

# Training's shuffles come from seeds below 2**128, so it never sees these.
EVALUATION_SEED, TEST_SEED = 2**128, 2**129
_EVALUATION_WIDTH = 100


class _EndsAtDeadEnds(YukonVectorEnv):
    """A lost game ends on the move that lost it, so that move gets the blame.

    This looks at the face-down cards, but only to cut short a game whose result is settled. Like a critic that sees
    them, it shapes the gradient and never reaches the policy's input.
    """

    def end_early(self, terminated: Array) -> None:
        mark_dead_ends(self.positions, terminated)


class _ByRow(VectorWrapper):
    """Actions and masks name rows of the observation, so a network need not know what move a row is."""

    single_action_space = gym.spaces.Discrete(MOST_MOVES)

    def _by_row(self, *results: Any) -> Any:
        self._actions, masks = results[-1]["row_actions"], results[-1]["action_mask"]
        return *results[:-1], results[-1] | {
            "action_mask": np.take_along_axis(masks, self._actions, 1) * (self._actions >= 0)
        }

    def reset(self, **arguments: Any) -> Any:
        return self._by_row(*self.env.reset(**arguments))

    def step(self, rows: Any) -> Any:
        return self._by_row(*self.env.step(self._actions[np.arange(len(rows)), rows].clip(0)))


def make_games(config: TrainConfig, games: int, training: bool) -> VectorEnv[Any, Any, Any]:
    names = "observation", "reward", "foundation_return", "mask_repeats", "threads", *["face_down"] * training
    options: Any = {name: getattr(config, name) for name in names} | {"actions": usual_actions(config.observation)}
    kind = _EndsAtDeadEnds if training and config.end_dead_ends else YukonVectorEnv
    env = kind(games, MAX_STEPS, "same-step", auto_finish=True, **options)
    return _ByRow(env) if config.policy == "scorer" else env


def count_wins(best_actions: Callable[[Any, Array], Array], config: TrainConfig, games: int, seed: int) -> int:
    """On a fixed set of shuffles. Each place in the batch has a quota, so short games count no more."""
    width = min(games, _EVALUATION_WIDTH)
    env, quota, wins = make_games(config, width, training=False), (games + np.arange(width)) // width, 0
    observations, info = env.reset(seed=seed)
    while (quota > 0).any():
        actions = best_actions(observations, info["action_mask"].astype(bool))
        observations, _, terminated, truncated, info = env.step(actions)
        if "final_info" in info:
            wins += int((info["final_info"]["is_success"] & (quota > 0)).sum())
            quota -= terminated | truncated
    return wins
