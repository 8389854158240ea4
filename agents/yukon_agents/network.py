"""The scorer's forward pass, compiled, so that playing needs no torch and a search can call it from a kernel."""

from typing import NamedTuple

import numpy as np

from yukon_env.jit import jit_float
from yukon_env.move_features import WIDTH
from yukon_env.rules import Array


class Network(NamedTuple):
    """Layers with ReLU between them, from a row of features to its score and its value."""

    weights: Array  # float32; for each layer its bias, then the weights of each input in turn
    widths: Array  # of the input and of each layer
    activity: Array  # scratch: one row a layer

    @classmethod
    def from_tensors(cls, tensors: dict[str, Array], hidden: list[int]) -> "Network":
        widths, parts = [WIDTH, *hidden, 2], []
        for layer in range(len(widths) - 1):
            bias, weight = tensors[f"layers.{layer}.bias"], tensors[f"layers.{layer}.weight"]
            if weight.shape != (widths[layer + 1], widths[layer]) or bias.shape != weight.shape[:1]:
                raise ValueError(f"layer {layer} has shape {weight.shape}, which does not fit the config")
            parts += [bias, weight.T.ravel()]
        activity = np.zeros((len(widths), max(widths)), np.float32)
        return cls(np.concatenate(parts, dtype=np.float32), np.array(widths, np.int64), activity)


@jit_float
def judge(network: Network, rows: Array, count: int, results: Array) -> None:
    """Write the score and the value of each of the first rows."""
    weights, widths, activity = network
    for row in range(count):
        inputs, start = rows[row], 0
        for layer in range(1, len(widths)):
            width, outputs = widths[layer], activity[layer]
            bias = weights[start : start + width]
            for unit in range(width):
                outputs[unit] = bias[unit]
            for source in range(widths[layer - 1]):
                start += width
                strength = inputs[source]
                if strength > 0 or (strength < 0 and layer == 1):
                    fan = weights[start : start + width]
                    for unit in range(width):
                        outputs[unit] += strength * fan[unit]
            inputs, start = outputs, start + width
        results[row, 0], results[row, 1] = inputs[0], inputs[1]
