"""Formatting commands for the user to paste into a shell."""

import os
import shlex
import subprocess


def command_line(*words: object) -> str:
    """Return a `yukon` command with these arguments, quoted for this system's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["yukon", *map(str, words)])
