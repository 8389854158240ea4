"""A user's rollout policy, compiled so that our rollout loop can call it through a function pointer.

The loop itself is compiled once and cached. The user's function is compiled apart from it, in each process, and is
never written to the cache.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, is_jitted

from yukon_env.arrays import FloatArray
from yukon_env.errors import YukonError, excerpt
from yukon_env.observations.rollout import ROLLOUT_FEATURES

RolloutPolicy: TypeAlias = str | Callable[[FloatArray], float]
RANDOM, HEURISTIC = 0, 1  # the loop takes one of these, or else the address of a user's function
_BUILT_IN = {"heuristic": HEURISTIC, "random": RANDOM}
_WIDTH = len(ROLLOUT_FEATURES)


@intrinsic
def call_policy(_: Any, address: Any = None, features: Any = None) -> Any:
    """Call the function at `address` on a contiguous float32 array, and return its score."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(features)(context, builder, values[1]).data
        function = builder.inttoptr(values[0], ir.FunctionType(ir.DoubleType(), [data.type]).as_pointer())
        return builder.call(function, [data])

    return types.float64(types.int64, features), generate


def _name(policy: object) -> str:
    return getattr(policy, "__name__", None) or excerpt(policy)


@functools.lru_cache(64)
def _compiled(policy: Any) -> tuple[Any, Any]:
    """Return the policy with bounds checks, and a C function that calls it and returns NaN if it raises."""
    # Without bounds checks, a wrong index would read other memory.
    checked = numba.jit(locals=policy.locals, **policy.targetoptions | {"boundscheck": True})(policy.py_func)

    def score(pointer: Any) -> float:
        try:
            return checked(numba.carray(pointer, _WIDTH))
        except Exception:
            return math.nan

    try:
        checked.compile((types.float32[::1],))
    except Exception as error:
        lines = [line for line in str(error).splitlines() if line.strip() and "nopython mode pipeline" not in line]
        raise YukonError(
            f"the rollout policy {_name(policy)} must take one argument, a float32 array of ROLLOUT_FEATURES, but "
            f"Numba cannot compile it for that: {type(error).__name__}: {lines[0].strip() if lines else ''}"
        ) from error
    result = checked.nopython_signatures[0].return_type
    if result == types.none:
        raise policy_failure(policy, np.zeros(_WIDTH, np.float32), checked)  # it returns nothing, or always raises
    if not isinstance(result, types.Float | types.Integer | types.Boolean):
        raise YukonError(f"the rollout policy {_name(policy)} must return one number, but it returns {result}")
    return checked, numba.cfunc(types.float64(types.CPointer(types.float32)))(score)


def policy_code(policy: RolloutPolicy) -> int:
    """Return the number by which the rollout loop knows a policy.

    Raises:
        YukonError: If the policy is neither built in nor a `numba.njit` function from features to a number.
    """
    if isinstance(policy, str) and policy in _BUILT_IN:
        return _BUILT_IN[policy]
    if not is_jitted(policy):
        raise YukonError(
            f'policy must be "heuristic", "random" or a function decorated with @numba.njit, got {_name(policy)}'
        )
    return _compiled(policy)[1].address


def policy_failure(policy: RolloutPolicy, features: FloatArray, checked: Any = None) -> YukonError:
    """Return the error for a user's policy that gave no score for these features, by calling it once more."""
    try:
        cause = f"returned {(checked or _compiled(policy)[0])(features.copy())} instead of a number"
    except Exception as error:
        cause = f"raised {type(error).__name__}: {error}"
    shown = ", ".join(f"{name}={value:g}" for name, value in zip(ROLLOUT_FEATURES, features, strict=True) if value)
    return YukonError(f"the rollout policy {_name(policy)} {cause} (nonzero features: {shown or 'none'})")
