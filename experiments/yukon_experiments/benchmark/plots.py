"""The report's picture: win rate against time a game, with a named curve or point for each agent."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from yukon_experiments.benchmark.against_time import time_of
from yukon_experiments.benchmark.comparisons import strength
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.tables import time_heading
from yukon_experiments.support.charts import drawing, look, short
from yukon_experiments.support.direct_labels import Labelled, label_directly

_CROWD, _CROWDED_SHARE = 4, 0.09  # this many agents in that share of the axis, at the top, get a panel of their own
_MAX_NAMES, _MAX_IN_A_HEAP = 16, 6  # beyond these, in all or at like times, the points' names stand in rows
_HOLLOW: Any = {"markersize": 6.5, "markerfacecolor": "white", "markeredgewidth": 1.3, "zorder": 4}

Curves = dict[str, np.ndarray]  # by name, (4, n): seconds, rates, and the low and high ends of their intervals


def _curves(summary: Figures) -> Curves:
    """The true curves come first, and so get the most distinct looks."""
    found = {}
    for name, labels in sorted(summary.curves.items(), key=lambda curve: len(curve[1]) == 1):
        agents = [summary.agents[label] for label in labels]
        found[name] = np.array([(time_of(a), strength(a)[0], *strength(a)[1]) for a in agents]).T
    return found


def _caption(summary: Figures, name: str) -> str:
    plain = summary.adjusted_ceiling and not all(summary.agents[label]["adjusted"] for label in summary.curves[name])
    return short(name, 36) + " (plain wins)" * bool(plain)


def _draw(axes: Axes, curve: np.ndarray, number: int) -> None:
    (seconds, rates, lows, highs), style = curve, look(number)
    if len(seconds) > 1:
        axes.fill_between(seconds, lows, highs, color=style["color"], alpha=0.11, lw=0)
        axes.plot(seconds, rates, lw=1.5, ms=4.5, zorder=3, **style)
    else:
        axes.vlines(seconds, lows, highs, style["color"], lw=1.2, zorder=3)
        axes.plot(seconds, rates, **_HOLLOW, **style)


def _frame(axes: Axes, seconds: np.ndarray, low: float, high: float, title: str) -> None:
    room = max(2.0, (seconds.max() / seconds.min()) ** 0.09)
    axes.set(xscale="log", xlim=(seconds.min() / room, seconds.max() * room), ylim=(low, high), xlabel=title)
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if seconds.max() > 50 * seconds.min() else (1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g} s" if x >= 0.1 else f"{x * 1000:g} ms"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_locator(MaxNLocator(9, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if high - low > 0.06 else 1))
    axes.grid(color="0.92", lw=0.6)
    axes.set_axisbelow(True)


def _crowd(curves: Curves, span: float) -> list[str]:
    """The strongest agents, if the whole picture cannot tell them apart."""
    best = {name: curve[1].max() for name, curve in curves.items()}
    crowd = [name for name, rate in best.items() if rate > max(best.values()) - _CROWDED_SHARE * span]
    return crowd if len(crowd) >= _CROWD else []


def _is_heaped(curves: Curves) -> bool:
    """Whether there is no room for a name at each point, as with the many runs of a sweep."""
    times = np.log2([curve[0, 0] for curve in curves.values() if curve.shape[1] == 1])
    return len(curves) > _MAX_NAMES or any((np.abs(times - time) < 1).sum() > _MAX_IN_A_HEAP for time in times)


def _draw_all(axes: Axes, curves: Curves, captions: dict[str, str]) -> list[Labelled]:
    """Draws those that have a mark within the axes. Gives the ones of them that have a caption."""
    drawn, (left, right), (low, high) = [], axes.get_xlim(), axes.get_ylim()
    for number, (name, curve) in enumerate(curves.items()):
        seconds, rates, lows, highs = curve
        if (inside := (left < seconds) & (seconds < right) & (low < rates) & (rates < high)).any():
            _draw(axes, curve, number)
            bars = [np.array([[seconds[0], lows[0]], [seconds[0], highs[0]]])] * (len(seconds) == 1)
            if name in captions:
                drawn.append(Labelled(captions[name], look(number)["color"], curve[:2, inside].T, bars))
    return drawn


def _draw_rows(axes: Axes, curves: Curves, captions: dict[str, str]) -> None:
    """A row for each captioned point, strongest first: the key to the same marks in the other panel."""
    ranked, numbers = sorted(captions, key=lambda name: curves[name][1, 0]), {name: n for n, name in enumerate(curves)}
    for row, name in enumerate(ranked):
        (_, rate, low, high), style = curves[name][:, 0], look(numbers[name])
        axes.hlines(row, low, high, style["color"], lw=1.2)
        axes.plot(rate, row, **_HOLLOW, **style)
    axes.set_yticks(range(len(ranked)), [captions[name] for name in ranked], size=9)
    axes.set_ylim(-0.7, len(ranked) - 0.3)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="x", color="0.92", lw=0.6)


def _enlarge(axes: Axes, whole: Axes, crowd: list[np.ndarray]) -> None:
    """Frames `axes` around the best marks of the crowd, and outlines that part of `whole`."""
    marks, span = np.hstack(crowd), np.ptp(whole.get_ylim())
    marks = marks[:, marks[1] >= min(curve[1].max() for curve in crowd) - 0.25 * _CROWDED_SHARE * span]
    room = max(0.7 * float(np.median(marks[3] - marks[2])), 0.005)
    _frame(axes, marks[0], marks[1].min() - room, marks[1].max() + room, whole.get_xlabel())
    axes.set_title("The strongest, enlarged", size=10)
    whole.fill_between(axes.get_xlim(), *axes.get_ylim(), facecolor="none", edgecolor="0.6", lw=0.7)


def _draw_ceiling(axes: Axes, ceiling: dict[str, Any], deals: str) -> list[np.ndarray]:
    """Gives lines (2, 2) along it and its caption, for names to keep clear of."""
    axes.axhspan(*ceiling["interval"], color="0.9", lw=0, zorder=0)
    axes.axhline(rate := ceiling["win_rate"], color="0.3", lw=1, linestyle="--")
    text = f"Ceiling: {rate:.1%} of {deals} can be won, seeing every card"
    axes.annotate(text, (0, rate), (5, 4), axes.get_yaxis_transform(), "offset points", size=9, color="0.3")
    return [np.column_stack([axes.get_xlim(), [level] * 2]) for level in (rate, rate + np.ptp(axes.get_ylim()) / 35)]


def plot(summary: Figures) -> dict[str, bytes]:
    """The picture, as "png" and "pdf"."""
    curves, files, adjusted = _curves(summary), dict[str, bytes](), bool(summary.adjusted_ceiling)
    ceiling = summary.adjusted_ceiling or summary.ceiling  # like with like
    marks = np.hstack([*curves.values()] or [np.array([[1.0], [0], [0], [1]])])
    low, high = marks[1:].min(), max(marks[1:].max(), ceiling["interval"][1] if ceiling else 0)
    low, high = low - 0.04 * (high - low), high + 0.07 * (high - low)
    captions, heaped = {name: _caption(summary, name) for name in curves}, _is_heaped(curves)
    rows = {name: captions.pop(name) for name, curve in curves.items() if heaped and curve.shape[1] == 1}
    crowd = [] if rows else _crowd(curves, high - low)
    with drawing(11.5 if rows or crowd else 7.5, max(5.2, 1 + 0.2 * len(rows)), files) as figure:
        whole, *side = figure.subplots(1, 2 if rows or crowd else 1, squeeze=False)[0]
        _frame(whole, marks[0], low, high, time_heading(summary))
        whole.set_ylabel(f"{'Luck-adjusted win' if adjusted else 'Win'} rate, with 95% intervals")
        lines = _draw_ceiling(whole, ceiling, "all shuffles" if adjusted else "these deals") if ceiling else []
        panels = [(whole, _draw_all(whole, curves, captions), lines)]
        if rows:
            _draw_rows(side[0], curves, rows)
            side[0].set_xlabel(whole.get_ylabel())
        elif crowd:
            _enlarge(side[0], whole, [curves[name] for name in crowd])
            panels.append((side[0], _draw_all(side[0], curves, captions), []))
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        for panel in panels:
            label_directly(*panel)
    return files
