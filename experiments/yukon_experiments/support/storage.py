"""Writing files so that they survive a kill or a full disk."""

import json
import os
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PARTIAL = ".partial"
PARTIAL_FILES = f"{_PARTIAL}-{'[0-9a-f]' * 12}"  # a glob pattern
_RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def _replace(partial: Path, path: Path) -> None:
    """Rename a file over another. Windows refuses while a viewer or virus scanner has either open, so retry."""
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(seconds)
    partial.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block ends. After any failure, the old file is intact.

    Yields:
        A binary stream to write the new content to.
    """
    partial = path.with_name(f"{_PARTIAL}-{uuid.uuid4().hex[:12]}")  # unique, as others may write to the same folder
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        _replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    """Write the whole file, or raise `OSError` and leave the old one. Text is written as UTF-8."""
    with replacing(path) as stream:
        stream.write(content.encode(errors="backslashreplace") if isinstance(content, str) else content)


def write_if_possible(path: Path, content: bytes | str) -> None:
    """Write a file that can be regenerated, such as a log or a table, and only warn if that fails.

    On Windows, a file cannot be replaced for as long as a spreadsheet program has it open.
    """
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        warnings.warn(f"{path} is not up to date: {error.strerror}", stacklevel=1)


def write_json(path: Path, content: object) -> None:
    """Write indented JSON atomically."""
    write_atomically(path, json.dumps(content, indent=2) + "\n")
