"""Labels placed directly beside a plot's curves and points, each in the nearest free space."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from yukon_env.arrays import FloatArray

_GAPS = (6, 15, 26, 42, 64, 92)  # the distances to try between a marker and its label, in points
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# The cost of a position is its gap, plus these penalties.
_COVERS_LABEL, _COVERS_LINE, _CROSSES_LINE, _NEAR_OTHER_CURVE, _NOT_AT_END = 1000, 12, 2, 25, 4


class Labelled(NamedTuple):
    """A curve or point that needs a label.

    Attributes:
        name: The label's text.
        colour: The label's colour.
        markers: Data coordinates with shape `(n, 2)`. The label goes beside one of them, preferably the last.
        bold: Whether the label is emphasised.
    """

    name: str
    colour: str
    markers: FloatArray
    bold: bool = False


def _along(corners: FloatArray) -> FloatArray:
    """Return `(m, 2)` spots about 3 points apart on the line through the `(n, 2)` corners."""
    return np.vstack([corners, *(np.linspace(a, b, int(np.hypot(*(b - a)) / 3) + 1) for a, b in pairwise(corners))])


def _distances(boxes: FloatArray, spots: FloatArray) -> FloatArray:
    """Return the `(n, m)` distances from `(n, 2, 2)` boxes (lower and upper corners) to `(m, 2)` spots; 0 inside."""
    left, bottom, right, top = boxes.reshape(-1, 4, 1).transpose(1, 0, 2)
    x, y = spots.T
    return np.maximum(np.maximum(np.maximum(left - x, x - right), np.maximum(bottom - y, y - top)), 0)


def label_directly(axes: Axes, items: Sequence[Labelled], obstacles: Sequence[FloatArray] = ()) -> None:
    """Label curves and points. Call this once the figure's layout is final.

    A label that is far from its marker, or near another curve, is connected to its marker by a thin line.

    Args:
        axes: The axes that the items are drawn in.
        items: The curves and points to label.
        obstacles: Other lines that labels should not cover, each as data coordinates with shape `(n, 2)`.
    """
    scale = 72 / axes.figure.dpi
    frame, to_data = axes.bbox.get_points() * scale, axes.transData.inverted()
    markers = [axes.transData.transform(item.markers) * scale for item in items]
    lines = [_along(corners) for corners in markers]
    all_markers = np.vstack([np.empty((0, 2)), *markers])
    other_lines = (_along(axes.transData.transform(line) * scale) for line in obstacles)
    ink = np.vstack([*lines, *other_lines, *[all_markers] * 6])  # a marker weighs as much as six spots of a line
    taken = np.empty((0, 2, 2))

    def freedom(number: int) -> tuple[bool, bool, int]:
        neighbours = int((np.abs(all_markers - markers[number][-1]).max(1) < 40).sum())
        return not items[number].bold, len(markers[number]) > 1, -neighbours

    for number in sorted(range(len(items)), key=freedom):  # the most constrained label chooses first
        item, own = items[number], markers[number]
        weight = "bold" if item.bold else "normal"
        text = axes.text(0, 0, item.name, color=item.colour, size=9, weight=weight, ha="center", va="center", zorder=7)
        half_size = np.array(text.get_window_extent().size) * scale / 2 + 1
        marker, gap, angle = (a.ravel() for a in np.meshgrid(range(len(own)), _GAPS, range(len(_DIRECTIONS))))
        ends = own[marker] + gap[:, None] * _DIRECTIONS[angle]
        centres = ends + half_size * np.clip(2 * _DIRECTIONS[angle], -1, 1)
        centres = np.clip(centres, frame[0] + half_size, frame[1] - half_size)
        boxes = np.stack([centres - half_size, centres + half_size], 1)
        ends = np.clip(ends, boxes[:, 0], boxes[:, 1])
        other_curves = np.vstack([[-1e6, -1e6], *lines[:number], *lines[number + 1 :]])
        ambiguous = _distances(boxes, other_curves).min(1) < 9
        covered = ((boxes[:, None, 0] < taken[:, 1]) & (boxes[:, None, 1] > taken[:, 0])).all(2).sum(1)
        cost = gap + _COVERS_LABEL * covered + _COVERS_LINE * (_distances(boxes, ink) < 1.5).sum(1)
        cost += _NEAR_OTHER_CURVE * ambiguous + _NOT_AT_END * (marker < len(own) - 1)
        for spots in np.linspace(own[marker], ends, 8)[2:]:
            cost += _COVERS_LABEL // 10 * (_distances(taken, spots) == 0).sum(0)
            cost += _CROSSES_LINE * (_distances(np.stack([spots, spots], 1), other_curves) < 3).sum(1)
        best = cost.argmin()
        text.set_position(tuple(to_data.transform(centres[best] / scale)))
        taken = np.append(taken, boxes[best, None], 0)
        if gap[best] > _GAPS[0] or ambiguous[best]:
            connector = np.array([own[marker[best]], ends[best]])
            x, y = to_data.transform(connector / scale).T
            axes.plot(x, y, color=item.colour, lw=0.5, zorder=2, scalex=False, scaley=False)
            ink = np.vstack([ink, _along(connector)])
