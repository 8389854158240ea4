"""Formatting commands for the user to paste into a shell."""

import re
import shlex
import sys

_PLAIN_ON_WINDOWS = re.compile(r"[\w\\/.-][\w\\/.:=+@-]*", re.ASCII)


def quoted_for_windows(word: str) -> str:
    """Return a word in a form that neither PowerShell nor cmd runs as a command.

    `subprocess.list2cmdline` would leave characters such as & and > unquoted. The two shells disagree about $ and the
    backtick, so those are written for PowerShell, which is the default.
    """
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    escaped = re.sub("[$`“”„]", r"`\g<0>", word).replace('"', '""')
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", escaped) + '"'  # a backslash would otherwise escape the quote


def command_line(*words: object) -> str:
    """Return a `yukon` command with these arguments, quoted for this system's shell."""
    quoted = quoted_for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(["yukon", *(quoted(str(word)) for word in words)])
