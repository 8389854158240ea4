"""Lanes: SIMD types for kernels, which hold LANES 16-bit integers or LANES floats and work on all of them at once.

LLVM turns their operators into whatever vector instructions the processor has. A plain number that is combined with
lanes counts for every lane. A comparison gives all ones where it holds, and 0 elsewhere. The bitwise operators also
accept a tuple of four integer lanes, one for each suit, and work on each.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from yukon_env.native.bits import CACHE_LINE

MAX_LANES = 32
# Wider than the processor's vectors, they crowd its registers. Numba keys its cache by these same features.
LANES = MAX_LANES if "+avx512bw" in cpu_target.target_context.codegen().magic_tuple()[2] else MAX_LANES // 2
Lanes: TypeAlias = Any


class _LanesType(types.Type):
    def __init__(self, number: types.Number) -> None:
        self.number = number
        super().__init__(name=f"Lanes({number})")


_INTEGERS, _FLOATS = _LanesType(types.int16), _LanesType(types.float32)
_FOUR = types.UniTuple(_INTEGERS, 4)
_VECTORS = {_INTEGERS: ir.VectorType(ir.IntType(16), LANES), _FLOATS: ir.VectorType(ir.FloatType(), LANES)}
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTORS[kind]))


class _LaneRecord(types.Record):
    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype((np.void, self.size))  # NumPy has no lanes


register_model(_LaneRecord)(models.RecordModel)


def lane_record(fours: str, lanes: str = "") -> Any:
    """Return a record type with fields named by these words: first tuples of four integer lanes, then single ones."""
    fields, size = [], 0
    for names, kind, width in (fours, _FOUR, 8 * LANES), (lanes, _INTEGERS, 2 * LANES):
        for name in names.split():
            fields.append((name, {"type": kind, "offset": size}))
            size += width
    return _LaneRecord(fields, size, aligned=False)


def room_for(record: Any, count: int) -> np.dtype[Any]:
    """Return the dtype of a byte buffer in which `record_at` finds this many records."""
    return np.dtype((np.uint8, record.size * count + CACHE_LINE))


@intrinsic
def record_at(_: Any, room: Any = None, record: Any = None, index: Any = None) -> Any:
    """Return one of the records in a buffer from `room_for`. The first starts on a cache line."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, number = context.make_array(room)(context, builder, values[0]).data, values[2].type
        padding = builder.and_(builder.neg(builder.ptrtoint(data, number)), number(CACHE_LINE - 1))
        offset = builder.add(padding, builder.mul(values[2], number(signature.return_type.size)))
        return builder.bitcast(builder.gep(data, [offset]), context.get_value_type(signature.return_type))

    return record.instance_type(room, record, types.int64), generate


@intrinsic
def local(_: Any, record: Any = None) -> Any:
    """Return a blank record that lasts while the calling kernel runs. In inlined kernels, it stays in registers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = cgutils.alloca_once(builder, context.get_data_type(signature.return_type))
        place.align = CACHE_LINE
        return place

    return record.instance_type(record), generate


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, wanted: _LanesType = _INTEGERS) -> Any:
    if kind == wanted:
        return value
    vector, index = _VECTORS[wanted], ir.IntType(32)
    first = builder.insert_element(vector(None), context.cast(builder, value, kind, wanted.number), index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))


def _define(operation: Any, generate: Callable[..., Any], widest: Any, operands: int = 2) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [
            cgutils.unpack_tuple(builder, value) if kind == _FOUR else [_as_lanes(context, builder, value, kind)] * 4
            for value, kind in zip(values, signature.args, strict=True)
        ]
        results = [generate(builder, *part) for part in zip(*parts, strict=True)]
        return cgutils.pack_array(builder, results) if signature.return_type == _FOUR else results[0]

    def result(*kinds: Any) -> Any:
        return next((kind for kind in (widest, _INTEGERS) if kind in kinds), None)

    type_callable(operation)(lambda _: (lambda a, b: result(a, b)) if operands == 2 else (lambda a: result(a)))
    for kinds in product({widest, _INTEGERS, types.Integer}, repeat=operands):
        if result(*kinds):
            lower_builtin(operation, *kinds)(lower)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, left, right: builder.sext(builder.icmp_signed(sign, left, right), left.type)


for _name, _instruction in {"and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr"}.items():
    for _form in f"__{_name}__", f"__i{_name}__":
        _define(getattr(operator, _form), getattr(ir.IRBuilder, _instruction), _FOUR)
for _form in "add", "iadd", "sub", "isub", "mul":
    _define(getattr(operator, _form), getattr(ir.IRBuilder, _form[-3:]), _INTEGERS)
for _form, _sign in {"eq": "==", "ne": "!=", "gt": ">", "ge": ">="}.items():
    _define(getattr(operator, _form), _comparison(_sign), _INTEGERS)
_define(operator.invert, lambda builder, lanes: builder.xor(lanes, lanes.type([-1] * LANES)), _FOUR, operands=1)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: _LanesType) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTORS[kind].as_pointer())


@intrinsic
def every(_: Any, number: Any = None) -> Any:
    """Return the same integer in every lane."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _as_lanes(context, builder, values[0], types.int64)

    return _INTEGERS(types.int64), generate


@intrinsic
def load(_: Any, array: Any = None, start: Any = None) -> Any:
    """Return lanes with the next numbers of a contiguous int16 or float32 array, which is treated as flat."""
    kind = _LanesType(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, kind), align=2, typ=_VECTORS[kind])

    return kind(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any = None, start: Any = None, lanes: Any = None) -> Any:
    """Write lanes into a contiguous array, which is treated as flat."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=2)

    return types.void(array, types.int64, _LanesType(array.dtype)), generate


@intrinsic
def total(_: Any, lanes: Any = None) -> Any:
    """Return the sum of integer lanes, which must also fit into 16 bits."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.vector.reduce.add.v{LANES}i16", ir.IntType(16), values[0])

    return types.int16(_INTEGERS), generate


@intrinsic
def some(_: Any, lanes: Any = None) -> Any:
    """Return whether any lane is not 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.bitcast(builder.icmp_signed("!=", values[0], values[0].type(None)), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", flags, flags.type(0))

    return types.boolean(_INTEGERS), generate


@intrinsic
def is_zero(_: Any, lanes: Any = None) -> Any:
    """Return `lanes == 0` for lanes that are not negative. With AVX-512, this is twice as fast as a comparison."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ashr(builder.sub(values[0], values[0].type([1] * LANES)), values[0].type([15] * LANES))

    return _INTEGERS(_INTEGERS), generate


@intrinsic
def multiply_add(_: Any, factor: Any = None, lanes: Any = None, sums: Any = None) -> Any:
    """Return `factor * lanes + sums`, for floats."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        factors = _as_lanes(context, builder, values[0], types.float32, _FLOATS)
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", factors.type, factors, values[1], values[2])

    return _FLOATS(types.float32, _FLOATS, _FLOATS), generate


@intrinsic
def relu(_: Any, lanes: Any = None) -> Any:
    """Return the float lanes with the negative ones set to 0."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zeros = values[0].type(None)
        return builder.select(builder.fcmp_ordered(">", values[0], zeros), values[0], zeros)

    return _FLOATS(_FLOATS), generate


@intrinsic
def align_stack(_: Any) -> Any:
    """Align the calling kernel's stack, so that the lanes that it stores there lie on whole cache lines."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.function.attributes.alignstack = 64
        builder.function.attributes.add("noinline")  # llvmlite leaves the alignment out if it is the only attribute

    return types.void(), generate
