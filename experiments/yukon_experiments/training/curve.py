"""Drawing the learning curve of a run."""

import io

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from yukon_agents.networks.progress import Row


def curve_png(log: list[Row]) -> bytes:
    """Return a PNG picture of the win rates in a run's log, against its steps."""
    figure, minutes = Figure((6.4, 3.4), dpi=110, layout="constrained"), log[-1]["seconds"] / 60 if log else 0
    axes = figure.subplots()
    for column, label, style in (
        ("train_win_rate", "training games, with sampled moves", "-"),
        ("evaluation_win_rate", "evaluation games, with the best moves", "o-"),
    ):
        if rows := [row for row in log if column in row]:
            axes.plot([row["steps"] for row in rows], [row[column] for row in rows], style, label=label)
            axes.legend(loc="lower right", frameon=False)
    axes.set(xlabel="steps", ylabel="games won", title=f"{minutes:.1f} minutes of training")
    axes.set(xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()
