"""A disk cache of compiled kernels that never serves stale or damaged code, and never fails its caller.

Numba's own cache misses edits to a callee in another file. A module's folder is therefore named by a hash of Numba's
version and of all our source that the module imports. The path of that source is not part of the name, so copies of one
release share their kernels.
"""

import functools
import hashlib
import os
import pickle
import re
import tempfile
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock
from numba.core import caching, serialize

PACKAGES = ("yukon_env", "yukon_agents", "yukon_experiments")
_LOCK_SECONDS = 5
_IMPORT = re.compile(rb"^ *(?:from|import) (yukon_[\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)


def is_ours(function: Any) -> bool:
    """Return whether a function belongs to this project, as opposed to a user."""
    return str(getattr(function, "__module__", "")).partition(".")[0] in PACKAGES


@functools.cache
def _source(module: str) -> bytes:
    """Return the source of a module, or nothing if the name is not a module."""
    package, *inside = module.split(".")
    spec: Any = find_spec(package)
    path = Path(spec.origin).parent.joinpath(*inside)
    return next((file.read_bytes() for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), b"")


@functools.cache
def _imports(module: str) -> set[str]:
    """Return our modules that a module names. Each name that it imports from one may be a module too."""
    statements = [(origin.decode(), names.decode()) for origin, names in _IMPORT.findall(_source(module))]
    return {
        origin + name for origin, names in statements for name in ("", *map(".{}".format, re.findall(r"\w+", names)))
    }


def cache_root() -> Path:
    """Return the folder that holds all cached kernels."""
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("yukon")).absolute()


def cache_is_writable() -> bool:
    """Return whether new kernels can be stored."""
    try:
        cache_root().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_root()).close()
    except OSError:
        return False
    return True


@functools.cache
def cache_folder(module: str) -> Path:
    """Return the folder for the kernels of one module."""
    modules = {module}
    while more := set().union(*map(_imports, modules)) - modules:
        modules |= more
    digest = hashlib.sha256(b"\0".join([numba.__version__.encode(), *map(_source, sorted(modules))])).hexdigest()[:20]
    suffix = "-checked" if numba.config.BOUNDSCHECK else ""
    return cache_root() / f"{module}-{digest}{suffix}"


class _Locator(caching.InTreeCacheLocator):
    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        locator = cls(function, file)
        locator._cache_path = str(cache_folder(function.__module__))
        return locator

    def get_source_stamp(self) -> int:
        return 0  # the source is already part of the folder's name


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Files(caching.IndexDataCacheFile):
    """The files of one kernel. Code is stored with a checksum and with its key, so that a wrong file is noticed."""

    def _load_index(self) -> Any:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}

    def save(self, key: Any, data: Any) -> None:
        content = serialize.dumps((key, data))
        with FileLock(f"{self._index_path}.lock", _LOCK_SECONDS):  # or one process's entry would replace another's
            super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # absent, or damaged in any way
            checksum, content = super().load(key)
            if checksum == zlib.crc32(content) and (stored := pickle.loads(content))[0] == key:
                return stored[1]
        return None


class KernelCache(caching.FunctionCache):
    """The cache of one kernel, both as a program that Python calls and as a callee of other kernels."""

    _impl_class = _Implementation

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, 0)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store a compiled program, if the disk allows it."""
        with suppress(OSError):  # a full or read-only disk only costs the next run some time
            super().save_overload(signature, compiled)

    def load_callee(self, arguments: Any, generator: Any) -> Any:
        """Return the stored callee for these argument types, or None."""
        return self._cache_file.load(("callee", self._index_key(arguments, generator)))

    def save_callee(self, arguments: Any, generator: Any, callee: Any) -> None:
        """Store a callee, if the disk allows it."""
        with suppress(OSError):
            self._impl.locator.ensure_cache_path()
            self._cache_file.save(("callee", self._index_key(arguments, generator)), callee)
