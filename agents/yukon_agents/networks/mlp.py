"""The forward pass of Stable-Baselines3's stock policy."""

from typing import Any

import numpy as np

from yukon_env.arrays import Array


def mlp(tensors: dict[str, Array], layers: int, observations: Any, masks: Array) -> tuple[Array, Array]:
    parts = [observations[key] for key in sorted(observations)] if isinstance(observations, dict) else [observations]
    inputs = np.concatenate([part.reshape(len(masks), -1) for part in parts], 1, dtype=np.float32)

    def through(body: str, head: str) -> Array:
        activity = inputs
        for layer in (f"mlp_extractor.{body}.{2 * number}" for number in range(layers)):
            activity = np.tanh(activity @ tensors[f"{layer}.weight"].T + tensors[f"{layer}.bias"])
        return activity @ tensors[f"{head}.weight"].T + tensors[f"{head}.bias"]

    return through("policy_net", "action_net"), through("value_net", "value_net")
