"""An adapter that lets Stable-Baselines3 train on our fast vector environments."""

import copy
import time
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

from yukon_env import YukonError
from yukon_env.arrays import BoolArray, IntArray
from yukon_env.observations.registry import part


def _by_game(info: dict[str, Any], games: IntArray) -> list[dict[str, Any]]:
    """Split a vector environment's info into a dict for each of these games. Indexing by an array copies the data."""
    columns = {key: column[games] for key, column in info.items() if not key.startswith(("_", "final_"))}
    values = (column.tolist() if column.ndim == 1 else column for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


class SB3VecEnv(VecEnv):
    """A Gymnasium vector environment of ours as a Stable-Baselines3 `VecEnv`.

    It records episodes as `Monitor` does, and provides the action masks that `MaskablePPO` asks for. It returns copies
    of the environment's arrays, because Stable-Baselines3 keeps them across steps.

    Args:
        env: An environment such as `gym.make_vec("Yukon-v1", 64, autoreset_mode="same-step")`.

    Raises:
        YukonError: If the environment has another autoreset mode.
    """

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if env.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise YukonError('Stable-Baselines3 needs an environment made with autoreset_mode="same-step"')
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self._returns, self._lengths = np.zeros(env.num_envs), np.zeros(env.num_envs, np.int64)
        self._games, self._started = np.arange(env.num_envs), time.monotonic()
        self.metadata = dict(env.metadata)

    def reset(self) -> VecEnvObs:
        """Deal new games, with any seeds and options that were set, and return their observations."""
        if any(options != self._options[0] for options in self._options):
            raise YukonError("all games must have the same reset options; use `starts` for a mix of deals")
        observations, info = self.env.reset(seed=self._seeds, options=self._options[0] or None)  # type: ignore[arg-type]
        self._reset_seeds()
        self._reset_options()
        self._masks = info["action_mask"].astype(bool)
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = _by_game(info, self._games)
        return copy.deepcopy(observations)

    def step_async(self, actions: IntArray) -> None:
        """Store the actions for the next `step_wait`.

        Args:
            actions: One action for each game.
        """
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Take the stored actions, and return the observations, rewards, done flags and infos."""
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        self._masks = info["action_mask"].astype(bool)
        self._returns += rewards
        self._lengths += 1
        done = terminated | truncated
        infos = _by_game(info | {"TimeLimit.truncated": truncated & ~terminated}, self._games)
        if done.any():
            games, seconds = done.nonzero()[0], time.monotonic() - self._started
            for game, first, last in zip(
                games, _by_game(info, games), _by_game(info["final_info"], games), strict=True
            ):
                self.reset_infos[game] = first
                infos[game] |= last | {
                    "terminal_observation": copy.deepcopy(part(info["final_obs"], game)),
                    "episode": {"r": float(self._returns[game]), "l": int(self._lengths[game]), "t": seconds},
                }
        self._returns[done], self._lengths[done] = 0, 0
        return copy.deepcopy(observations), rewards.astype(np.float32), done, infos

    def close(self) -> None:
        """Close the wrapped environment."""
        self.env.close()

    def action_masks(self) -> BoolArray:
        """Return the mask of available actions, with one row for each game."""
        return self._masks

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return an attribute of the wrapped environment, once for each game.

        Args:
            attr_name: The name of the attribute.
            indices: The games to ask about. The default is all of them.
        """
        owner = self if attr_name == "action_masks" else self.env.unwrapped
        return [getattr(owner, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        """Set an option of the wrapped environment, for example in a curriculum.

        Args:
            attr_name: The name of the option, such as "face_down".
            value: Its new value.
            indices: None, or all games.

        Raises:
            YukonError: If only some games are named, or the option cannot be changed.
        """
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise YukonError(f"the games share one environment, so {attr_name} can be set only for all of them")
        setattr(self.env.unwrapped, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method as if each game were an environment of its own, and return the result for each.

        Args:
            method_name: "action_masks", "render" or "set_wrapper_attr".
            *args: For "set_wrapper_attr", the name and the value.
            indices: The games to call it on. The default is all of them.
            **kwargs: Ignored.

        Raises:
            YukonError: For any other method.
        """
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True] * self.num_envs
        if method_name not in ("action_masks", "render"):
            raise YukonError(f"only action_masks and render can be called on single games, not {method_name}")
        results = self._masks if method_name == "action_masks" else self.env.render() or [None] * self.num_envs
        return [results[game] for game in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        """Return a rendered frame of each game."""
        return self.env_method("render")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Return, for each game, whether it counts as wrapped. That is so only for `Monitor`.

        Args:
            wrapper_class: The class of the wrapper.
            indices: The games to ask about. The default is all of them.
        """
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
