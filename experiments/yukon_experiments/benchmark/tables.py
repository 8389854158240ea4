"""A summary as tables: of text for people, and of numbers for programs."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from yukon_experiments.benchmark.against_time import time_of
from yukon_experiments.benchmark.comparisons import strength
from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.findings import shown_pairs, training_text, varies_time
from yukon_experiments.benchmark.losses import CAUSES
from yukon_experiments.support.intervals import points_text, rate_text, share_text
from yukon_experiments.support.tabulating import Table, rounded_text, seconds_text, with_interval

_MAX_KINDS_OF_WORK = 5


def time_heading(summary: Figures) -> str:
    """What `time_of` gives for these agents."""
    return "CPU time a game" if all(agent["cpu_seconds"] for agent in summary.agents.values()) else "Time a game"


def _adjusted_cell(summary: Figures, figures: dict[str, Any], text: Callable[..., str], key: str) -> list[str]:
    """No cell at all if no agent has a luck-adjusted win rate."""
    adjusted = figures["adjusted"]
    return [text(adjusted[key], adjusted["interval"]) if adjusted else "n/a"] * bool(summary.adjusted_ceiling)


def _agents(summary: Figures) -> Table:
    rows = [
        (
            label,
            f"{agent['games']:,}",
            *_adjusted_cell(summary, agent, share_text, "mean"),
            rate_text(agent["wins"], agent["games"]),
            "?" if agent["share_of_winnable"] is None else f"{agent['share_of_winnable']:.1%}",
            f"{agent['cards_turned']:.1f}",
            f"{agent['moves']:.0f}",
            seconds_text(time_of(agent)),
        )
        for label, agent in summary.agents.items()
    ]
    rates = *["Luck-adjusted win rate"] * bool(summary.adjusted_ceiling), "Wins (95% interval)", "Of winnable"
    return Table("Fair agents", ("Agent", "Games", *rates, "Cards turned", "Moves", time_heading(summary)), rows)


def _leaders(summary: Figures) -> Table:
    rows = [
        (
            seconds_text(row["seconds"]),
            row["first"],
            row["second"],
            share_text(strength(summary.agents[row["first"]])[0], None),
            points_text(row["difference"], row["joint_interval"]),
            "yes" if row["settled"] else "no",
        )
        for row in summary.leaders * varies_time(summary)
    ]
    header = time_heading(summary), "Leader", "Best other agent", "Leader wins", "Lead in points", "Settled"
    return Table("Who leads at which time", header, rows, names=3)


def pair_table(summary: Figures, pairs: list[dict[str, Any]]) -> Table:
    """A row for each of `pairs`."""
    rows = [
        (
            f"{pair['first']} over {pair['second']}",
            f"{pair['games']:,}",
            *_adjusted_cell(summary, pair, points_text, "difference"),
            points_text(pair["difference"], pair["interval"]),
            "yes" if pair["settled"] else "no",
        )
        for pair in pairs
    ]
    leads = *["Luck-adjusted lead"] * bool(summary.adjusted_ceiling), "Points (95% interval)"
    return Table("Paired differences", ("Pair", "Deals", *leads, "Settled"), rows)


def _kinds_of_work(summary: Figures) -> list[str]:
    """The commonest first."""
    return [kind for kind, _ in Counter(k for agent in summary.agents.values() for k in agent["work"]).most_common()]


def _costs(summary: Figures) -> Table:
    kinds = _kinds_of_work(summary)[:_MAX_KINDS_OF_WORK]
    trained = any(agent["training"] for agent in summary.agents.values())
    rows = [
        (
            label,
            seconds_text(agent["seconds"]),
            *(rounded_text(agent["work"][kind]) if kind in agent["work"] else "" for kind in kinds),
            *[training_text(agent) if agent["training"] else ""] * trained,
        )
        for label, agent in summary.agents.items()
        if agent["work"].keys() - {"decisions"} or agent["training"]
    ]
    header = "Agent", "A game by the clock", *(kind.capitalize() for kind in kinds), *["Training, once"] * trained
    return Table("Work in a game", header, rows)


def _losses(summary: Figures) -> Table:
    def share(cause: dict[str, Any], in_full: bool) -> str:
        low, high = cause["interval"]
        return f"{cause['share']:.0%}" + f" ({low:.0%} to {high:.0%})" * (in_full and high - low > 0.01)

    rows = [
        (
            label,
            f"{traced['losses']:,}",
            f"{traced['examined']:,}",
            *(share(traced["causes"][cause], cause in CAUSES[:3]) for cause in CAUSES),
            str(traced["median_fatal"] or "n/a"),
        )
        for label, traced in summary.losses.items()
    ]
    causes = "Unwinnable", "A mistake", "Bad luck", "Unfinished", "Undecided"
    return Table("Where the losses come from", ("Agent", "Losses", "Examined", *causes, "Fatal move"), rows)


def _recipes(summary: Figures) -> Table:
    rows = [
        (", ".join(recipe["agents"]), *(f"{recipe[name]:.1%}" for name in ("mean", "deviation", "least", "most")))
        for recipe in summary.recipes
    ]
    return Table("Spread over training seeds", ("Runs of one recipe", "Mean wins", "Deviation", "Least", "Most"), rows)


def tables(summary: Figures) -> list[Table]:
    """Those that have rows."""
    pairs = pair_table(summary, shown_pairs(summary))
    every = _agents(summary), _leaders(summary), pairs, _costs(summary), _losses(summary), _recipes(summary)
    return [table for table in every if table.rows]


def _adjusted(figures: dict[str, Any], key: str) -> dict[str, Any]:
    adjusted = figures["adjusted"] or {}
    return with_interval("adjusted", adjusted.get(key), adjusted.get("interval"))


def agent_rows(summary: Figures) -> list[dict[str, Any]]:
    """For `results.csv`."""
    kinds = _kinds_of_work(summary)
    return [
        {"agent": label, "games": agent["games"], "wins": agent["wins"]}
        | with_interval("win_rate", agent["win_rate"], agent["interval"])
        | _adjusted(agent, "mean")
        | {key: agent[key] for key in ("share_of_winnable", "cards_turned", "moves", "seconds", "cpu_seconds")}
        | {f"training_{key}": (agent["training"] or {}).get(key) for key in ("seconds", "cpu_seconds")}
        | {f"work_{kind}": agent["work"].get(kind) for kind in kinds}
        for label, agent in summary.agents.items()
    ]


def pair_rows(summary: Figures) -> list[dict[str, Any]]:
    """For `pairs.csv`."""
    return [
        {key: pair[key] for key in ("first", "second", "games")}
        | with_interval("difference", pair["difference"], pair["interval"])
        | _adjusted(pair, "difference")
        | dict(zip(("joint_low", "joint_high"), pair["joint_interval"], strict=True))
        | {key: pair[key] for key in ("settled", "more_games")}
        for pair in summary.pairs
    ]
