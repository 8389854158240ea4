"""The one rule for folders: a command replaces only what it wrote itself, and refuses before it writes anything.

A folder's data (games, weights) belong to it by its header file. Its outputs (tables, pictures) have names that anyone
might choose, so a hidden list holds their digests, and a file that does not match is the user's.
"""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from yukon_env import YukonError
from yukon_experiments.support.storage import PARTIAL_FILES, write_json

_LOCK, _LIST = ".lock", ".yukon-{}.json"


@dataclass(frozen=True)
class FolderKind:
    """What a command keeps in a folder."""

    name: str  # one word, such as "sweep"
    read_header: Callable[[Path], object]  # raises a YukonError, with the cause, for a folder of another kind
    outputs: tuple[str, ...] = ()  # the files that it makes anew each time
    unlisted: Callable[[Path], Collection[str]] | None = None  # those that are ours where no list is; by default all


def is_unused(folder: Path) -> bool:
    """Whether the folder is missing, or holds nothing but our own housekeeping."""
    housekeeping = _LOCK, _LIST.format("*"), PARTIAL_FILES, ".partial"
    return not folder.exists() or all(any(map(entry.match, housekeeping)) for entry in folder.iterdir())


def _digests(folder: Path, kind: FolderKind) -> dict[str, str]:
    files = (folder / name for name in kind.outputs)
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()}


def check_folder(folder: Path, kind: FolderKind) -> bool:
    """Whether the folder holds earlier work of this kind. Raises if using it would replace a file that is not ours."""
    if (folder / _LOCK).is_file() and (folder / _LOCK).stat().st_size:
        raise YukonError(f"{folder / _LOCK} would be emptied, and is not yukon's: choose another --out")
    if is_unused(folder):
        return False
    kind.read_header(folder)
    found = _digests(folder, kind)
    try:
        written = dict(json.loads((folder / _LIST.format(kind.name)).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # a kill, a copy or an earlier release leaves no list
        ours = kind.unlisted(folder) if kind.unlisted else found
        written = {name: found.get(name) for name in ours}
    for name, digest in found.items():
        if written.get(name) != digest:
            cause = "has been edited" if name in written else f"is not from a {kind.name} of yukon's"
            raise YukonError(f"{folder / name} {cause}, and would be replaced: move it away, or choose another --out")
    return True


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other processes from writing to it meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise YukonError(f"{folder} is in use by another process") from None
    try:
        for left_by_a_kill in folder.glob(PARTIAL_FILES):
            if time.time() - left_by_a_kill.stat().st_mtime > 60:
                left_by_a_kill.unlink()
        yield
    finally:
        lock.release()


@contextmanager
def writing(folder: Path, kind: FolderKind) -> Iterator[bool]:
    """In a folder that is locked already: check it, and afterwards list the outputs. Gives what `check_folder` does."""
    known, listing = check_folder(folder, kind), folder / _LIST.format(kind.name)
    listing.unlink(missing_ok=True)
    try:
        yield known
    finally:
        if kind.outputs:
            with suppress(OSError):  # the folder is sound without it
                write_json(listing, _digests(folder, kind))


@contextmanager
def claimed(folder: Path, kind: FolderKind) -> Iterator[bool]:
    """The folder, checked and locked, for a command to write in. Gives whether it holds earlier work of this kind."""
    check_folder(folder, kind)  # first without the lock, which is a file too
    with locked(folder), writing(folder, kind) as known:
        yield known
