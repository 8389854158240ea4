"""The figures of one or more benchmark folders. They are what `summary.json` holds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Self

import numpy as np

from yukon_env import YukonError
from yukon_experiments.benchmark import against_time, folder
from yukon_experiments.benchmark.ceiling import ceiling_of_deals, ceiling_of_shuffles, find_verdicts, mostly_decided
from yukon_experiments.benchmark.comparisons import compare_all, ranking
from yukon_experiments.benchmark.losses import trace_losses
from yukon_experiments.benchmark.options import ReportOptions
from yukon_experiments.benchmark.tallies import LOST, WON, Tally, read_tallies
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.intervals import mean_interval, wilson
from yukon_experiments.support.provenance import versions

SUMMARY_FORMAT = 3
_DIFFERING_DEALS = 12


@dataclass(frozen=True)
class Figures:
    """Rates are shares from 0 to 1, times are seconds a game, and an interval is a low and a high end."""

    benchmarks: dict[str, dict[str, Any]]  # by folder: its settings, as in `bench.json`
    agents: dict[str, dict[str, Any]]  # by label, the solver apart
    pairs: list[dict[str, Any]]
    ceiling: dict[str, Any] | None  # of the played deals
    adjusted_ceiling: dict[str, Any] | None  # of all shuffles, if any agent has a luck-adjusted win rate
    curves: dict[str, list[str]]  # by name: the labels of one agent at several budgets, or of any other alone
    leaders: list[dict[str, Any]]  # who leads at which time
    paybacks: list[dict[str, Any]]  # after how many games a run's training has paid for itself
    recipes: list[dict[str, Any]]  # the spread over training seeds
    differing: list[dict[str, Any]]  # some deals that one agent won and another lost
    unfinished: dict[str, tuple[int, int]]  # by agent: games played, and planned
    losses: dict[str, dict[str, Any]]  # by agent
    versions: dict[str, str]  # of the code that worked these figures out
    format: int = SUMMARY_FORMAT

    @classmethod
    def read(cls, folders: Sequence[Path], luck: bool = True, labels: Any = None, losses: int | None = 0) -> Self:
        """From stored games. `labels` renames agents, and `losses` lost games of each are examined.

        With None a few are, but none of a frozen folder, so that a report beside the reference is quick.
        """
        if isinstance(labels, ReportOptions):
            labels, losses = labels.rename, labels.losses
        setups = {home: folder.read_setup(home) for home in folders}
        rules = _shared_rules(list(setups.values()))
        deals = list(dict.fromkeys(deal for setup in setups.values() for deal in setup.games()))
        tallies = read_tallies(setups, deals, luck, labels)
        progress = {label: (tally.games, len(tally.player.planned())) for label, tally in tallies.items()}
        if not (tallies := {label: tally for label, tally in tallies.items() if tally.games}):
            raise YukonError("no game has been played yet")
        fair = {label: tally for label, tally in tallies.items() if tally.player.name != SOLVER}
        verdicts = find_verdicts(deals, list(tallies.values()), rules)
        agents = {label: _figures(tally, verdicts) for label, tally in fair.items()}
        pairs, curves = compare_all(fair), against_time.curves(fair, agents)
        adjusted = any(agent["adjusted"] for agent in agents.values())
        examined = {label: t for label, t in fair.items() if losses is not None or not setups[t.home].frozen}
        return cls(
            benchmarks={str(home): setup.model_dump(exclude={"format"}) for home, setup in setups.items()},
            agents=agents,
            pairs=pairs,
            ceiling=ceiling_of_deals(verdicts, [tally for label, tally in tallies.items() if label not in fair]),
            adjusted_ceiling=ceiling_of_shuffles(rules.foundation_return) if adjusted else None,
            curves=curves,
            leaders=against_time.leaders(agents, pairs, curves),
            paybacks=against_time.paybacks(agents),
            recipes=_recipes(fair, agents),
            differing=_differing({label: fair[label] for label in ranking(agents)}, deals),
            unfinished={label: counts for label, counts in progress.items() if counts[0] < counts[1]},
            losses=trace_losses(examined, deals, verdicts, losses),
            versions=versions(),
        )


def _shared_rules(setups: list[folder.Setup]) -> folder.Setup:
    """Any of the setups, if they are all about the same game."""
    boards = {item for setup in setups for item in (setup.boards or {}).items()}
    for differ, cause in (
        (len({setup.foundation_return for setup in setups}) > 1, "were played under different return rules"),
        (len({setup.face_down for setup in setups}) > 1, "were played with different --face-down"),
        (len(dict(boards)) < len(boards), "give one name to different boards"),
    ):
        if differ:
            raise YukonError(f"these benchmarks {cause}, so they cannot be compared")
    return setups[0]


def _luck_adjusted(tally: Tally) -> dict[str, Any]:
    scores = tally.adjusted[tally.played].astype(np.float64)
    return {
        "mean": float(scores.mean()),
        "interval": mean_interval(scores, least=0.0),
        "variance": float(scores.var(ddof=1)),
        "judge": tally.judge,
    }


def _figures(tally: Tally, verdicts: np.ndarray) -> dict[str, Any]:
    games, wins, player, why_not = tally.games, tally.outcomes["won"], tally.player, tally.why_not_adjusted()
    can_be_won = int((verdicts[tally.played] == WON).sum()) if mostly_decided(verdicts[tally.played]) else 0
    return {
        "name": player.name,
        "games": games,
        "wins": wins,
        "win_rate": wins / games,
        "interval": wilson(wins, games),
        "adjusted": None if why_not else _luck_adjusted(tally),
        "why_not_adjusted": why_not,
        "share_of_winnable": wins / can_be_won if can_be_won else None,
        "cards_turned": tally.totals["turned"] / games,
        "moves": tally.totals["moves"] / games,
        **tally.costs(),
        "training": player.training and player.training.model_dump(),
        "search": against_time.is_search(tally),
        "learned": bool(player.recipe or player.options.get("evaluator") or tally.work["evaluations"]),
        "repeatable": player.repeatable,
        "outcomes": dict(tally.outcomes.most_common()),
        "faults": tally.faults,
        "caveats": player.caveats,
        "folder": str(tally.home.absolute()),
        "stored_as": tally.label,
    }


def _recipes(tallies: dict[str, Tally], agents: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """The spread over training seeds, of runs that differ in nothing else and played the same deals."""
    groups: dict[str, dict[int, str]] = {}
    for label, tally in tallies.items():
        if recipe := tally.player.recipe:
            shared = {name: value for name, value in recipe.items() if name not in ("seed", "device", "threads")}
            kind = tally.player.options, tally.played.tobytes().hex()
            groups.setdefault(json.dumps([shared, kind], sort_keys=True), {}).setdefault(recipe.get("seed", 0), label)
    spreads = []
    for by_seed in groups.values():
        if len(rates := [agents[label]["win_rate"] for label in by_seed.values()]) > 1:
            spread = {"mean": fmean(rates), "deviation": stdev(rates), "least": min(rates), "most": max(rates)}
            spreads.append({"agents": list(by_seed.values()), "seeds": list(by_seed)} | spread)
    return spreads


def _differing(ranked: dict[str, Tally], deals: list[Deal]) -> list[dict[str, Any]]:
    """Deals that one agent won and another lost, with the games from the strongest agent down.

    The top two have the first few deals, and each further agent adds some on which all stronger ones agree.
    """
    results = np.array([tally.results for tally in ranked.values()]).reshape(len(ranked), len(deals))
    split = np.logical_or.accumulate(results == WON) & np.logical_or.accumulate(results == LOST)
    each = max(3, _DIFFERING_DEALS // max(len(ranked) - 1, 1))
    places = [place for newly_split in np.diff(split, axis=0) for place in newly_split.nonzero()[0][:each]]
    return [
        {
            "deal": deals[place],
            "games": [
                {"agent": label, "won": bool(result == WON), "folder": str(t.home.absolute()), "stored_as": t.label}
                for (label, t), result in zip(ranked.items(), results[:, place], strict=True)
                if result
            ],
        }
        for place in places[:_DIFFERING_DEALS]
    ]
