"""The forward pass of Stable-Baselines3's standard MLP policy in NumPy, so that playing needs no torch."""

import numpy as np

from yukon_env.arrays import Array, BoolArray, FloatArray
from yukon_env.observations.registry import Observations


def mlp(
    tensors: dict[str, Array], layers: int, observations: Observations, masks: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Evaluate the network on a batch.

    Args:
        tensors: The weights, by name.
        layers: The number of hidden layers.
        observations: A batch of n observations.
        masks: Their action masks, of shape (n, 152).

    Returns:
        Scores of shape (n, 152), and values of shape (n, 1).
    """
    parts = [observations[key] for key in sorted(observations)] if isinstance(observations, dict) else [observations]
    inputs = np.concatenate([part.reshape(len(masks), -1) for part in parts], 1, dtype=np.float32)

    def through(body: str, head: str) -> FloatArray:
        activations = inputs
        for layer in (f"mlp_extractor.{body}.{2 * number}" for number in range(layers)):
            activations = np.tanh(activations @ tensors[f"{layer}.weight"].T + tensors[f"{layer}.bias"])
        return activations @ tensors[f"{head}.weight"].T + tensors[f"{head}.bias"]

    return through("policy_net", "action_net"), through("value_net", "value_net")
