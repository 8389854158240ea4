"""The report's picture: win rates under the ceiling, and strength against time."""

from typing import Any

from matplotlib.ticker import FormatStrFormatter, NullFormatter, PercentFormatter

from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.findings import strength
from yukon_experiments.support.charts import drawing, look, short


def plot_files(summary: Figures) -> dict[str, bytes]:
    """As "png" and "pdf". The rows on the left are the key to the marks on the right, where labels would collide."""
    agents, files = summary.agents, dict[str, bytes]()
    with drawing(11, max(3.8, 1.2 + 0.3 * len(agents)), files) as figure:
        rows, race = figure.subplots(1, 2)
        budgets: dict[str, list[Any]] = {}
        for row, agent in enumerate(agents.values()):
            (rate, (low, high)), seconds = strength(agent), max(agent["seconds"], 1e-6)
            error = [[max(0, rate - low)], [max(0, high - rate)]]
            rows.barh(row, rate, color=look(row)["color"], alpha=0.18)
            rows.errorbar(rate, row, xerr=error, capsize=3, **look(row))
            rows.annotate(f"{rate:.1%}", (min(high, 1), row), (8, 0), textcoords="offset points", va="center")
            race.errorbar(seconds, rate, yerr=error, capsize=3, **look(row))
            budgets.setdefault(agent["name"], []).append((seconds, rate))
        for points in budgets.values():
            race.plot(*zip(*sorted(points), strict=True), color="0.7", zorder=1)
        race.set_ylim(race.get_ylim())  # as the agents need it: a far ceiling would flatten a curve of budgets
        if ceiling := summary.ceiling:
            for band, line in ((rows.axvspan, rows.axvline), (race.axhspan, race.axhline)):
                band(*ceiling["interval"], color="0.9", zorder=0)
                mark = line(ceiling["win_rate"], color="0.3", linestyle="--")
            figure.legend([mark], [f"winnable: {ceiling['win_rate']:.1%}"], loc="outside lower center", frameon=False)
        judged = [bool(agent["adjusted"]) for agent in agents.values()]
        kind = " less luck" + " where known" * (not all(judged)) if any(judged) else ""
        rows.set_yticks(range(len(agents)), map(short, agents))
        rows.invert_yaxis()
        rows.set(xlim=(0, 1), title=f"Games won{kind}, with 95% intervals")
        rows.xaxis.set_major_formatter(PercentFormatter(1))
        times = [max(agent["seconds"], 1e-6) for agent in agents.values()] or [1.0]
        race.set(xscale="log", xlim=(min(times) / 4, max(times) * 4))
        race.set(xlabel="seconds a game", title="Strength against time")
        race.xaxis.set_major_formatter(FormatStrFormatter("%g"))
        race.xaxis.set_minor_formatter(NullFormatter())
        race.yaxis.set_major_formatter(PercentFormatter(1))
    return files


def plot(summary: Figures) -> bytes:
    """The PNG."""
    return plot_files(summary)["png"]
