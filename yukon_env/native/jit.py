"""The kinds of kernel, compiled by Numba on first use."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core import event

from yukon_env.errors import YukonError
from yukon_env.native.cache import is_ours
from yukon_env.native.linking import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])


def _needs_compiler(*_: Any) -> NoReturn:
    raise YukonError("Yukon's kernels cannot run as plain Python: unset NUMBA_DISABLE_JIT")


def _compile(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return cast(Function, _needs_compiler)
    return cast(Function, Kernel(function, {}, {"error_model": "numpy", **options}))


def jit(function: Function) -> Function:
    """A kernel that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """A small kernel that is copied into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def jit_free(function: Function) -> Function:
    """A kernel that allocates nothing, and lets other threads run meanwhile."""
    return _compile(function, _nrt=False, nogil=True)


def jit_long(function: Function) -> Function:
    """A kernel that may allocate, and lets other threads run meanwhile."""
    return _compile(function, _nrt=True, nogil=True)


def jit_float(function: Function) -> Function:
    """A kernel whose float sums may be reordered, so that they vectorise."""
    return _compile(function, _nrt=False, fastmath=True)


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and is_ours(getattr(compilation.data["dispatcher"], "py_func", None)):
            self.said = True
            print("yukon: compiling on first use; later runs start from the cache", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
