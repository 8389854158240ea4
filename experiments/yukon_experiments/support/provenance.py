"""The version and commit of the running code, which every stored result records.

`hatch_build.py` also runs this file, so it imports only the standard library.
"""

import os
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

VERSION = "0.4.0"
STAMP = Path(__file__).with_name("commit.txt")  # written into a wheel as it is built

_IN_CHECKOUT = "experiments/yukon_experiments/support/provenance.py"
_PACKAGES = ("yukon_env", "agents/yukon_agents", "experiments/yukon_experiments")
_LIBRARIES = ("gymnasium", "numba", "numpy", "torch", "stable-baselines3", "sb3-contrib")


def _git(root: Path, *words: str) -> str:
    """Run Git on the repository at `root`, ignoring any enclosing one and the variables that a Git hook sets."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    variables |= {"GIT_CEILING_DIRECTORIES": str(root.parent), "GIT_OPTIONAL_LOCKS": "0"}
    done = subprocess.run(["git", *words], cwd=root, env=variables, capture_output=True, check=True, timeout=30)
    return os.fsdecode(done.stdout).strip()


@cache
def commit() -> str | None:
    """Return the hash of this code's commit, with `-dirty` if there are uncommitted changes, or None if unknown."""
    if STAMP.exists():
        return STAMP.read_text("ascii")
    file = Path(__file__).resolve()
    if not file.match(_IN_CHECKOUT):
        return None
    root = file.parents[3]
    try:
        _git(root, "cat-file", "-e", f"HEAD:{_IN_CHECKOUT}")
        edited = _git(root, "status", "--porcelain", "--untracked-files=no")
        added = _git(root, "ls-files", "--others", "--exclude-standard", "--", *_PACKAGES)
        return _git(root, "rev-parse", "HEAD") + ("-dirty" if edited or added else "")
    except (OSError, subprocess.SubprocessError):  # no Git, or no checkout of this project
        return None


def version_line() -> str:
    """Return the line that `yukon --version` prints."""
    return f"yukon {VERSION}" + (f" (commit {commit()})" if commit() else "")


def versions() -> dict[str, str]:
    """Return our version, the commit if it is known, and the versions of Python and the main libraries."""
    found = {"yukon": VERSION}
    if known := commit():
        found["commit"] = known
    found |= {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found
