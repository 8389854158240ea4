"""The name of this machine's processor. Times are comparable only between games that one kind of processor played."""

import platform
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from llvmlite.binding import get_host_cpu_name


@cache
def processor() -> str:
    """Return the processor's model and microarchitecture, such as "AMD EPYC 7B13 (znver3)"."""
    model = platform.processor() or platform.machine()
    with suppress(OSError):  # Linux gives the model only here
        if found := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text("utf-8"), re.MULTILINE):
            model = found[1]
    return f"{' '.join(model.split())} ({get_host_cpu_name()})"


def joined_processors(*names: str | None) -> str | None:
    """Return one name for games that these processors played, such as "A + B". None stands for an unknown one."""
    if not any(names):
        return None
    return " + ".join(sorted({part for name in names for part in (name or "unknown").split(" + ")}))
