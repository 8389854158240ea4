"""The scorer's forward pass and its rollouts, compiled. Playing with a scorer therefore needs no torch."""

import math
from typing import Any, NamedTuple

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import MAX_MOVES
from yukon_env.core.plans import PLAN_SCRATCH, PLANS, find_plans_v2, prepare
from yukon_env.core.rules import Position, Scratch, play_unchecked, turns_a_card, visible_key
from yukon_env.native.bits import copy_bytes, scramble
from yukon_env.native.jit import inline, jit, jit_float, jit_free
from yukon_env.native.lanes import LANES, load, multiply_add, relu, store
from yukon_env.observations.moves import FEATURE_SCRATCH, V1_WIDTH, V2_WIDTH, describe
from yukon_env.simulator.batches import NO_ACTION

_ROWS = 4  # rows that go through a layer together, so that each weight is fetched once for all of them
_CACHE_LINE = 64


def _aligned(numbers: Array) -> Array:
    """Return a float32 copy that starts on a cache line. A vector that straddles two loads half as fast."""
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
        """Rearrange a trained scorer's weights for the kernels."""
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
    """Apply one layer to four rows, and return where the next layer's weights start."""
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
def score_rows(network: Network, rows: Array, count: int, results: Array) -> None:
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
    """Return the best row and the policy's mean of the values, which pass through a sigmoid if `wins` is set."""
    best, total, value = 0, 0.0, 0.0
    for row in range(count):
        if results[row, 0] > results[best, 0]:
            best = row
    for row in range(count):
        weight = math.exp(results[row, 0] - results[best, 0])
        total += weight
        value += weight / (1 + math.exp(-results[row, 1])) if wins else weight * results[row, 1]
    return best, value / total


MEMO_SIZE = 2**17
PLAY_SCRATCH = np.dtype(
    [
        ("plans", PLANS),
        ("search", PLAN_SCRATCH),
        ("features", FEATURE_SCRATCH),
        ("rows", np.float32, (MAX_MOVES, V2_WIDTH)),  # the most that `describe` writes
        ("results", np.float32, (MAX_MOVES, 2)),
        ("careful", np.bool_),
        ("evaluations", np.int64),
    ],
    align=True,
)
# The network's answers by visible position. Rollouts share long stretches, so many questions come again.
ANSWER = np.dtype([("key", np.int64), ("value", np.float32), ("choice", np.int32)])


@jit
def _ask(network: Network, position: Position, guesses: int, scratch: Scratch, memo: Array) -> Any:
    """Return the favourite among `scratch.plans` and the position's value, from the memo if it has them."""
    key = scramble(visible_key(position) ^ guesses)
    answer = memo[key & (MEMO_SIZE - 1)]
    if answer.key != key or answer.choice >= scratch.plans.count:
        describe(position, scratch.plans, scratch.rows, scratch.careful, guesses, scratch.features)
        score_rows(network, scratch.rows, scratch.plans.count, scratch.results)
        answer.choice, answer.value = choose(scratch.results, scratch.plans.count, True)
        answer.key = key
    scratch.evaluations += 1
    return answer


@jit
def _play_to_turn(
    network: Network, position: Position, guesses: int, valued: bool, scratch: Scratch, memo: Array
) -> Any:
    plans = scratch.plans
    while position.bad:
        find_plans_v2(position, plans, scratch.search)
        if plans.count == 0:
            return NO_ACTION, 0.0
        choice, value = 0, 0.0
        if plans.count > 1 or (valued and turns_a_card(position, plans.action[0])):
            answer = _ask(network, position, guesses, scratch, memo)
            choice, value = answer.choice, answer.value
        if turns_a_card(position, plans.action[choice]):
            return plans.action[choice] + 0, value
        prepare(position, plans, choice)
        play_unchecked(position, plans.action[choice])
    return NO_ACTION, 1.0


@jit_free
def play_all_to_turns(
    network: Network, positions: Array, guesses: Array, valued: Array, scratches: Array, memo: Array, out: Any
) -> None:
    """Play each position on until its favourite plan would turn a card, and write that plan and the value there."""
    actions, values = out
    for game in range(len(positions)):
        actions[game], values[game] = _play_to_turn(
            network, positions[game], guesses[game], valued[game], scratches[0], memo
        )
