"""The scorer's forward pass, compiled, so that playing needs no torch and a search can call it from a kernel."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from yukon_agents.networks.evaluator import Evaluator
from yukon_env.arrays import Array
from yukon_env.constants import MAX_MOVES
from yukon_env.errors import YukonError
from yukon_env.native.bits import copy_bytes
from yukon_env.native.jit import inline, jit, jit_float
from yukon_env.native.lanes import LANES, load, multiply_add, relu, store
from yukon_env.observations.moves import V1_WIDTH
from yukon_env.observations.outlook.guesses import MIN_GUESSES

_ROWS = 4  # go through a layer together, so that each weight is fetched once for all of them
_CACHE_LINE = 64


def _aligned(numbers: Array) -> Array:
    """A float32 copy that starts on a cache line: a vector that straddles two takes twice as long to load."""
    scratch = np.empty(numbers.size + _CACHE_LINE, np.float32)
    copy = scratch[-scratch.ctypes.data % _CACHE_LINE // scratch.itemsize :][: numbers.size].reshape(numbers.shape)
    copy[:] = numbers
    return copy


class Network(NamedTuple):
    """Layers with ReLU between them, from a row of features to its score and its value."""

    hidden: Array  # for each layer, and each block of LANES units: the biases, then the weights of each input
    last: Array  # for the score and for the value: the bias, then the weights
    widths: Array  # of the input and of each hidden layer
    activity: Array  # scratch, by layer and row

    @classmethod
    def from_tensors(cls, tensors: dict[str, Array], hidden: list[int], features: int = V1_WIDTH) -> "Network":
        widths, layers = [features, *hidden, 2], []
        for layer in range(len(widths) - 1):
            bias, weight = tensors[f"layers.{layer}.bias"], tensors[f"layers.{layer}.weight"]
            if weight.shape != (widths[layer + 1], widths[layer]) or bias.shape != weight.shape[:1]:
                raise ValueError(f"layer {layer} has shape {weight.shape}, which does not fit the config")
            layers.append(np.column_stack([bias, weight]).astype(np.float32, order="C"))
        padded = [np.pad(layer, ((0, -len(layer) % LANES), (0, 0))) for layer in layers[:-1]]
        blocks = [layer.reshape(-1, LANES, layer.shape[1]).mT.ravel() for layer in padded]
        activity = np.zeros((len(widths) - 1, _ROWS, max(widths) + -max(widths) % LANES))
        return cls(_aligned(np.concatenate([[], *blocks])), layers[-1], np.array(widths[:-1]), _aligned(activity))


@inline
def _layer(weights: Array, start: int, inputs: Array, sources: int, outputs: Array, units: int) -> int:
    """Gives where the next layer's weights start."""
    for unit in range(0, units, LANES):
        first = second = third = fourth = load(weights, start)
        for source in range(sources):
            fan = load(weights, start + (source + 1) * LANES)
            first, second = multiply_add(inputs[0, source], fan, first), multiply_add(inputs[1, source], fan, second)
            third, fourth = multiply_add(inputs[2, source], fan, third), multiply_add(inputs[3, source], fan, fourth)
        for row, sums in enumerate((first, second, third, fourth)):
            store(outputs[row], unit, relu(sums))
        start += (sources + 1) * LANES
    return start


@jit_float
def _output(weights: Array, inputs: Array) -> float:
    result = weights[0]
    for source in range(len(weights) - 1):
        result += weights[source + 1] * inputs[source]
    return result


@jit
def judge(network: Network, rows: Array, count: int, results: Array) -> None:
    """Write the score and the value of each of the first rows."""
    hidden, last, widths, activity = network
    for first in range(0, count, _ROWS):
        together, start = min(_ROWS, count - first), 0
        for row in range(together):
            copy_bytes(rows[first + row], activity[0, row], widths[0] * rows.itemsize)
        for layer in range(1, len(widths)):
            start = _layer(hidden, start, activity[layer - 1], widths[layer - 1], activity[layer], widths[layer])
        for row in range(together):
            for output in range(2):
                results[first + row, output] = _output(last[output], activity[-1, row])


@jit
def choose(results: Array, count: int, wins: bool) -> tuple[int, float]:
    """The best row, and the policy's mean of the rows' values, which are squashed if they are chances of winning."""
    best, total, value = 0, 0.0, 0.0
    for row in range(count):
        if results[row, 0] > results[best, 0]:
            best = row
    for row in range(count):
        weight = math.exp(results[row, 0] - results[best, 0])
        total += weight
        value += weight / (1 + math.exp(-results[row, 1])) if wins else weight * results[row, 1]
    return best, value / total


class Scorer(Evaluator):
    """One small network for every row. It has scratch space, so each thread needs its own."""

    def __init__(self, network: Network, **options: Any) -> None:
        super().__init__(self, **options)
        self.network, self._results = network, np.empty((MAX_MOVES, 2), np.float32)

    @functools.cached_property
    def quick(self) -> Evaluator:
        plain = Scorer(self.network, observation=self.observation, guesses=MIN_GUESSES, wins=self.wins)
        plain.assumes_alive = self.assumes_alive
        return plain

    def forward(self, observations: Array, masks: Array, offered_rows: Any) -> tuple[Array, Array]:
        if np.shape(observations) != (shape := (*offered_rows.shape, int(self.network.widths[0]))):
            raise YukonError(f"the observations must have shape {shape}, not {np.shape(observations)}")
        scores, values = np.zeros(offered_rows.shape, np.float32), np.empty(len(masks))
        for game, offered in enumerate(offered_rows):
            rows = np.asarray(observations[game], np.float32)[offered]
            judge(self.network, rows, len(rows), self._results)
            scores[game, offered] = self._results[: len(rows), 0]
            values[game] = choose(self._results, len(rows), self.wins)[1] if len(rows) else 0
        return scores, values
