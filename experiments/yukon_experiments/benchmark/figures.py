"""The figures of one or more benchmark folders. They are what `summary.json` holds."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Self

import numpy as np

from yukon_agents import winnable
from yukon_env import YukonError
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.comparisons import compare_all
from yukon_experiments.benchmark.losses import trace_losses
from yukon_experiments.benchmark.tallies import LOST, UNDECIDED, UNPLAYED, WON, Tally, read_tallies
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.intervals import mean_interval, wilson

SUMMARY_FORMAT = 2
_MOST_UNDECIDED = 0.1  # beyond this share of the deals, there is no ceiling worth the name
_SAMPLE = 12


@dataclass(frozen=True)
class Figures:
    """docs/benchmarks.md describes the entries."""

    benchmarks: dict[str, dict[str, Any]]  # settings and versions, by folder
    agents: dict[str, dict[str, Any]]
    ceiling: dict[str, Any] | None
    pairs: list[dict[str, Any]]
    recipes: list[dict[str, Any]]
    differing: list[dict[str, Any]]
    format: int = SUMMARY_FORMAT
    unfinished: dict[str, tuple[int, int]] = field(default_factory=dict)  # by agent: games played, and planned
    losses: dict[str, dict[str, Any]] = field(default_factory=dict)  # by agent

    @classmethod
    def read(
        cls, folders: Sequence[Path], luck: bool = True, labels: Mapping[str, str] | None = None, losses: int | None = 0
    ) -> Self:
        plans = {home: folder.read_plan(home) for home in folders}
        rules = {plan.foundation_return for plan in plans.values()}
        if len(rules) > 1:
            raise YukonError("these benchmarks were played under different return rules, so they cannot be compared")
        boards = {item for plan in plans.values() for item in (plan.boards or {}).items()}
        if len(dict(boards)) < len(boards):
            raise YukonError("these benchmarks give one name to different boards, so they cannot be compared")
        deals = list(dict.fromkeys(deal for plan in plans.values() for deal in plan.games()))
        tallies = read_tallies(plans, deals, luck, labels)
        progress = {label: (t.outcomes.total(), len(t.player.planned())) for label, t in tallies.items()}
        if not (tallies := {label: tally for label, tally in tallies.items() if tally.outcomes}):
            raise YukonError("no game has been played yet")
        solvers = [tally for tally in tallies.values() if tally.player.name == SOLVER]
        agents = {label: tally for label, tally in tallies.items() if tally.player.name != SOLVER}
        verdicts = _verdicts(deals, list(tallies.values()), rules.pop())
        figures = {label: _figures(tally, verdicts) for label, tally in agents.items()}
        return cls(
            benchmarks={str(home): plan.model_dump(exclude={"format"}) for home, plan in plans.items()},
            agents=figures,
            ceiling=_ceiling(verdicts, solvers),
            pairs=compare_all(agents),
            recipes=_recipes(agents, figures),
            differing=_differing(agents, deals),
            unfinished={label: counts for label, counts in progress.items() if counts[0] < counts[1]},
            losses=trace_losses(agents, deals, verdicts, losses),
        )


def _verdicts(deals: list[Deal], tallies: list[Tally], foundation_return: bool) -> np.ndarray:
    """By deal, whether it can be won: by a stored win, a stored proof, or the shipped verdicts."""
    codes = {True: WON, False: LOST, None: UNDECIDED}
    verdicts = np.array([codes[winnable(d, foundation_return) if isinstance(d, int) else None] for d in deals], np.int8)
    won = np.any([verdicts == WON, *(tally.results == WON for tally in tallies)], 0)
    lost = np.any([verdicts == LOST, *(t.results == LOST for t in tallies if t.player.name == SOLVER)], 0)
    if (won & lost).any():
        cause = "a stored verdict was edited, or the solver's proof is unsound"
        raise YukonError(f"{deals[(won & lost).argmax()]} is both won and proved lost: {cause}")
    verdicts[won], verdicts[lost] = WON, LOST
    return np.where(np.any([tally.results for tally in tallies], 0), verdicts, UNPLAYED)


def _is_known(verdicts: np.ndarray) -> bool:
    return bool((verdicts == UNDECIDED).sum() <= _MOST_UNDECIDED * np.count_nonzero(verdicts))


def _less_luck(tally: Tally) -> dict[str, Any]:
    scores = tally.adjusted[tally.played].astype(np.float64)
    figures = {
        "mean": float(scores.mean()),
        "interval": mean_interval(scores, least=0.0),
        "variance": float(scores.var(ddof=1)),
    }
    return figures | {"judge": tally.judge}


def _figures(tally: Tally, verdicts: np.ndarray) -> dict[str, Any]:
    games, wins = tally.outcomes.total(), tally.outcomes["won"]
    own = verdicts[tally.results != UNPLAYED]
    why_not = tally.why_not_adjusted()
    can_be_won = int((own == WON).sum()) if _is_known(own) else 0
    return {
        "name": tally.player.name,
        "games": games,
        "wins": wins,
        "win_rate": wins / games,
        "interval": wilson(wins, games),
        "adjusted": None if why_not else _less_luck(tally),
        "why_not_adjusted": why_not,
        "share_of_winnable": wins / can_be_won if can_be_won else None,
        "cards_turned": tally.totals["turned"] / games,
        "moves": tally.totals["moves"] / games,
        "seconds": tally.seconds,
        "outcomes": dict(tally.outcomes.most_common()),
        "faults": tally.faults,
    }


def _ceiling(verdicts: np.ndarray, solvers: list[Tally]) -> dict[str, Any] | None:
    if not solvers and not _is_known(verdicts):
        return None
    won, lost, unknown = (int((verdicts == code).sum()) for code in (WON, LOST, UNDECIDED))
    deals = won + lost + unknown
    runs = [
        {"agent": t.label, "outcomes": dict(t.outcomes), "seconds": t.seconds, "why_not_adjusted": t.why_not_adjusted()}
        for t in solvers
    ]
    counts = {"deals": deals, "won": won, "lost": lost, "unknown": unknown}
    return counts | {"win_rate": won / deals, "interval": wilson(won, deals, unknown), "solvers": runs}


def _recipes(agents: dict[str, Tally], figures: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """The spread over training seeds, of runs that differ in nothing else and played the same deals."""
    groups: dict[str, dict[int, str]] = {}
    for label, tally in agents.items():
        if recipe := tally.player.recipe:
            shared = {name: value for name, value in recipe.items() if name not in ("seed", "device", "threads")}
            kind = tally.player.options, tally.played.tobytes().hex()
            groups.setdefault(json.dumps([shared, kind], sort_keys=True), {}).setdefault(recipe.get("seed", 0), label)
    spreads = []
    for by_seed in groups.values():
        if len(rates := [figures[label]["win_rate"] for label in by_seed.values()]) > 1:
            spread = {"mean": fmean(rates), "deviation": stdev(rates), "least": min(rates), "most": max(rates)}
            spreads.append({"agents": list(by_seed.values()), "seeds": list(by_seed)} | spread)
    return spreads


def _differing(agents: dict[str, Tally], deals: list[Deal]) -> list[dict[str, Any]]:
    """Deals, evenly picked, that one agent won and another lost."""
    results = np.array([tally.results for tally in agents.values()]).reshape(len(agents), len(deals))
    places = ((results == WON).any(0) & (results == LOST).any(0)).nonzero()[0]
    return [
        {
            "deal": deals[place],
            "games": [
                {
                    "agent": label,
                    "won": bool(t.results[place] == WON),
                    "folder": str(t.home.absolute()),
                    "stored_as": t.label,
                }
                for label, t in agents.items()
                if t.results[place]
            ],
        }
        for place in places[:: max(1, len(places) // _SAMPLE)][:_SAMPLE]
    ]
