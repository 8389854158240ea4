"""Reading a user's text file."""

from os import PathLike
from pathlib import Path

from yukon_env.errors import NotationError, YukonError


def decoded(content: bytes, file: object) -> str:
    """Decode the content of a file as UTF-8, or raise an error that names the file."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise NotationError(f"{file}: not UTF-8 text; save it with the UTF-8 encoding") from None


def read_text(file: str | PathLike[str], limit: int, kind: str) -> str:
    """Return the text of a UTF-8 file that has at most `limit` bytes. `kind` says what the file should hold."""
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(limit + 1)
    except OSError as error:
        raise YukonError(f"{file}: {error.strerror}") from None
    if len(content) > limit:
        raise NotationError(f"{file}: too large for a {kind}: the limit is {limit:,} bytes")
    return decoded(content, file)
