"""The style that the plots of all reports share, and their conversion to files."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from yukon_experiments.support.tabulating import printable

NARROW_INCHES = 3.5  # at this width, text keeps its size on a phone
_COLOURS = ("#0060a8", "#c84b00", "#007a58", "#a03a85", "#222222", "#8f6a00", "#5b48b5", "#6b6b6b", "#1a7f99")
_MARKERS = "osD^vP*X<>h"
_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5)))


def line_style(number: int) -> dict[str, Any]:
    """Return Matplotlib keywords for a line's colour, marker and dashes. The first 44 styles also differ in grey."""
    choices = {"color": _COLOURS, "marker": _MARKERS, "linestyle": _DASHES}
    return {name: options[number % len(options)] for name, options in choices.items()}


def shortened(label: str, max_length: int) -> str:
    """Return a label for a plot: cut in the middle to `max_length` characters, and never read as mathematics."""
    label, half = printable(label), (max_length - 1) // 2
    label = label if len(label) <= max_length else f"{label[:half]}…{label[-half:]}"
    return label.replace("$", r"\$")


def images(draw: Callable[[Figure], None], *formats: str) -> dict[str, bytes]:
    """Call `draw` on an empty figure, and return the image in each of the `formats`, such as "png" and "pdf"."""
    files = {}
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("pdf", fonttype=42)  # journals refuse the default Type 3 fonts
        warnings.filterwarnings("ignore", "Glyph")  # a character that the font lacks is drawn as a box
        figure = Figure(dpi=140, layout="constrained")
        draw(figure)
        for kind in formats:
            image = io.BytesIO()
            figure.savefig(image, format=kind)
            files[kind] = image.getvalue()
    return files
