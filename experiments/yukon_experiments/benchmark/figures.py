"""The figures of one or more benchmark folders. It holds a byte a game, never the games."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, Self

import numpy as np

from yukon_agents import winnable
from yukon_env import YukonError
from yukon_experiments.benchmark import folder
from yukon_experiments.benchmark.entrants import SOLVER
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.playing import FAULTS
from yukon_experiments.support.intervals import paired_difference, wilson

SUMMARY_FORMAT = 1
_UNPLAYED, _LOST, _WON, _UNDECIDED = range(4)
_MOST_UNDECIDED = 0.1  # beyond this share of the deals, there is no ceiling worth the name
_SAMPLE, _FAULTS_SHOWN = 12, 3


@dataclass
class _Tally:
    label: str  # in its own folder
    home: Path
    player: folder.Player
    results: np.ndarray  # by deal
    outcomes: Counter[str] = field(default_factory=Counter)
    totals: Counter[str] = field(default_factory=Counter)
    faults: list[dict[str, Any]] = field(default_factory=list)

    def add(self, place: int, game: folder.StoredGame) -> None:
        self.results[place] = _WON if game.won else _UNDECIDED if game.outcome == "unknown" else _LOST
        self.outcomes[game.outcome] += 1
        self.totals.update({"turned": game.turned, "moves": len(game.moves), "micro": round(game.seconds * 1e6)})
        if game.outcome in FAULTS and len(self.faults) < _FAULTS_SHOWN:
            self.faults.append({"deal": game.deal, "outcome": game.outcome, "error": game.error})


@dataclass(frozen=True)
class Figures:
    """What `summary.json` holds; docs/benchmarks.md describes the entries."""

    benchmarks: dict[str, dict[str, Any]]  # settings and versions, by folder
    agents: dict[str, dict[str, Any]]
    ceiling: dict[str, Any] | None
    pairs: list[dict[str, Any]]
    recipes: list[dict[str, Any]]
    differing: list[dict[str, Any]]
    format: int = SUMMARY_FORMAT

    @classmethod
    def read(cls, folders: Sequence[Path]) -> Self:
        plans = {home: folder.read_plan(home) for home in folders}
        rules = {plan.foundation_return for plan in plans.values()}
        if len(rules) > 1:
            raise YukonError("these benchmarks were played under different return rules, so they cannot be compared")
        boards = {item for plan in plans.values() for item in (plan.boards or {}).items()}
        if len(dict(boards)) < len(boards):
            raise YukonError("these benchmarks give one name to different boards, so they cannot be compared")
        deals = list(dict.fromkeys(deal for plan in plans.values() for deal in plan.games()))
        tallies = _tally(plans, deals)
        solvers = [tally for tally in tallies.values() if tally.player.name == SOLVER]
        agents = {label: tally for label, tally in tallies.items() if tally.player.name != SOLVER}
        verdicts = _verdicts(deals, list(tallies.values()), rules.pop())
        figures = {label: _figures(tally, verdicts) for label, tally in agents.items()}
        return cls(
            benchmarks={str(home): plan.model_dump(exclude={"format"}) for home, plan in plans.items()},
            agents=figures,
            ceiling=_ceiling(verdicts, solvers),
            pairs=[pair for both in combinations(agents, 2) if (pair := _pair(agents, *both))],
            recipes=_recipes(agents, figures),
            differing=_differing(agents, deals),
        )


def _tally(plans: dict[Path, folder.Plan], deals: list[Deal]) -> dict[str, _Tally]:
    places, uses = {deal: n for n, deal in enumerate(deals)}, Counter(a for plan in plans.values() for a in plan.agents)
    tallies: dict[str, _Tally] = {}
    for home, plan in plans.items():
        own = {
            label: _Tally(label, home, player, np.zeros(len(deals), np.int8)) for label, player in plan.agents.items()
        }
        for game in folder.read_games(home):
            own[game.agent].add(places[game.deal], game)
        tallies |= {label if uses[label] == 1 else f"{label} ({home})": t for label, t in own.items() if t.outcomes}
    if not tallies:
        raise YukonError("no game has been played yet")
    return tallies


def _verdicts(deals: list[Deal], tallies: list[_Tally], foundation_return: bool) -> np.ndarray:
    """By deal, whether it can be won: by a stored win, a stored proof, or the shipped verdicts."""
    codes = {True: _WON, False: _LOST, None: _UNDECIDED}
    verdicts = np.array([codes[winnable(d, foundation_return) if isinstance(d, int) else None] for d in deals], np.int8)
    for tally in tallies:
        verdicts[tally.results == _WON] = _WON
        verdicts[(tally.results == _LOST) & (tally.player.name == SOLVER)] = _LOST
    return np.where(np.any([tally.results for tally in tallies], 0), verdicts, _UNPLAYED)


def _is_known(verdicts: np.ndarray) -> bool:
    return bool((verdicts == _UNDECIDED).sum() <= _MOST_UNDECIDED * np.count_nonzero(verdicts))


def _figures(tally: _Tally, verdicts: np.ndarray) -> dict[str, Any]:
    games, wins = tally.outcomes.total(), tally.outcomes["won"]
    own = verdicts[tally.results != _UNPLAYED]
    can_be_won = int((own == _WON).sum()) if _is_known(own) else 0
    return {
        "name": tally.player.name,
        "games": games,
        "wins": wins,
        "win_rate": wins / games,
        "interval": wilson(wins, games),
        "share_of_winnable": wins / can_be_won if can_be_won else None,
        "cards_turned": tally.totals["turned"] / games,
        "moves": tally.totals["moves"] / games,
        "seconds": tally.totals["micro"] / 1e6 / games,
        "outcomes": dict(tally.outcomes.most_common()),
        "faults": tally.faults,
    }


def _ceiling(verdicts: np.ndarray, solvers: list[_Tally]) -> dict[str, Any] | None:
    if not solvers and not _is_known(verdicts):
        return None
    won, lost, unknown = (int((verdicts == code).sum()) for code in (_WON, _LOST, _UNDECIDED))
    deals = won + lost + unknown
    runs = [
        {"agent": t.label, "outcomes": dict(t.outcomes), "seconds": t.totals["micro"] / 1e6 / t.outcomes.total()}
        for t in solvers
    ]
    counts = {"deals": deals, "won": won, "lost": lost, "unknown": unknown}
    return counts | {"win_rate": won / deals, "interval": wilson(won, deals, unknown), "solvers": runs}


def _pair(agents: dict[str, _Tally], first: str, second: str) -> dict[str, Any] | None:
    a, b = agents[first].results, agents[second].results
    games = int(((a != _UNPLAYED) & (b != _UNPLAYED)).sum())
    only_first, only_second = int(((a == _WON) & (b == _LOST)).sum()), int(((a == _LOST) & (b == _WON)).sum())
    if only_first < only_second:
        return _pair(agents, second, first)
    counts = {"first": first, "second": second, "games": games, "only_first": only_first, "only_second": only_second}
    interval = paired_difference(only_first, only_second, games)
    return counts | {"difference": (only_first - only_second) / games, "interval": interval} if games else None


def _recipes(agents: dict[str, _Tally], figures: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    """The spread over training seeds, of runs that differ in nothing else."""
    groups: dict[str, dict[int, str]] = {}
    for label, tally in agents.items():
        if recipe := tally.player.recipe:
            shared = {name: value for name, value in recipe.items() if name not in ("seed", "device", "threads")}
            kind = tally.player.options, tally.player.name.endswith("search"), figures[label]["games"]
            groups.setdefault(json.dumps([shared, kind], sort_keys=True), {}).setdefault(recipe.get("seed", 0), label)
    spreads = []
    for by_seed in groups.values():
        if len(rates := [figures[label]["win_rate"] for label in by_seed.values()]) > 1:
            spread = {"mean": fmean(rates), "deviation": stdev(rates), "least": min(rates), "most": max(rates)}
            spreads.append({"agents": list(by_seed.values()), "seeds": list(by_seed)} | spread)
    return spreads


def _differing(agents: dict[str, _Tally], deals: list[Deal]) -> list[dict[str, Any]]:
    """Deals, evenly picked, that one agent won and another lost."""
    results = np.array([tally.results for tally in agents.values()]).reshape(len(agents), len(deals))
    places = ((results == _WON).any(0) & (results == _LOST).any(0)).nonzero()[0]
    return [
        {
            "deal": deals[place],
            "games": [
                {"agent": label, "won": bool(t.results[place] == _WON), "folder": str(t.home), "stored_as": t.label}
                for label, t in agents.items()
                if t.results[place]
            ],
        }
        for place in places[:: max(1, len(places) // _SAMPLE)][:_SAMPLE]
    ]
