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
_COLOURS = ("#0060a8", "#c84b00", "#007a58", "#a03a85", "#222222", "#8f6a00", "#5b48b5", "#b3202c", "#1a7f99")
_MARKERS = "osD^vP*X<>h"
_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)))


def look(number: int) -> dict[str, Any]:
    """A colour, marker and dash for a line. The last two tell the first 44 apart in grey."""
    choices = {"color": _COLOURS, "marker": _MARKERS, "linestyle": _DASHES}
    return {name: options[number % len(options)] for name, options in choices.items()}


def short(label: str, most: int = 32) -> str:
    """A user's label, cut in the middle to at most this many letters."""
    label, half = printable(label), (most - 1) // 2
    return label if len(label) <= most else f"{label[:half]}…{label[-half:]}"


@contextmanager
def drawing(width: float, height: float, files: dict[str, bytes]) -> Iterator[Figure]:
    """A figure of this many inches. Afterwards `files` has it as "png" and as "pdf"."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a letter that the font lacks shows as a box
        yield (figure := Figure((width, height), dpi=140, layout="constrained"))
        for kind in ("png", "pdf"):
            figure.savefig(picture := io.BytesIO(), format=kind)
            files[kind] = picture.getvalue()
