"""Output folders that survive a kill or a full disk."""

import json
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from yukon_env import YukonError

_LOCK, _PARTIAL = ".lock", ".partial"


def write_atomically(path: Path, content: bytes | str) -> None:
    """Afterwards the file is whole: the new one, or on any failure the old one."""
    partial = path.with_name(_PARTIAL)
    try:
        with partial.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, json.dumps(content, indent=2) + "\n")


def is_unused(folder: Path) -> bool:
    return not folder.exists() or all(entry.name in (_LOCK, _PARTIAL) for entry in folder.iterdir())


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other processes from writing to it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise YukonError(f"{folder} is in use by another process") from None
    try:
        yield
    finally:
        lock.release()


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for package in ("yukon", "gymnasium", "numba", "numpy", "torch", "stable-baselines3", "sb3-contrib"):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
