"""Writing a single output file, which replaces an existing file only if that is our own unedited output.

Such a file lies among the user's own, where there is no list of our files. It therefore ends with a comment that holds
its own digest.
"""

import hashlib
from pathlib import Path
from typing import NamedTuple

from yukon_env import YukonError
from yukon_experiments.support.storage import write_atomically

_MARK = b"yukon sha256 "
_SEAL_SIZE = len(_MARK) + 64


class Ending(NamedTuple):
    """What stands around the digest, at the end of a file of one type."""

    before: bytes
    after: bytes


HTML = Ending(b"\n<!-- ", b" -->\n")
GIF = Ending(b"!\xfe" + bytes([_SEAL_SIZE]), b"\0;")  # a comment block, and then the trailer


def _sealed(body: bytes, ending: Ending) -> bytes:
    return body + ending.before + _MARK + hashlib.sha256(body).hexdigest().encode() + ending.after


def check_output(file: Path, ending: Ending) -> None:
    """Raise `YukonError` unless the file can be written without loss. Call it before the work starts, too."""
    if file.is_dir() or not file.parent.is_dir():
        raise YukonError(f"cannot write {file}: " + ("it is a folder" if file.is_dir() else "no such folder"))
    if file.exists() and not file.is_file():
        raise YukonError(f"cannot write {file}: it is not a regular file")
    found = file.read_bytes() if file.exists() else b""
    if found and found != _sealed(found[: -len(_sealed(b"", ending))], ending):
        raise YukonError(
            f"{file} already exists, and was modified or not created by yukon: move it, or choose another name"
        )


def write_output(file: Path, body: bytes, ending: Ending) -> None:
    """Write a file with its digest, or raise `YukonError` if that would replace a file of the user's."""
    check_output(file, ending)
    write_atomically(file, _sealed(body, ending))
