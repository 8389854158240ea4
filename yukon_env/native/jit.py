"""Numba compilation, with a disk cache that never serves stale code.

Numba's own cache misses edits to a callee in another file. So each module's kernels are cached in a folder named by
a hash of its source and of all that it imports with `from yukon_... import`.
"""

import functools
import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


@functools.cache
def _fingerprint(module: str) -> str:
    source = Path(str(sys.modules[module].__file__)).read_bytes()
    imported = [name.decode() for name in re.findall(rb"^from (yukon_\w+\.[\w.]+) import", source, re.MULTILINE)]
    return hashlib.sha256(source + "".join(map(_fingerprint, imported)).encode()).hexdigest()[:20]


@functools.cache
def _cache_folder(module: str) -> Path | None:
    """Where a module's kernels are kept; None if that cannot be written, and they must be compiled every time."""
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("yukon"))
    folder = root / f"{module}-{_fingerprint(module)}{'-checked' if numba.config.BOUNDSCHECK else ''}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _compile(function: Function, **options: Any) -> Function:
    folder, usual = _cache_folder(function.__module__), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return cast(Function, numba.njit(cache=folder is not None, error_model="numpy", **options)(function))
    finally:
        numba.config.CACHE_DIR = usual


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
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("yukon_"):
            self.said = True
            print("yukon: compiling on first use; later runs start from the cache", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
