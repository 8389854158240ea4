"""Output folders that survive a kill or a full disk."""

import json
import os
import platform
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from yukon_env import YukonError

_LOCK, _PARTIAL = ".lock", ".partial"
PARTIAL_FILES = f"{_PARTIAL}-{'[0-9a-f]' * 12}"  # as a pattern for `glob`


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Afterwards the file is whole: the new one, or on any failure the old one."""
    partial = path.with_name(f"{_PARTIAL}-{uuid.uuid4().hex[:12]}")  # its own, as others may write beside it
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as stream:
        stream.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def write_if_possible(path: Path, content: bytes | str) -> None:
    """For a log, table or picture that can be made again. Windows locks a file that a spreadsheet has open."""
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        warnings.warn(f"{path} is not up to date: {error.strerror}", stacklevel=1)


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, json.dumps(content, indent=2) + "\n")


def is_unused(folder: Path) -> bool:
    return not folder.exists() or all(entry.name.startswith((_LOCK, _PARTIAL)) for entry in folder.iterdir())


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
        for left_by_a_kill in folder.glob(f"{_PARTIAL}*"):
            if time.time() - left_by_a_kill.stat().st_mtime > 60:
                left_by_a_kill.unlink()
        yield
    finally:
        lock.release()


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for package in ("yukon", "gymnasium", "numba", "numpy", "torch", "stable-baselines3", "sb3-contrib"):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
