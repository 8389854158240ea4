"""One agent against another, on the deals that both played."""

from itertools import combinations
from typing import Any

import numpy as np

from yukon_experiments.benchmark.tallies import LOST, WON, Tally
from yukon_experiments.support.intervals import games_to_show, mean_interval, paired_difference

FEWEST_SCORES = 30  # scores less luck have long tails, so with fewer games plain wins decide
SMALLEST_LEAD = 0.005  # worth playing on for


def compare_all(agents: dict[str, Tally]) -> list[dict[str, Any]]:
    pairs = [(a, b) for a, b in combinations(agents, 2) if (agents[a].played & agents[b].played).any()]
    return [_compare(agents, *pair, len(pairs)) for pair in pairs]


def _compare(agents: dict[str, Tally], first: str, second: str, comparisons: int) -> dict[str, Any]:
    a, b = agents[first], agents[second]
    games = int((both := a.played & b.played).sum())
    only = int(((a.results == WON) & (b.results == LOST)).sum()), int(((a.results == LOST) & (b.results == WON)).sum())
    by_luck = games >= FEWEST_SCORES and not (a.why_not_adjusted() or b.why_not_adjusted())
    gains = (a.adjusted - b.adjusted)[both].astype(np.float64)
    lead = float(gains.mean()) if by_luck else (only[0] - only[1]) / games
    if lead < 0:
        return _compare(agents, second, first, comparisons)
    joint = mean_interval(gains, comparisons) if by_luck else paired_difference(*only, games, comparisons)
    variance = float(gains.var(ddof=1)) if by_luck else (sum(only) + 1) / (games + 2) - lead**2
    needed = games_to_show(max(lead, SMALLEST_LEAD), max(variance, 0), comparisons)
    return {
        "first": first,
        "second": second,
        "games": games,
        "only_first": only[0],
        "only_second": only[1],
        "difference": (only[0] - only[1]) / games,
        "interval": paired_difference(*only, games),
        "adjusted": {"difference": lead, "interval": mean_interval(gains)} if by_luck else None,
        "joint_interval": joint,
        "settled": joint[0] > 0,
        "more_games": 0 if joint[0] > 0 or joint[1] < SMALLEST_LEAD else max(needed - games, games // 4 + 1),
    }
