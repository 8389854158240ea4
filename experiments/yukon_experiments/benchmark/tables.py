"""A summary as tables: of text for people, and of numbers for programs."""

from typing import Any

from yukon_experiments.benchmark.figures import Figures
from yukon_experiments.benchmark.findings import findings, notes
from yukon_experiments.benchmark.losses import CAUSES
from yukon_experiments.support.intervals import points_text, rate_text, share_text
from yukon_experiments.support.tabulating import Table, as_markdown, printable, seconds_text, with_interval


def _share_of_losses(cause: dict[str, Any], in_full: bool) -> str:
    low, high = cause["interval"]
    return f"{cause['share']:.0%}" + f" ({low:.0%} to {high:.0%})" * (in_full and low < high)


def tables(summary: Figures) -> list[Table]:
    judged = any(agent["adjusted"] for agent in summary.agents.values())

    def less_luck(figures: dict[str, Any], text: Any, key: str) -> list[str]:
        adjusted = figures["adjusted"]
        return [text(adjusted[key], adjusted["interval"]) if adjusted else "n/a"] * judged

    agents = [
        (
            label,
            f"{agent['games']:,}",
            *less_luck(agent, share_text, "mean"),
            rate_text(agent["wins"], agent["games"]),
            "?" if agent["share_of_winnable"] is None else f"{agent['share_of_winnable']:.1%}",
            f"{agent['cards_turned']:.1f}",
            f"{agent['moves']:.0f}",
            seconds_text(agent["seconds"]),
        )
        for label, agent in summary.agents.items()
    ]
    pairs = [
        (
            f"{pair['first']} over {pair['second']}",
            f"{pair['games']:,}",
            *less_luck(pair, points_text, "difference"),
            points_text(pair["difference"], pair["interval"]),
            "yes" if pair["settled"] else "no",
        )
        for pair in summary.pairs
    ]
    recipes = [
        (", ".join(recipe["agents"]), *(f"{recipe[name]:.1%}" for name in ("mean", "deviation", "least", "most")))
        for recipe in summary.recipes
    ]
    losses = [
        (
            label,
            f"{traced['losses']:,}",
            f"{traced['examined']:,}",
            *(_share_of_losses(traced["causes"][cause], cause in CAUSES[:3]) for cause in CAUSES),
            str(traced["median_fatal"] or "n/a"),
        )
        for label, traced in summary.losses.items()
    ]
    causes = "Unwinnable", "A mistake", "Bad luck", "Unfinished", "Undecided"
    per_game = "Cards turned", "Moves", "Time per game"
    every = [
        Table(
            "Fair agents",
            ("Agent", "Games", *["Less luck"] * judged, "Wins (95% interval)", "Of winnable", *per_game),
            agents,
        ),
        Table(
            "Paired differences", ("Pair", "Deals", *["Less luck"] * judged, "Points (95% interval)", "Settled"), pairs
        ),
        Table("Where the losses come from", ("Agent", "Losses", "Examined", *causes, "Fatal move"), losses),
        Table("Spread over training seeds", ("Runs of one recipe", "Mean", "Deviation", "Least", "Most"), recipes),
    ]
    return [table for table in every if table.rows]


def as_text(summary: Figures) -> str:
    opening, closing = ("\n".join(map(printable, lines)) for lines in (findings(summary), notes(summary)))
    return "\n\n".join(filter(None, (opening, as_markdown(tables(summary)), closing)))


def _adjusted(figures: dict[str, Any], key: str) -> dict[str, Any]:
    adjusted = figures["adjusted"] or {}
    return with_interval("adjusted", adjusted.get(key), adjusted.get("interval"))


def agent_rows(summary: Figures) -> list[dict[str, Any]]:
    return [
        {"agent": label, "games": agent["games"], "wins": agent["wins"]}
        | with_interval("win_rate", agent["win_rate"], agent["interval"])
        | _adjusted(agent, "mean")
        | {key: agent[key] for key in ("share_of_winnable", "cards_turned", "moves", "seconds")}
        for label, agent in summary.agents.items()
    ]


def pair_rows(summary: Figures) -> list[dict[str, Any]]:
    return [
        {key: pair[key] for key in ("first", "second", "games")}
        | with_interval("difference", pair["difference"], pair["interval"])
        | _adjusted(pair, "difference")
        | dict(zip(("joint_low", "joint_high"), pair["joint_interval"], strict=True))
        | {key: pair[key] for key in ("settled", "more_games")}
        for pair in summary.pairs
    ]
