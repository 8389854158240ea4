"""What the reports' pictures have in common."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from yukon_experiments.support.tabulating import printable

# Journals refuse the Type 3 fonts that Matplotlib embeds by default.
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "pdf.fonttype": 42}
_MARKERS = "osD^vP*X<>h"


def look(number: int) -> dict[str, Any]:
    """A colour and marker, different for the first 110."""
    return {"color": f"C{number % 10}", "marker": _MARKERS[number % len(_MARKERS)]}


def short(label: str, most: int = 32) -> str:
    return label if len(label := printable(label)) <= most else f"...{label[3 - most :]}"


@contextmanager
def drawing(width: float, height: float, files: dict[str, bytes]) -> Iterator[Figure]:
    """A figure of this many inches. Afterwards `files` has it as "png" and as "pdf"."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a letter that the font lacks shows as a box
        yield (figure := Figure((width, height), dpi=110, layout="constrained"))
        for kind in ("png", "pdf"):
            figure.savefig(picture := io.BytesIO(), format=kind)
            files[kind] = picture.getvalue()
