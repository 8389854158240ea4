"""A summary as tables of text, for the terminal and the report alike."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import rich.box
import rich.console
import rich.table

from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.support.intervals import rate_text


class Table(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


def _seconds(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.1f} ms"


def tables(summary: Figures) -> list[Table]:
    agents = [
        (
            label,
            f"{agent['games']:,}",
            rate_text(agent["wins"], agent["games"]),
            "?" if agent["share_of_winnable"] is None else f"{agent['share_of_winnable']:.1%}",
            f"{agent['cards_turned']:.1f}",
            f"{agent['moves']:.0f}",
            _seconds(agent["seconds"]),
        )
        for label, agent in summary.agents.items()
    ]
    pairs = [
        (
            f"{pair['first']} over {pair['second']}",
            f"{pair['games']:,}",
            "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * x for x in (pair["difference"], *pair["interval"]))),
        )
        for pair in summary.pairs
    ]
    recipes = [
        (", ".join(recipe["agents"]), *(f"{recipe[name]:.1%}" for name in ("mean", "deviation", "least", "most")))
        for recipe in summary.recipes
    ]
    every = [
        Table(
            "Fair agents", ("Agent", "Games", "Wins (95% interval)", "Of winnable", "Turned", "Moves", "A game"), agents
        ),
        Table("Paired differences", ("Pair", "Deals", "Points (95% interval)"), pairs),
        Table("Spread over training seeds", ("Runs of one recipe", "Mean", "Deviation", "Least", "Most"), recipes),
    ]
    return [table for table in every if table.rows]


def notes(summary: Figures) -> list[str]:
    lines = []
    if ceiling := summary.ceiling:
        rate = rate_text(ceiling["won"], ceiling["deals"], ceiling["unknown"])
        counts = "{won:,} won, {lost:,} proved lost, {unknown:,} undecided".format(**ceiling)
        lines.append(f"Ceiling, seeing every card: {rate} of {ceiling['deals']:,} deals; {counts}.")
        for run in ceiling["solvers"]:
            verdicts = ", ".join(f"{times:,} {verdict}" for verdict, times in run["outcomes"].items())
            lines.append(f"{run['agent']} took {_seconds(run['seconds'])} a deal: {verdicts}.")
    else:
        lines.append("No ceiling is known for these deals: name solver among the agents to get one.")
    for label, agent in summary.agents.items():
        if faults := [f"{agent['outcomes'][fault]:,} by {fault}" for fault in FAULTS if fault in agent["outcomes"]]:
            first = agent["faults"][0]
            lines.append(f"{label} lost {', '.join(faults)}; first on {first['deal']}: {first['error']}")
    return lines


def as_text(summary: Figures) -> str:
    text = io.StringIO()
    console = rich.console.Console(file=text, width=1000, markup=False, emoji=False, highlight=False, color_system=None)
    for _, (first, *others), rows in tables(summary):
        columns = (rich.table.Column(name, justify="right") for name in others)
        table = rich.table.Table(first, *columns, box=rich.box.MARKDOWN)
        for row in rows:
            table.add_row(*row)
        console.print(table)
    lines = [line.rstrip() for line in text.getvalue().splitlines()]
    return "\n".join([*lines, *notes(summary)]).replace("\n\n\n", "\n\n").strip()
