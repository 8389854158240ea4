"""One agent against another, on the deals that both played."""

from itertools import combinations
from typing import Any

import numpy as np

from yukon_experiments.benchmark.tallies import WON, Tally
from yukon_experiments.support.intervals import Interval, games_to_show, mean_interval

SMALLEST_LEAD = 0.005  # worth playing on for


def strength(agent: dict[str, Any]) -> tuple[float, Interval]:
    """From an agent's figures: the best estimate of its win rate, and the interval."""
    adjusted = agent["adjusted"]
    return (adjusted["mean"], adjusted["interval"]) if adjusted else (agent["win_rate"], agent["interval"])


def ranking(agents: dict[str, dict[str, Any]]) -> list[str]:
    """The labels, strongest first."""
    return sorted(agents, key=lambda label: -strength(agents[label])[0])


def lead_of(pair: dict[str, Any]) -> float:
    """The lead that decides a pair: the luck-adjusted one where it is known."""
    return (pair["adjusted"] or pair)["difference"]


def compare_all(agents: dict[str, Tally]) -> list[dict[str, Any]]:
    """The figures of every pair that has a deal in common. `first` is the one that leads."""
    pairs = [(a, b) for a, b in combinations(agents, 2) if (agents[a].played & agents[b].played).any()]
    return [_compare(agents, *pair, len(pairs)) for pair in pairs]


def _compare(agents: dict[str, Tally], first: str, second: str, comparisons: int) -> dict[str, Any]:
    a, b = agents[first], agents[second]
    games = int((both := a.played & b.played).sum())
    wins = ((a.results == WON).astype(np.float64) - (b.results == WON))[both]
    adjusted = not (a.why_not_adjusted() or b.why_not_adjusted())
    differences = (a.adjusted - b.adjusted)[both].astype(np.float64) if adjusted else wins
    if (lead := float(differences.mean())) < 0:
        return _compare(agents, second, first, comparisons)
    joint = mean_interval(differences, comparisons)
    needed = games_to_show(max(lead, SMALLEST_LEAD), differences, comparisons)
    return {
        "first": first,
        "second": second,
        "games": games,
        "only_first": int((wins > 0).sum()),
        "only_second": int((wins < 0).sum()),
        "difference": float(wins.mean()),
        "interval": mean_interval(wins),
        "adjusted": {"difference": lead, "interval": mean_interval(differences)} if adjusted else None,
        "joint_interval": joint,
        "settled": joint[0] > 0,
        "more_games": 0 if joint[0] > 0 or joint[1] < SMALLEST_LEAD else max(needed - games, games // 4 + 1),
    }
