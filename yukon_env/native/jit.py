"""Decorators for the kinds of kernel. A kernel is a function that Numba compiles on first use."""

import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
from numba.core import event

from yukon_env.errors import YukonError
from yukon_env.native.cache import cache_is_writable, cache_root, is_ours
from yukon_env.native.linking import Kernel

Function = TypeVar("Function", bound=Callable[..., Any])


def _needs_compiler(*_: Any) -> NoReturn:
    raise YukonError("Yukon's kernels cannot run as plain Python: unset NUMBA_DISABLE_JIT")


def _compile(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return cast(Function, _needs_compiler)
    return cast(Function, Kernel(function, {}, {"error_model": "numpy", **options}))


def jit(function: Function) -> Function:
    """Compile a kernel that allocates nothing, and so needs no reference counting."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a small kernel that is copied into its callers."""
    return _compile(function, _nrt=False, forceinline=True)


def jit_free(function: Function) -> Function:
    """Compile a kernel that allocates nothing and releases the GIL."""
    return _compile(function, _nrt=False, nogil=True)


def jit_long(function: Function) -> Function:
    """Compile a kernel that may allocate, and that releases the GIL."""
    return _compile(function, _nrt=True, nogil=True)


def jit_float(function: Function) -> Function:
    """Compile a kernel whose floating-point sums may be reordered, so that they can be vectorised."""
    return _compile(function, _nrt=False, fastmath=True)


class _CompileNotice(event.Listener):
    """Tells the user, once, why the command is taking longer than usual."""

    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and is_ours(getattr(compilation.data["dispatcher"], "py_func", None)):
            self.said = True
            if cache_is_writable():
                outlook = "later runs start from the cache"
            else:
                outlook = f"{cache_root()} cannot be written, so every run will do this until you set NUMBA_CACHE_DIR"
            print(f"yukon: compiling on first use; {outlook}", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
