"""A disk cache of compiled kernels that never serves stale or damaged code, and never fails its caller.

Numba's own misses edits to a callee in another file, so a module's folder is named by a hash of all our source that it
imports. Where that lies is no part of the name: copies of one release share their kernels.
"""

import functools
import hashlib
import os
import pickle
import re
import zlib
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, serialize

PACKAGES = ("yukon_env", "yukon_agents", "yukon_experiments")
_IMPORT = re.compile(rb"^ *(?:from|import) (yukon_[\w.]+)(?: import (\([^)]*|.*))?", re.MULTILINE)


def is_ours(function: Any) -> bool:
    return str(getattr(function, "__module__", "")).partition(".")[0] in PACKAGES


@functools.cache
def _source(module: str) -> bytes:
    """Empty if the name is no module."""
    package, *inside = module.split(".")
    spec: Any = find_spec(package)
    path = Path(spec.origin).parent.joinpath(*inside)
    return next((file.read_bytes() for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), b"")


@functools.cache
def _imports(module: str) -> set[str]:
    """Our modules that it names; each name that it takes from one may be a module too."""
    statements = [(origin.decode(), names.decode()) for origin, names in _IMPORT.findall(_source(module))]
    return {
        origin + name for origin, names in statements for name in ("", *map(".{}".format, re.findall(r"\w+", names)))
    }


@functools.cache
def cache_folder(module: str) -> Path:
    modules = {module}
    while more := set().union(*map(_imports, modules)) - modules:
        modules |= more
    digest = hashlib.sha256(b"\0".join(map(_source, sorted(modules)))).hexdigest()[:20]
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("yukon")).absolute()
    return root / (f"{module}-{digest}" + "-checked" * bool(numba.config.BOUNDSCHECK))


class _Locator(caching.InTreeCacheLocator):
    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        locator = cls(function, file)
        locator._cache_path = str(cache_folder(function.__module__))
        return locator

    def get_source_stamp(self) -> int:
        return 0  # the folder's name has seen to that


class _Implementation(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Files(caching.IndexDataCacheFile):
    """Code is stored with a checksum, and with its key: two processes can pick one file for different signatures."""

    def _load_index(self) -> Any:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}

    def save(self, key: Any, data: Any) -> None:
        content = serialize.dumps((key, data))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # absent, or damaged in any way
            checksum, content = super().load(key)
            if checksum == zlib.crc32(content) and (stored := pickle.loads(content))[0] == key:
                return stored[1]
        return None


class KernelCache(caching.FunctionCache):
    _impl_class = _Implementation

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, 0)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full or read-only disk only costs the next run some time
            super().save_overload(signature, compiled)

    def load_callee(self, arguments: Any, generator: Any) -> Any:
        return self._cache_file.load(("callee", self._index_key(arguments, generator)))

    def save_callee(self, arguments: Any, generator: Any, callee: Any) -> None:
        with suppress(OSError):
            self._impl.locator.ensure_cache_path()
            self._cache_file.save(("callee", self._index_key(arguments, generator)), callee)
