"""The report's picture: win rate against time a game, with a named curve or point for each agent."""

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
        axes.plot(seconds, rates, ms=6.5, mfc="white", mew=1.3, zorder=4, **style)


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


def _labelled(axes: Axes, summary: Figures, curves: Curves, names: list[str]) -> list[Labelled]:
    """What of these curves lies within the axes."""
    found, (left, right), (low, high) = [], axes.get_xlim(), axes.get_ylim()
    for number, (name, (seconds, rates, lows, highs)) in enumerate(curves.items()):
        inside = (left < seconds) & (seconds < right) & (low < rates) & (rates < high)
        if name in names and inside.any():
            bars = [np.array([[seconds[0], lows[0]], [seconds[0], highs[0]]])] * (len(seconds) == 1)
            marks = np.column_stack([seconds, rates])[inside]
            found.append(Labelled(_caption(summary, name), look(number)["color"], marks, bars))
    return found


def plot(summary: Figures) -> dict[str, bytes]:
    """The picture, as "png" and "pdf"."""
    curves, files = _curves(summary), dict[str, bytes]()
    ceiling = summary.adjusted_ceiling or summary.ceiling  # like with like
    seconds, *rates = np.hstack([*curves.values()] or [[[1.0], [0.0], [0.0], [1.0]]])
    low, high = np.min(rates), max(np.max(rates), ceiling["interval"][1] if ceiling else 0)
    low, high = low - 0.04 * (high - low), high + 0.07 * (high - low)
    crowd = _crowd(curves, high - low)
    with drawing(11.5 if crowd else 7.5, 5.2 + 0.05 * max(0, len(curves) - 15), files) as figure:
        whole, *close_up = panels = figure.subplots(1, 1 + bool(crowd), squeeze=False)[0]
        _frame(whole, seconds, low, high, time_heading(summary))
        whole.set_ylabel(f"{'Luck-adjusted win' if summary.adjusted_ceiling else 'Win'} rate, with 95% intervals")
        for axes in close_up:
            floor = min(curves[name][1].max() for name in crowd)
            top = np.hstack([curves[name] for name in crowd])
            top = top[:, top[1] >= floor - 0.25 * _CROWDED_SHARE * (high - low)]
            room = max(np.median(top[3] - top[2]) * 0.7, 0.005)
            _frame(axes, top[0], top[1].min() - room, top[1].max() + room, time_heading(summary))
            axes.set_title("The strongest, enlarged", size=10)
            (left, right), (bottom, upper) = axes.get_xlim(), axes.get_ylim()
            left, right = max(left, whole.get_xlim()[0]), min(right, whole.get_xlim()[1])
            whole.fill_between([left, right], bottom, upper, facecolor="none", edgecolor="0.6", lw=0.7)
        for axes in panels:
            for number, curve in enumerate(curves.values()):
                _draw(axes, curve, number)
        lines = []
        if ceiling:
            whole.axhspan(*ceiling["interval"], color="0.9", lw=0, zorder=0)
            whole.axhline(rate := ceiling["win_rate"], color="0.3", lw=1, linestyle="--")
            deals = "all shuffles" if summary.adjusted_ceiling else "these deals"
            text = f"Ceiling: {rate:.1%} of {deals} can be won, seeing every card"
            whole.annotate(text, (0, rate), (5, 4), whole.get_yaxis_transform(), "offset points", size=9, color="0.3")
            lines = [np.column_stack([whole.get_xlim(), [level] * 2]) for level in (rate, rate + (high - low) / 35)]
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        label_directly(whole, _labelled(whole, summary, curves, list(curves)), lines)
        for axes in close_up:
            label_directly(axes, _labelled(axes, summary, curves, list(curves)))
    return files
