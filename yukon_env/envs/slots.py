"""`YukonPlans-v0`: Yukon for algorithms that cannot use an action mask.

Both forms are the ordinary environment with `actions="plans-v2"`. They translate a slot into its plan's action on the
way in, and summarise the "plans-v2" observation on the way out.
"""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from yukon_env.arrays import BoolArray, FloatArray, IntArray
from yukon_env.envs.single import YukonEnv
from yukon_env.envs.vector import YukonVectorEnv
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.moves import row_actions
from yukon_env.observations.slots import SLOT_BOUND, SLOT_FEATURES, SLOTS, fill_slots

Info = dict[str, Any]
_FIXED_OPTIONS = {"observation": "plans-v2", "actions": "plans-v2"}


def slot_spaces() -> tuple[gym.spaces.Box, gym.spaces.Discrete]:
    """Return the observation space and the action space of one game of `YukonPlans-v0`."""
    return gym.spaces.Box(-SLOT_BOUND, SLOT_BOUND, (len(SLOT_FEATURES),), np.float32), gym.spaces.Discrete(SLOTS)


def _underlying_options(options: dict[str, Any]) -> dict[str, Any]:
    if fixed := sorted(_FIXED_OPTIONS.keys() & options.keys()):
        raise YukonError(f"YukonPlans-v0 has no option {fixed[0]!r}; use Yukon-v1 to choose observations and actions")
    return {"auto_finish": True, "numeric_info": True} | options | _FIXED_OPTIONS


def _checked_slots(slots: ArrayLike, shape: tuple[int, ...]) -> IntArray:
    numbers = np.asarray(slots)
    if numbers.shape != shape or numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= SLOTS:
        expected = f"{shape[0]} whole numbers" if shape else "a whole number"
        raise YukonError(f"YukonPlans-v0 takes {expected} from 0 to {SLOTS - 1}, got {excerpt(slots)}")
    return numbers


def _summarise(rows: FloatArray) -> tuple[FloatArray, IntArray]:
    """Return the observations of a batch of rows, and the action in each slot, which is -1 if there is no plan."""
    observations, chosen = fill_slots(rows)
    return observations, row_actions(rows)[np.arange(len(rows))[:, None], chosen]


def _describe_slots(info: Info, actions: IntArray) -> None:
    """Replace the entries of `info` that are about all 152 actions with entries about the slots."""
    del info["row_actions"]
    info["slot_actions"], info["action_mask"] = actions.copy(), (actions >= 0).astype(np.int8)
    if "_row_actions" in info:  # the vector form marks the games that an entry is about, and has zeros for the others
        about = info["_slot_actions"] = info.pop("_row_actions")
        info["slot_actions"][~about] = info["action_mask"][~about] = 0


class YukonPlansEnv(YukonEnv):
    """One game in which an action is one of four slots, each of which holds a plan. Every action is legal.

    Args:
        **options: The options of `Yukon-v1`, except `observation` and `actions`. `auto_finish` is on by default.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**_underlying_options(options))
        self.observation_space, self.action_space = slot_spaces()
        self._slot_actions: IntArray = np.full(SLOTS, -1)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[FloatArray, Info]:
        """Deal a fresh shuffle, or `options={"deal": n}` or `{"board": text}`, and return the observation and info."""
        rows, info = super().reset(seed=seed, options=options)
        return self._show(rows, info), info

    def step(self, action: ArrayLike) -> tuple[FloatArray, float, bool, bool, Info]:
        """Play the plan in one slot, from 0 to 3."""
        slot = _checked_slots(action, ())
        rows, reward, terminated, truncated, info = super().step(max(int(self._current_actions()[slot]), 0))
        return self._show(rows, info), reward, terminated, truncated, info

    def action_masks(self) -> BoolArray:
        """Return `(4,)` booleans for sb3-contrib. All are true while there is a plan."""
        return self._current_actions() >= 0

    def _current_actions(self) -> IntArray:
        if self.game.state.touched:  # moves were played or undone on `game` itself
            self._slot_actions = _summarise(self.game.observe("plans-v2")[None])[1][0]
        return self._slot_actions

    def _show(self, rows: FloatArray, info: Info) -> FloatArray:
        [observation], [self._slot_actions] = _summarise(rows[None])
        _describe_slots(info, self._slot_actions)
        return observation


class YukonPlansVectorEnv(YukonVectorEnv):
    """Many games of `YukonPlansEnv`, stepped in one compiled call.

    Args:
        num_envs: The number of games.
        **options: The options of the vector form of `Yukon-v1`, except `observation` and `actions`.
    """

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__(num_envs, **_underlying_options(options))
        self.single_observation_space, self.single_action_space = slot_spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._slot_actions: IntArray = np.full((self.num_envs, SLOTS), -1)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[FloatArray, Info]:
        """Deal new games as the vector form of `Yukon-v1` does, and return the observations and info."""
        rows, info = super().reset(seed=seed, options=options)
        return self._show(rows, info), info

    def step(self, actions: ArrayLike) -> tuple[FloatArray, FloatArray, BoolArray, BoolArray, Info]:
        """Play the plans in `(num_envs,)` slots, each from 0 to 3."""
        plans = self._slot_actions[np.arange(self.num_envs), _checked_slots(actions, (self.num_envs,))]
        rows, rewards, terminated, truncated, info = super().step(np.maximum(plans, 0))
        observations = self._show(rows, info)
        if "final_obs" in info:
            ended, final_rows = info["_final_obs"], info["final_obs"]
            info["final_obs"], final_actions = np.zeros_like(observations), np.zeros_like(self._slot_actions)
            info["final_obs"][ended], final_actions[ended] = _summarise(np.stack(final_rows[ended]))
            _describe_slots(info["final_info"], final_actions)
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> BoolArray:
        """Return `(num_envs, 4)` booleans. A game's are all true while it has a plan."""
        self._require_games()
        return self._slot_actions >= 0

    def _show(self, rows: FloatArray, info: Info) -> FloatArray:
        observations, self._slot_actions = _summarise(rows)
        _describe_slots(info, self._slot_actions)
        return observations
