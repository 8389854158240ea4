"""Single files under the rule of support/folders.py: only our own output, unedited, is ever replaced.

Such a file lies among the user's own, so instead of being listed it ends with a comment that holds its digest.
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
    """Raises unless the file can be written without loss. Call it before the work, too."""
    if file.is_dir() or not file.parent.is_dir():
        raise YukonError(f"cannot write {file}: " + ("it is a folder" if file.is_dir() else "no such folder"))
    if file.exists() and not file.is_file():
        raise YukonError(f"cannot write {file}: it is no ordinary file")
    found = file.read_bytes() if file.exists() else b""
    if found and found != _sealed(found[: -len(_sealed(b"", ending))], ending):
        raise YukonError(f"{file} would be replaced, and is not as yukon wrote it: move it, or choose another name")


def write_output(file: Path, body: bytes, ending: Ending) -> None:
    check_output(file, ending)
    write_atomically(file, _sealed(body, ending))
