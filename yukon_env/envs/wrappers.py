"""Wrappers for the libraries that look for the action mask in the observation, such as Tianshou and TorchRL."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from yukon_env.errors import YukonError, excerpt


def _space_with_mask(keys: tuple[str, str], observations: gym.Space[Any], actions: Any) -> gym.spaces.Dict:
    if not all(isinstance(key, str) for key in keys) or keys[0] == keys[1]:
        raise YukonError(f"observation_key and mask_key must be two different names, not {excerpt(keys)}")
    mask = gym.spaces.Box(0, 1, (int(actions.n),), np.bool_)  # type: ignore[arg-type]
    return gym.spaces.Dict({keys[0]: observations, keys[1]: mask})


def _with_mask(keys: tuple[str, str], observation: Any, mask: Any) -> dict[str, Any]:
    return {keys[0]: observation, keys[1]: mask.astype(np.bool_)}


class MaskInObservation(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """A wrapper that makes the observation a dict of the original observation and the action mask.

    Tianshou expects the keys "obs" and "mask". For a vector environment, use `VectorMaskInObservation`.

    Args:
        env: The environment to wrap.
        observation_key: The key of the environment's own observation.
        mask_key: The key of the boolean action mask.
    """

    def __init__(
        self, env: gym.Env[Any, Any], observation_key: str = "observation", mask_key: str = "action_mask"
    ) -> None:
        if isinstance(env, VectorEnv):
            raise YukonError("MaskInObservation wraps a single game; use VectorMaskInObservation for the vector form")
        gym.utils.RecordConstructorArgs.__init__(self, observation_key=observation_key, mask_key=mask_key)
        super().__init__(env)
        self._keys = observation_key, mask_key
        self.observation_space = _space_with_mask(self._keys, env.observation_space, env.action_space)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start a game, and return the observation with its mask, and the info.

        Args:
            seed: Passed on to the environment.
            options: Passed on to the environment.
        """
        observation, info = self.env.reset(seed=seed, options=options)
        return _with_mask(self._keys, observation, info["action_mask"]), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """Take a step, and add the mask to its observation.

        Args:
            action: Passed on to the environment.
        """
        observation, reward, terminated, truncated, info = self.env.step(action)
        return _with_mask(self._keys, observation, info["action_mask"]), reward, terminated, truncated, info


class VectorMaskInObservation(VectorWrapper):
    """`MaskInObservation` for a vector environment. `info["final_obs"]` gets its masks too.

    Args:
        env: The environment to wrap.
        observation_key: The key of the environment's own observation.
        mask_key: The key of the boolean action mask.
    """

    _masks: np.ndarray  # from the last reset or step

    def __init__(
        self, env: VectorEnv[Any, Any, Any], observation_key: str = "observation", mask_key: str = "action_mask"
    ) -> None:
        super().__init__(env)
        self._keys = observation_key, mask_key
        space = _space_with_mask(self._keys, env.single_observation_space, env.single_action_space)
        self.single_observation_space, self.observation_space = space, batch_space(space, env.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start a game, and return the observation with its mask, and the info.

        Args:
            seed: Passed on to the environment.
            options: Passed on to the environment.
        """
        observations, info = self.env.reset(seed=seed, options=options)
        # A reset of some games has no masks in `info` for the others, whose games go on.
        masks = info["action_mask"]
        self._masks = masks if (dealt := info["_action_mask"]).all() else np.where(dealt[:, None], masks, self._masks)
        return _with_mask(self._keys, observations, self._masks), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Take a step, and add the masks to its observations.

        Args:
            actions: Passed on to the environment.
        """
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        self._masks = info["action_mask"]
        if "final_obs" in info:
            final, masks = info["final_obs"], info["final_info"]["action_mask"]
            if isinstance(final, dict) or final.dtype != object:
                info["final_obs"] = _with_mask(self._keys, final, masks)
            else:
                for game in info["_final_obs"].nonzero()[0]:
                    final[game] = _with_mask(self._keys, final[game], masks[game])
        return _with_mask(self._keys, observations, self._masks), rewards, terminated, truncated, info
