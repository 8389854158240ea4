"""The report's picture: win rates under the ceiling, and strength against time."""

import io
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, NullFormatter, PercentFormatter

from yukon_experiments.benchmark.figures import Figures

_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


def _short(label: str) -> str:
    return label if len(label) <= 32 else f"...{label[-29:]}"


def plot(summary: Figures) -> bytes:
    """A PNG. An agent's budgets share a colour, and a line joins them."""
    agents, picture = summary.agents, io.BytesIO()
    names = list(dict.fromkeys(agent["name"] for agent in agents.values()))
    by_time = sorted(agents, key=lambda label: agents[label]["seconds"])
    with matplotlib.rc_context(_STYLE):
        figure = Figure((11, max(3.8, 1.2 + 0.3 * len(agents))), dpi=110, layout="constrained")
        bars, race = figure.subplots(1, 2)
        for row, (label, agent) in enumerate(agents.items()):
            rate, (low, high), colour = agent["win_rate"], agent["interval"], f"C{names.index(agent['name']) % 10}"
            error = [[max(0, rate - low)], [max(0, high - rate)]]
            bars.barh(row, rate, xerr=error, color=colour, capsize=3)
            bars.annotate(f"{rate:.1%}", (high, row), (5, 0), textcoords="offset points", va="center")
            point = max(agent["seconds"], 1e-6), rate
            race.errorbar(*point, yerr=error, fmt="o", color=colour, capsize=3)
            above = rate < 0.15 or by_time.index(label) % 2  # clear of the axis, and of the neighbours' labels
            race.annotate(_short(label), point, (4, 12 if above else -20), textcoords="offset points", fontsize=8)
        for number, name in enumerate(names):
            points = sorted((max(a["seconds"], 1e-6), a["win_rate"]) for a in agents.values() if a["name"] == name)
            race.plot(*zip(*points, strict=True), color=f"C{number % 10}")
        if ceiling := summary.ceiling:
            for band, line in ((bars.axvspan, bars.axvline), (race.axhspan, race.axhline)):
                band(*ceiling["interval"], color="0.88", zorder=0)
                line(ceiling["win_rate"], color="0.3", linestyle="--", label=f"winnable: {ceiling['win_rate']:.1%}")
            race.legend(loc="lower right", frameon=False)
        bars.set_yticks(range(len(agents)), map(_short, agents))
        bars.invert_yaxis()
        bars.set(xlim=(0, 1), title="Games won, with 95% intervals")
        bars.xaxis.set_major_formatter(PercentFormatter(1))
        race.set(xscale="log", ylim=(0, 1), xlabel="seconds a game", title="Strength against time")
        times = [max(agent["seconds"], 1e-6) for agent in agents.values()] or [1.0]
        race.set_xlim(min(times) / 4, max(times) * 8)
        race.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        race.xaxis.set_minor_formatter(NullFormatter())
        race.yaxis.set_major_formatter(PercentFormatter(1))
        figure.savefig(picture, format="png")
    return picture.getvalue()
