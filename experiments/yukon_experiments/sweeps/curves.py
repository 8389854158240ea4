"""The plot of a sweep: the learning curves of its settings."""

import csv
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from yukon_env.arrays import FloatArray
from yukon_experiments.support.charts import NARROW_INCHES, line_style, shortened

_TITLES = {"evaluation_win_rate": "Evaluations (best moves)", "train_win_rate": "Training games (sampled moves)"}


def _logged(run: Path, x: str, y: str) -> FloatArray:
    """Return two columns of a run's log with shape `(2, n)`, or an empty array if the log is missing or unreadable."""
    try:
        with (run / "progress.csv").open(encoding="utf-8-sig") as stream:
            return np.array([(float(row[x]), float(row[y])) for row in csv.DictReader(stream) if row[y]]).T
    except (OSError, KeyError, TypeError, ValueError):
        return np.empty(0)


def band(curves: list[FloatArray]) -> tuple[FloatArray, FloatArray]:
    """Interpolate curves at common x values, within the range that all of them cover.

    Args:
        curves: The x and y values of each curve, with shape `(2, n)`.

    Returns:
        The x values with shape `(m,)`, and the y values with shape `(curves, m)`.
    """
    first, last = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    places = np.linspace(first, max(first, last), max(len(x) for x, _ in curves))
    return places, np.array([np.interp(places, *curve) for curve in curves])


def draw_curves(settings: dict[str, list[Path]], figure: Figure, narrow: bool) -> None:
    """Draw each setting's win rate during training, against steps and against time.

    Args:
        settings: The run folders of each setting, by label.
        figure: An empty figure.
        narrow: Whether to stack the panels, to fit a phone.
    """
    figure.set_size_inches((NARROW_INCHES, 10 + 0.24 * len(settings)) if narrow else (11, 6.8 + 0.12 * len(settings)))
    panels, lines = figure.subplots(4, 1) if narrow else figure.subplots(2, 2, sharey="row"), {}
    for axes, (y, x) in zip(panels.flat, product(_TITLES, ("steps", "seconds")), strict=True):
        for number, (label, runs) in enumerate(settings.items()):
            if curves := [curve for run in runs if (curve := _logged(run, x, y)).size]:
                (places, rates), style = band(curves), line_style(number)
                [lines[label]] = axes.plot(places, rates.mean(0), markevery=len(places) // 9 + 1, **style)
                axes.fill_between(places, rates.min(0), rates.max(0), color=style["color"], alpha=0.2, lw=0)
        axes.set(xlabel=f"Training {x}", ylabel="Win rate", xlim=(0, None))
        axes.set_title(_TITLES[y], size=10)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.3)
    figure.legend(
        lines.values(),
        [shortened(label, 32 if narrow else 60) for label in lines],
        loc="outside lower center",
        ncols=1 if narrow else 2,
        handlelength=4,
        title="Mean over seeds, with the range as a band",
        frameon=False,
    )
