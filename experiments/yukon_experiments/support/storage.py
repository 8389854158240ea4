"""Writing files so that they survive a kill or a full disk."""

import json
import os
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

_PARTIAL = ".partial"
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
    """Write the whole file, or leave the old one."""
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
    """Atomically, and laid out for people to read."""
    write_atomically(path, json.dumps(content, indent=2) + "\n")
