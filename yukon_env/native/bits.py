"""Sets of cards as 64-bit integers, and a random generator whose state the caller holds."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from yukon_env.native.jit import inline

CACHE_LINE = 64  # bytes
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]  # a flag or a byte as a 64-bit number


@intrinsic
def count(_: Any, cards: Any = None) -> Any:
    """Return the number of bits that are set."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest(_: Any, cards: Any = None) -> Any:
    """Return the index of the lowest set bit, or 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.int64), generate


@intrinsic
def highest(_: Any, cards: Any = None) -> Any:
    """Return the index of the highest set bit, or -1 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(values[0].type(63), builder.ctlz(values[0], ir.Constant(ir.IntType(1), 0)))

    return types.int64(types.int64), generate


@intrinsic
def spread(_: Any, cards: Any = None, target: Any = None, start: Any = None, width: Any = None) -> Any:
    """Write the lowest `width` bits into a contiguous array, one byte each. LLVM does this without branches."""
    if not isinstance(width, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        size = width.literal_value
        bits = builder.bitcast(builder.trunc(values[0], ir.IntType(size)), ir.VectorType(ir.IntType(1), size))
        spread_out = builder.zext(bits, ir.VectorType(ir.IntType(8), size))
        address = builder.gep(context.make_array(target)(context, builder, values[1]).data, [values[2]])
        builder.store(spread_out, builder.bitcast(address, spread_out.type.as_pointer()), align=1)

    return types.void(types.int64, target, types.int64, width), generate


@intrinsic
def copy_bytes(_: Any, source: Any = None, target: Any = None, size: Any = None) -> Any:
    """Copy bytes between contiguous arrays. Numba's own slice assignment goes element by element."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = context.make_array(source)(context, builder, values[0]).data
        cgutils.raw_memcpy(builder, context.make_array(target)(context, builder, values[1]).data, start, values[2], 1)

    return types.void(source, target, types.int64), generate


@intrinsic
def prefetch(_: Any, array: Any = None, index: Any = None, size: Any = None) -> Any:
    """Ask the processor to fetch one row of `size` bytes from a contiguous array. It may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        number, data = ir.IntType(32), context.make_array(array)(context, builder, values[0]).data
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = cgutils.pointer_add(builder, data, builder.mul(values[1], values[2]), cgutils.voidptr_t)
        for offset in range(0, size.literal_value, CACHE_LINE):
            builder.call(fetch, [cgutils.pointer_add(builder, start, offset), number(0), number(3), number(1)])

    return (types.void(array, types.int64, size), generate) if isinstance(size, types.IntegerLiteral) else None


@inline
def has(cards: int, card: int) -> int:
    """Return 1 if the card is in the set, and otherwise 0."""
    return (cards >> card) & 1


@inline
def scramble(value: Any) -> Any:
    """Return SplitMix64's hash of a value, in which every bit depends on every bit of the input."""
    mixed = np.uint64(value)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed ^ (mixed >> np.uint64(31)))


@inline
def _next(state: Any, bound: int) -> tuple[Any, int]:
    state += np.uint64(0x9E3779B97F4A7C15)
    return state, ((scramble(state) & 0xFFFFFFFFFF) * bound) >> 40


@inline
def draw(stream: Any, bound: int) -> int:
    """Return a random number below `bound`, and advance `stream`, a uint64 array of one element."""
    stream[0], number = _next(stream[0], bound)
    return number


@inline
def shuffle(cards: Any, length: int, stream: Any) -> None:
    """Shuffle the first `length` elements in place, and advance `stream`."""
    state = stream[0]  # in a register, the next draw need not wait for this swap
    for last in range(length - 1, 0, -1):
        state, other = _next(state, last + 1)
        cards[last], cards[other] = cards[other], cards[last]
    stream[0] = state


def stream_start(seed: int) -> int:
    """Return the state of a stream for a seed of any size. Neighbouring seeds give unrelated streams."""
    return int.from_bytes(hashlib.blake2b(b"%x" % seed, digest_size=8).digest(), "little")
