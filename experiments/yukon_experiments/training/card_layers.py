"""The forward and backward pass of card-net's layers, compiled for a CPU.

`CardNet.plain_states` computes the same in torch, and serves other devices. On a CPU, training is about five times as
fast with these kernels, because they take one game through all layers while its cards are in the cache.
"""

import functools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from torch import Tensor

from yukon_agents.networks.messages import MESSAGE, gather, scatter
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.native.jit import jit, jit_free
from yukon_env.native.lanes import LANES

_Result = TypeVar("_Result")
_ROWS = 4  # in a tile of a matrix product, whose sums stay in the processor's registers
_SHARE = 64  # games in one task for a thread; it is fixed, so that rounding does not depend on the number of threads


def _tile_of(columns: int) -> Callable[..., None]:
    """Return an intrinsic that computes one tile of `left @ right`, with _ROWS rows and this many columns."""

    @intrinsic
    def tile(_: Any, left: Any, right: Any, out: Any, row: Any, column: Any, add: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector, index = ir.VectorType(ir.FloatType(), columns), ir.IntType(32)
            arrays = [context.make_array(signature.args[n])(context, builder, values[n]) for n in range(3)]

            def address(array: int, *place: Any) -> Any:
                item = cgutils.get_item_pointer(context, builder, signature.args[array], arrays[array], place)
                return builder.bitcast(item, vector.as_pointer()) if array else item

            rows = [builder.add(values[3], values[3].type(offset)) for offset in range(_ROWS)]
            targets = [address(2, each, values[4]) for each in rows]
            starts = [builder.select(values[5], builder.load(target, align=4), vector(None)) for target in targets]
            sums = [cgutils.alloca_once_value(builder, start) for start in starts]
            with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 0)) as loop:
                fan = builder.load(address(1, loop.index, values[4]), align=4)
                for each, total in zip(rows, sums, strict=True):
                    factor = builder.insert_element(vector(None), builder.load(address(0, each, loop.index)), index(0))
                    factors = builder.shuffle_vector(factor, factor, ir.VectorType(index, columns)(None))
                    product = builder.fmul(factors, fan, flags=["contract"])
                    builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
            for target, total in zip(targets, sums, strict=True):
                builder.store(builder.load(total), target, align=4)

        return types.void(left, right, out, types.int64, types.int64, types.boolean), generate

    return tile


_wide_tile, _narrow_tile = _tile_of(LANES), _tile_of(MESSAGE)


@jit
def _multiply(left: Array, right: Array, out: Array, add: bool) -> None:
    """Set `out` to `left @ right`, or add that to it. Its shape must be a multiple of (_ROWS, MESSAGE)."""
    wide = out.shape[1] - out.shape[1] % LANES
    for row in range(0, len(out), _ROWS):
        for column in range(0, wide, LANES):
            _wide_tile(left, right, out, row, column, add)
        if wide < out.shape[1]:
            _narrow_tile(left, right, out, row, wide, add)


@jit_free
def _forward(
    games: tuple[int, int], facts: Array, links: Array, trail: Array, weights: tuple[Array, ...], heard: Array
) -> None:
    """Write all states into `trail`, by layer, game and card. Weights come transposed, and biases repeated by card."""
    embedding, layers, biases = weights
    for game in range(*games):
        _multiply(facts[game], embedding, trail[0, game], False)
        after, bias = trail[0, game].flat, biases[0].flat
        for unit in range(biases[0].size):
            after[unit] = max(after[unit] + bias[unit], np.float32(0))
        for layer in range(len(layers)):
            gather(trail[layer, game], links[game : game + 1], heard)
            _multiply(heard, layers[layer], trail[layer + 1, game], False)
            before, after, bias = trail[layer, game].flat, trail[layer + 1, game].flat, biases[layer + 1].flat
            for unit in range(biases[0].size):
                after[unit] = before[unit] + max(after[unit] + bias[unit], np.float32(0))


@jit_free
def _backward(
    games: tuple[int, int],
    facts: Array,
    links: Array,
    trail: Array,
    layers: Array,
    by_states: Array,
    totals: tuple[Array, ...],
    scratch: tuple[Array, ...],
) -> None:
    """Add the gradients of the embedding, the layers and the biases to `totals`. This overwrites `by_states`."""
    (by_embedding, by_layers, by_biases), (heard, inner) = totals, scratch
    for game in range(*games):
        for layer in range(len(layers), -1, -1):
            before, after = trail[max(layer - 1, 0), game].flat, trail[layer, game].flat
            given, passed, by_bias = by_states[game].flat, inner.flat, by_biases[layer].flat
            for unit in range(inner.size):
                passed[unit] = given[unit] * np.float32(after[unit] > before[unit] * np.float32(layer > 0))
                by_bias[unit] += passed[unit]
            if layer:
                gather(trail[layer - 1, game], links[game : game + 1], heard)
                _multiply(inner.T, heard, by_layers[layer - 1], True)
                _multiply(inner, layers[layer - 1], heard, False)
                scatter(heard, links[game : game + 1], by_states[game])
        _multiply(inner.T, facts[game], by_embedding, True)


def _zeros(*shape: int) -> Array:
    return torch.zeros(shape).numpy()  # unlike NumPy, torch aligns its arrays with a cache line


@functools.cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Return a pool of threads. Threads do not survive a fork, so the id of the process is part of the cache key."""
    return ThreadPoolExecutor(threads)


def _shared(work: Callable[[tuple[int, int]], _Result], games: int, threads: int) -> list[_Result]:
    """Divide the games into ranges, and return the result of `work` for each range."""
    shares = [(first, min(first + _SHARE, games)) for first in range(0, games, _SHARE)]
    return list((_pool(threads, os.getpid()).map if min(threads, len(shares)) > 1 else map)(work, shares))


class CompiledLayers(torch.autograd.Function):
    """The embedding and the layers as one differentiable operation.

    The messages are seven times the size of the states, so they are not stored, but gathered again when needed.
    """

    @staticmethod
    def forward(context: Any, facts: Array, links: Array, threads: int, *tensors: Tensor) -> Tensor:
        """Return the final states. `tensors` are the embedding's weights, the stacked layer weights, and all biases."""
        embedding, layers, biases = (tensor.detach() for tensor in tensors)
        trail = torch.empty(len(biases), len(facts), CARDS, len(embedding))
        arranged = embedding.mT, layers.mT, biases[:, None].expand(-1, CARDS, -1)
        weights, known = tuple(tensor.contiguous().numpy() for tensor in arranged), (facts, links, trail.numpy())
        _shared(lambda games: _forward(games, *known, weights, _zeros(CARDS, layers.shape[2])), len(facts), threads)
        context.known, context.threads = (*known, layers.numpy()), threads
        return trail[-1]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradient for each argument of `forward`."""
        facts, links, trail, layers = context.known
        by_states, (depth, width, inputs) = gradient.clone(memory_format=torch.contiguous_format).numpy(), layers.shape

        def work(games: tuple[int, int]) -> tuple[Array, ...]:
            totals = _zeros(width, facts.shape[2]), _zeros(*layers.shape), _zeros(depth + 1, CARDS, width)
            scratch = _zeros(CARDS, inputs), _zeros(CARDS, width)
            _backward(games, facts, links, trail, layers, by_states, totals, scratch)
            return totals

        shares = _shared(work, len(facts), context.threads)
        by_embedding, by_layers, by_biases = (torch.from_numpy(sum(parts)) for parts in zip(*shares, strict=True))
        return None, None, None, by_embedding, by_layers, by_biases.sum(1)
