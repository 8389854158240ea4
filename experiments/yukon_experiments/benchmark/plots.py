"""The plot of a benchmark's report: win rate against cost, with a labelled curve or point for each agent."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from yukon_env.arrays import FloatArray
from yukon_env.rules import Rules
from yukon_experiments.benchmark.agent_figures import cost_of
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.findings import measure_text
from yukon_experiments.benchmark.tables import time_heading
from yukon_experiments.support.charts import NARROW_INCHES, line_style, shortened
from yukon_experiments.support.direct_labels import Labelled, label_directly

_HIGHLIGHT = "#e00020"
# If this many curves reach the top share of the y axis, a second panel enlarges them.
_CROWD, _CROWDED_SHARE = 4, 0.12
# With more labels than this, in all or at similar costs, a second panel lists the single points instead.
_MAX_LABELS, _MAX_LABELS_AT_ONE_COST = 16, 6


class _Series(NamedTuple):
    """A curve, a point, or a horizontal line for an agent that has no position on the x axis."""

    name: str
    costs: FloatArray  # NaN for a horizontal line
    rates: FloatArray
    lower: FloatArray
    upper: FloatArray
    style: dict[str, Any]
    highlighted: bool

    @property
    def is_line(self) -> bool:
        return bool(np.isnan(self.costs[0]))


def _all_series(summary: Figures, max_length: int) -> list[_Series]:
    curves: dict[str, list[str]] = {}
    for name, labels in summary.curves.items():
        placed = [label for label in labels if cost_of(summary.agents[label], summary.x_axis)]
        curves |= {name: placed} if len(placed) > 1 else {label: [label] for label in placed}
        curves |= {label: [label] for label in labels if label not in placed}
    highlighted = {name for name, labels in curves.items() if any(summary.agents[a]["highlighted"] for a in labels)}
    series: list[_Series] = []
    # Adding one's own agent leaves the styles of the others unchanged. Curves get the most distinct styles.
    for number, name in enumerate(sorted(curves, key=lambda name: (name in highlighted, len(curves[name]) == 1))):
        agents = [summary.agents[label] for label in curves[name]]
        costs = np.array([cost_of(agent, summary.x_axis) or np.nan for agent in agents])
        rates, lower, upper = np.array([(a["score"]["mean"], *(a["score"]["interval"] or (0, 1))) for a in agents]).T
        style = line_style(number)
        if name in highlighted and not any(other.highlighted for other in series):
            style["color"] = _HIGHLIGHT
        series.append(_Series(shortened(name, max_length), costs, rates, lower, upper, style, name in highlighted))
    return series


def _point_style(series: _Series) -> dict[str, Any]:
    if series.highlighted:
        return series.style | {"markersize": 9, "markeredgecolor": "black", "zorder": 6}
    return series.style | {"markersize": 6.5, "markerfacecolor": "white", "markeredgewidth": 1.3, "zorder": 4}


def _draw_series(axes: Axes, series: _Series) -> tuple[FloatArray, FloatArray]:
    """Draw a series. Return the `(n, 2)` places for its label, and the `(m, 2)` line that labels should not cover."""
    colour, width = series.style["color"], 2.4 if series.highlighted else 1.4
    if series.is_line:
        axes.axhspan(series.lower[0], series.upper[0], color=colour, alpha=0.08, lw=0)
        axes.axhline(series.rates[0], color=colour, lw=width, linestyle=series.style["linestyle"], zorder=2)
        line = np.column_stack([np.geomspace(*axes.get_xlim(), 8), [series.rates[0]] * 8])
        return line[1:-1], line
    places = np.column_stack([series.costs, series.rates])
    if len(places) == 1:
        axes.vlines(series.costs, series.lower, series.upper, colour, lw=width, zorder=3)
        axes.plot(series.costs, series.rates, **_point_style(series))
        return places, np.column_stack([np.repeat(series.costs, 2), [*series.lower, *series.upper]])
    axes.fill_between(series.costs, series.lower, series.upper, color=colour, alpha=0.11, lw=0)
    axes.plot(series.costs, series.rates, lw=width, ms=3 * width, zorder=6 if series.highlighted else 3, **series.style)
    return places, places


def _draw_panel(axes: Axes, every: list[_Series], unlabelled: list[_Series]) -> tuple[list[Labelled], list[FloatArray]]:
    """Draw the series, and return the arguments of `label_directly` for those that are inside the axes."""
    labels, obstacles = [], []
    corners = np.column_stack([axes.get_xlim(), axes.get_ylim()])
    for series in every:
        places, line = _draw_series(axes, series)
        inside = places[((corners[0] < places) & (places < corners[1])).all(1)]
        obstacles.append(line.clip(*corners))
        if len(inside) and not any(series is other for other in unlabelled):
            labels.append(Labelled(series.name, series.style["color"], inside, series.highlighted))
    return labels, obstacles


def _set_up_axes(axes: Axes, summary: Figures, costs: FloatArray, lower: float, upper: float, narrow: bool) -> None:
    cheapest, dearest = (1.0, 1.0) if np.isnan(costs).all() else (np.nanmin(costs), np.nanmax(costs))
    margin = max(2.0, (dearest / cheapest) ** 0.09)
    axes.set(xscale="log", xlim=(cheapest / margin, dearest * margin), ylim=(lower, upper))
    few_ticks = dearest > (8 if narrow else 50) * cheapest
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if few_ticks else (1, 2, 5), numticks=12))
    if summary.x_axis == "time":
        axes.set_xlabel(time_heading(summary))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g} s" if x >= 0.1 else f"{x * 1000:g} ms"))
    else:
        axes.set_xlabel("Simulations per game" if summary.x_axis == "simulations" else "Training steps")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_locator(MaxNLocator(9, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if upper - lower > 0.06 else 1))
    axes.tick_params(labelsize=9)
    axes.grid(color="0.92", lw=0.6)
    axes.set_axisbelow(True)


def _draw_list(axes: Axes, points: list[_Series], title: str) -> None:
    """Draw one labelled row for each point, strongest on top, with the markers that the points have in the plot."""
    ranked = sorted(points, key=lambda series: series.rates[0])
    for row, series in enumerate(ranked):
        axes.hlines(row, series.lower, series.upper, series.style["color"], lw=1.2)
        axes.plot(series.rates, row, **_point_style(series))
    axes.set_yticks(range(len(ranked)), [series.name for series in ranked], size=9)
    for series, label in zip(ranked, axes.get_yticklabels(), strict=True):
        label.set_fontweight("bold" if series.highlighted else "normal")
    axes.set(ylim=(-0.7, len(ranked) - 0.3), xlabel=title)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="x", color="0.92", lw=0.6)


def _listed_points(every: list[_Series]) -> list[_Series]:
    """Return the single points if there is no room to label each of them, as with the many runs of a sweep."""
    points = [series for series in every if len(series.rates) == 1]
    costs = np.log2([series.costs[0] for series in points])
    at_one_cost = max(((np.abs(costs - cost) < 1).sum() for cost in costs), default=0)
    return (
        points if len(every) > _MAX_LABELS or max(at_one_cost, np.isnan(costs).sum()) > _MAX_LABELS_AT_ONE_COST else []
    )


def _crowd(every: list[_Series], span: float) -> list[_Series]:
    """Return the strongest series if the whole plot cannot tell them apart, and highlighted series near them."""
    best = max((series.rates.max() for series in every), default=0)
    crowd = [s for s in every if s.rates.max() > best - _CROWDED_SHARE * span * (2 if s.highlighted else 1)]
    return crowd if len(crowd) >= _CROWD else []


def _enlarge(axes: Axes, whole: Axes, summary: Figures, crowd: list[_Series], narrow: bool) -> None:
    """Fit `axes` around the best points of the crowd, and outline that region in `whole`."""
    costs, rates, lower, upper = np.hstack([[s.costs, s.rates, s.lower, s.upper] for s in crowd])
    shown = rates >= min(series.rates.max() for series in crowd) - 0.25 * _CROWDED_SHARE * np.ptp(whole.get_ylim())
    margin = max(0.7 * float(np.median((upper - lower)[shown])), 0.005)
    _set_up_axes(axes, summary, costs[shown], rates[shown].min() - margin, rates.max() + margin, narrow)
    axes.set_title("The strongest, enlarged", size=10)
    whole.fill_between(axes.get_xlim(), *axes.get_ylim(), facecolor="none", edgecolor="0.6", lw=0.7)


def _draw_ceiling(axes: Axes, summary: Figures, narrow: bool) -> list[FloatArray]:
    """Draw the ceiling of the plotted measure, and return `(2, 2)` lines that labels should not cover."""
    ceiling = summary.adjusted_ceiling or summary.ceiling
    if not ceiling:
        return []
    rate = ceiling["win_rate"]
    if summary.judge and Rules(**summary.rules).is_mini:
        text = f"Ceiling: optimal play wins {rate:.1%}"
    else:
        text = f"Ceiling: {rate:.1%} of {'all shuffles' if summary.judge else 'these deals'}"
        text += "" if narrow else " can be won, seeing every card"
        axes.axhspan(*ceiling["interval"] or (rate, rate), color="0.9", lw=0, zorder=0)
    axes.axhline(rate, color="0.3", lw=1, linestyle="--")
    axes.annotate(text, (0, rate), (5, 4), axes.get_yaxis_transform(), "offset points", size=9, color="0.3")
    return [np.column_stack([axes.get_xlim(), [level] * 2]) for level in (rate, rate + np.ptp(axes.get_ylim()) / 35)]


def draw(summary: Figures, figure: Figure, narrow: bool) -> None:
    """Draw the plot of `summary` on an empty `figure`. With `narrow`, the panels are stacked to fit a phone."""
    every, ceiling = _all_series(summary, 24 if narrow else 36), summary.adjusted_ceiling or summary.ceiling
    lower = min((series.lower.min() for series in every), default=0.0)
    upper = max((series.upper.max() for series in every), default=1.0)
    if ceiling and ceiling["interval"]:
        upper = max(upper, ceiling["interval"][1])
    lower, upper = lower - 0.04 * (upper - lower), upper + 0.07 * (upper - lower)
    listed = _listed_points(every)
    crowd = [] if listed else _crowd(every, upper - lower)
    count, height = 2 if listed or crowd else 1, max(4.0 if narrow else 5.2, 1 + 0.2 * len(listed))
    figure.set_size_inches((NARROW_INCHES, count * height) if narrow else (3.5 + 4 * count, height))
    if narrow:  # subfigures, so that a list's long labels do not narrow the plot above it
        whole, *side = (part.subplots() for part in figure.subfigures(count, 1, squeeze=False).flat)
    else:
        whole, *side = figure.subplots(1, count, squeeze=False).flat

    _set_up_axes(whole, summary, np.hstack([np.nan, *(series.costs for series in every)]), lower, upper, narrow)
    whole.set_ylabel(measure_text(summary))
    ceiling_lines = _draw_ceiling(whole, summary, narrow)
    # Where room is short, what the second panel names has no label in the first, except for the user's own agents.
    few_highlighted = sum(series.highlighted for series in every) <= _MAX_LABELS_AT_ONE_COST
    named_elsewhere = listed or (crowd if narrow or len(crowd) > 2 * _CROWD else [])
    unlabelled = [series for series in named_elsewhere if not (series.highlighted and few_highlighted)]
    labels, obstacles = _draw_panel(whole, every, unlabelled)
    panels = [(whole, labels, obstacles + ceiling_lines)]
    if listed:
        _draw_list(side[0], listed, "Win rate" if narrow else measure_text(summary))
    elif crowd:
        _enlarge(side[0], whole, summary, crowd, narrow)
        panels.append((side[0], *_draw_panel(side[0], every, [])))
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for panel in panels:
        label_directly(*panel)
