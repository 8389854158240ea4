"""Our vector environment as a Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from yukon_env import YukonError


class SB3VecEnv(VecEnv):
    """Wraps `gym.make_vec("Yukon-v0", n, autoreset_mode="same-step")`, and records episodes as `Monitor` does."""

    def __init__(self, env: VectorEnv[Any, Any, Any]) -> None:
        if env.metadata.get("autoreset_mode") is not AutoresetMode.SAME_STEP:
            raise YukonError('Stable-Baselines3 needs an environment made with autoreset_mode="same-step"')
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self._returns, self._lengths = np.zeros(env.num_envs), np.zeros(env.num_envs, np.int64)
        self._started = time.monotonic()

    def reset(self) -> Any:
        if any(options != self._options[0] for options in self._options):
            raise YukonError("all games must have the same reset options; use `starts` for a mix of deals")
        observations, info = self.env.reset(seed=self._seeds, options=self._options[0] or None)  # type: ignore[arg-type]
        self._reset_seeds()
        self._reset_options()
        self._masks = info["action_mask"].astype(bool)
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        self._masks = info["action_mask"].astype(bool)
        self._returns += rewards
        self._lengths += 1
        done = terminated | truncated
        infos: list[dict[str, Any]] = [{"illegal": illegal} for illegal in info["illegal"].tolist()]
        for game in done.nonzero()[0]:
            final, seconds = info["final_info"], time.monotonic() - self._started
            infos[game] = {
                "illegal": bool(final["illegal"][game]),
                "is_success": bool(final["is_success"][game]),
                "outcome": final["outcome"][game],
                "terminal_observation": info["final_obs"][game],
                "TimeLimit.truncated": bool(truncated[game] and not terminated[game]),
                "episode": {"r": float(self._returns[game]), "l": int(self._lengths[game]), "t": seconds},
            }
        self._returns[done], self._lengths[done] = 0, 0
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.env.close()

    def action_masks(self) -> np.ndarray:
        return self._masks

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        owner = self if attr_name == "action_masks" else self.env.unwrapped
        return [getattr(owner, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """The games share one environment, so this sets it for all."""
        setattr(self.env.unwrapped, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise YukonError(f"only action_masks and render can be called on single games, not {method_name}")
        results: Any = self._masks if method_name == "action_masks" else self.env.render()
        return [results[game] for game in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
