"""Names beside a plot's curves and points, each in the nearest place that is free."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

_GAPS = (6, 15, 26, 42, 64, 92)  # in points, from a mark to its name
_TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
# A place costs its gap in points, and so much more for each of these.
_COVERED_NAME, _COVERED_INK, _CROSSED_INK, _STRANGER, _NOT_THE_END = 1000, 12, 2, 25, 4


class Labelled(NamedTuple):
    """Something drawn that wants a name. Coordinates are the data's."""

    name: str
    colour: str
    marks: np.ndarray  # (n, 2), joined by a line; the name stands by one of them, by preference the last
    bars: Sequence[np.ndarray] = ()  # (2, 2) each: other lines of its own, which no name should cover


def _along(corners: np.ndarray) -> np.ndarray:
    """Spots (m, 2) on the line through `corners` (n, 2), about 3 points apart."""
    return np.vstack([corners, *(np.linspace(a, b, int(np.hypot(*(b - a)) / 3) + 1) for a, b in pairwise(corners))])


def _distances(boxes: np.ndarray, spots: np.ndarray) -> np.ndarray:
    """(n, m), from `boxes` (n, 2, 2), each a lower and an upper corner, to `spots` (m, 2). It is 0 inside."""
    return np.maximum(np.maximum(boxes[:, None, 0] - spots, spots - boxes[:, None, 1]).max(2), 0)


def label_directly(axes: Axes, drawn: Sequence[Labelled], obstacles: Sequence[np.ndarray] = ()) -> None:
    """Name each of `drawn`, once the figure's layout is final. `obstacles` are other lines (n, 2) to keep clear of.

    A name that had to stand off, or stands near a stranger's mark, is tied to its own by a thin line.
    """
    scale = 72 / axes.figure.dpi
    frame, to_points = axes.bbox.get_points() * scale, lambda xy: axes.transData.transform(xy) * scale
    marks = [to_points(item.marks) for item in drawn]
    strokes = [*marks, *map(to_points, [*obstacles, *(bar for item in drawn for bar in item.bars)])]
    every_mark = np.vstack([np.empty((0, 2)), *marks])
    ink, taken = np.vstack([*map(_along, strokes), *[every_mark] * 6]), np.empty((0, 2, 2))

    def neighbours(number: int) -> int:
        return int((np.abs(every_mark - marks[number][-1]).max(1) < 40).sum())

    for number in sorted(range(len(drawn)), key=lambda n: (len(marks[n]) > 1, -neighbours(n))):  # least choice first
        item, own = drawn[number], marks[number]
        text = axes.text(0, 0, item.name, color=item.colour, size=9, ha="center", va="center", zorder=5)
        half = np.array(text.get_window_extent().size) * scale / 2 + 1
        which, gap, turn = (a.ravel() for a in np.meshgrid(range(len(own)), _GAPS, range(len(_DIRECTIONS))))
        ends = own[which] + gap[:, None] * _DIRECTIONS[turn]
        centres = ends + half * np.clip(2 * _DIRECTIONS[turn], -1, 1)
        boxes, ties = np.stack([centres - half, centres + half], 1), np.linspace(own[which], ends, 8)[2:]
        strangers = np.vstack([[-1e6, -1e6], *(_along(other) for other in marks if other is not own)])
        unclear = _distances(boxes, strangers).min(1) < 9
        covered = ((boxes[:, None, 0] < taken[:, 1]) & (boxes[:, None, 1] > taken[:, 0])).all(2).sum(1)
        outside = ((boxes[:, 0] < frame[0]) | (boxes[:, 1] > frame[1])).any(1)
        cost = gap + _COVERED_NAME * (covered + outside) + _COVERED_INK * (_distances(boxes, ink) < 1.5).sum(1)
        cost += _STRANGER * unclear + _NOT_THE_END * (which < len(own) - 1)
        for spots in ties:
            cost += _COVERED_NAME // 10 * (_distances(taken, spots) == 0).sum(0)
            cost += _CROSSED_INK * (np.abs(spots[:, None] - strangers).max(2) < 3).sum(1)
        best, to_data = cost.argmin(), lambda xy: axes.transData.inverted().transform(xy / scale)
        text.set_position(tuple(to_data(centres[best])))
        taken = np.append(taken, boxes[best, None], 0)
        if gap[best] > _GAPS[0] or unclear[best]:
            tie = np.array([own[which[best]], ends[best]])
            axes.plot(*to_data(tie).T, color=item.colour, lw=0.5, zorder=2, scalex=False, scaley=False)
            ink = np.vstack([ink, _along(tie)])
