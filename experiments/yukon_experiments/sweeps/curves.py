"""A sweep's picture: the learning curves of its settings."""

import csv
from pathlib import Path

import numpy as np
from matplotlib.ticker import EngFormatter, PercentFormatter

from yukon_experiments.support.charts import drawing, look, short

_CURVES = {"evaluation_win_rate": "Evaluations (best moves)", "train_win_rate": "Training games (sampled moves)"}


def _logged(run: Path, x: str, y: str) -> np.ndarray:
    """Two columns of a run's log; empty if a spreadsheet kept it from being written, or has saved it in its own way."""
    try:
        with (run / "progress.csv").open(encoding="utf-8-sig") as stream:
            return np.array([(float(row[x]), float(row[y])) for row in csv.DictReader(stream) if row[y]]).T
    except (OSError, KeyError, TypeError, ValueError):
        return np.empty(0)


def band(curves: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Places along the axis that all curves reach, and each curve's height there."""
    first, last = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    places = np.linspace(first, max(first, last), max(len(x) for x, _ in curves))
    return places, np.array([np.interp(places, *curve) for curve in curves])


def plot_curves(settings: dict[str, list[Path]]) -> dict[str, bytes]:
    """From the run folders of each setting, by its label. Gives the picture as "png" and "pdf"."""
    files, key = dict[str, bytes](), {}
    with drawing(11, 6.8 + 0.12 * len(settings), files) as figure:
        for row, (y, title) in zip(figure.subplots(2, 2, sharey="row"), _CURVES.items(), strict=True):
            for axes, x in zip(row, ("steps", "seconds"), strict=True):
                for number, (label, runs) in enumerate(settings.items()):
                    if curves := [curve for run in runs if (curve := _logged(run, x, y)).size]:
                        places, heights = band(curves)
                        [key[label]] = axes.plot(
                            places, heights.mean(0), markevery=len(places) // 9 + 1, **look(number)
                        )
                        axes.fill_between(
                            places, heights.min(0), heights.max(0), color=key[label].get_color(), alpha=0.2, lw=0
                        )
                axes.set(title=title, xlabel=f"{x} of training", xlim=(0, None))
                axes.xaxis.set_major_formatter(EngFormatter(sep=""))
                axes.yaxis.set_major_formatter(PercentFormatter(1))
                axes.grid(alpha=0.3)
            row[0].set_ylabel("games won")
        title = "Mean over seeds; a band runs from the worst seed to the best"
        figure.legend(
            key.values(),
            [short(label, 60) for label in key],
            loc="outside lower center",
            ncols=2,
            handlelength=4,
            title=title,
            frameon=False,
        )
    return files
