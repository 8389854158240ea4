"""Our vector environment as a Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from yukon_env import YukonError
from yukon_env.observations.registry import part


def _by_game(info: dict[str, Any], games: Any) -> list[dict[str, Any]]:
    """A vector form's info as the single form would give it."""
    columns = {key: column[games] for key, column in info.items() if not key.startswith(("_", "final_"))}
    values = (column.tolist() if column.ndim == 1 else column for column in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


class SB3VecEnv(VecEnv):
    """Wraps `gym.make_vec("Yukon-v1", n, autoreset_mode="same-step")`, and records episodes as `Monitor` does."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if env.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise YukonError('Stable-Baselines3 needs an environment made with autoreset_mode="same-step"')
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self._returns, self._lengths = np.zeros(env.num_envs), np.zeros(env.num_envs, np.int64)
        self._started = time.monotonic()
        self.metadata = dict(env.metadata)

    def reset(self) -> Any:
        if any(options != self._options[0] for options in self._options):
            raise YukonError("all games must have the same reset options; use `starts` for a mix of deals")
        observations, info = self.env.reset(seed=self._seeds, options=self._options[0] or None)  # type: ignore[arg-type]
        self._reset_seeds()
        self._reset_options()
        self._masks = info["action_mask"].astype(bool)
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = _by_game(info, slice(None))
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        self._masks = info["action_mask"].astype(bool)
        self._returns += rewards
        self._lengths += 1
        done = terminated | truncated
        infos = _by_game(info | {"TimeLimit.truncated": truncated & ~terminated}, slice(None))
        if done.any():
            games, seconds = done.nonzero()[0], time.monotonic() - self._started
            for game, first, last in zip(
                games, _by_game(info, games), _by_game(info["final_info"], games), strict=True
            ):
                self.reset_infos[game] = first
                infos[game] |= last | {
                    "terminal_observation": part(info["final_obs"], game),
                    "episode": {"r": float(self._returns[game]), "l": int(self._lengths[game]), "t": seconds},
                }
        self._returns[done], self._lengths[done] = 0, 0
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.env.close()

    def action_masks(self) -> np.ndarray:
        """The legal actions of every game, of shape (games, 152)."""
        return self._masks

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        owner = self if attr_name == "action_masks" else self.env.unwrapped
        return [getattr(owner, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise YukonError(f"the games share one environment, so {attr_name} can be set only for all of them")
        setattr(self.env.unwrapped, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name == "set_wrapper_attr":
            self.set_attr(args[0], args[1], indices)
            return [True] * self.num_envs
        if method_name not in ("action_masks", "render"):
            raise YukonError(f"only action_masks and render can be called on single games, not {method_name}")
        results: Any = self._masks if method_name == "action_masks" else self.env.render() or [None] * self.num_envs
        return [results[game] for game in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
