"""The figures of one agent, or of one group of training seeds, in a report."""

from collections import Counter
from statistics import fmean
from typing import TypedDict

import numpy as np

from yukon_env.arrays import BoolArray, IntArray
from yukon_experiments.benchmark.ceiling import mostly_decided
from yukon_experiments.benchmark.comparisons import Estimate, Sample, estimate
from yukon_experiments.benchmark.curves import Members
from yukon_experiments.benchmark.processors import comparable_time
from yukon_experiments.benchmark.tallies import MAX_FAULTS_SHOWN, WON, Fault, Tally
from yukon_experiments.support.intervals import Interval


class Adjusted(Estimate):
    """A luck-adjusted win rate, with the variance of a game's score and the judge that gave the scores."""

    variance: float | None
    judge: str


class AgentFigures(TypedDict):
    """An entry of `Summary.agents`. Rates are shares from 0 to 1. Times, moves and work are means per game."""

    name: str
    members: list[str]  # the labels of a group's seeds, or the agent's own label
    seeds: int
    deals: int  # those that every seed played
    games: int  # seeds times deals
    wins: int
    win_rate: float
    interval: Interval | None
    adjusted: Adjusted | None
    why_not_adjusted: str | None
    score: Estimate  # by the one measure that the report compares agents on
    regret: Estimate | None  # in Mini Yukon, on the same deals as `score`
    share_of_winnable: float | None
    cards_turned: float
    moves: float
    seconds: float  # by the clock, as measured
    cpu_seconds: float | None  # as measured
    time: float | None  # on the scale of the report's processor; None if it cannot be converted to that
    work: dict[str, float]
    training: dict[str, float | None] | None  # steps, seconds and cpu_seconds
    searches: bool | None  # None if the agent does not declare it
    learned: bool | None
    repeatable: bool
    highlighted: bool  # whether it is the user's own agent among others
    outcomes: dict[str, int]
    faults: list[Fault]
    caveats: list[str]


def _declared(flags: list[bool | None]) -> bool | None:
    return True if any(flags) else None if None in flags else False


def _training(tallies: list[Tally]) -> dict[str, float | None] | None:
    """Return the mean training cost of the seeds, if all of them declare one."""
    if not all(tally.player.training for tally in tallies):
        return None
    costs = {key: [getattr(t.player.training, key) for t in tallies] for key in ("steps", "seconds", "cpu_seconds")}
    return {key: None if None in values else fmean(values) for key, values in costs.items()}


def agent_figures(
    members: Members,
    sample: Sample,
    compared: BoolArray,
    judge: str | None,
    verdicts: IntArray,
    time_scales: dict[str, float | None],
) -> AgentFigures:
    """Compute the figures of an agent or group.

    Args:
        members: The agent, or the group's seeds.
        sample: Their scores.
        compared: The deals that `score` and `regret` are taken over, with shape `(deals,)`.
        judge: The report's judge of luck, if it has one.
        verdicts: Whether each deal can be won.
        time_scales: The conversion factor of each processor's times.
    """
    tallies, players = list(members.values()), [tally.player for tally in members.values()]
    every_game = np.array([tally.games for tally in tallies])
    games, regrets = every_game[:, sample.played], every_game["regret"][:, compared]
    wins, plain = int((games["result"] == WON).sum()), estimate(sample.wins[:, sample.played])
    why_not_adjusted = next(filter(None, (tally.why_not_judged() for tally in tallies)), None)
    adjusted = None
    if judge and not why_not_adjusted:
        variance = float(games["adjusted"].var(ddof=1)) if games.size > 1 else None
        adjusted = Adjusted(**estimate(games["adjusted"]), variance=variance, judge=judge)
    score = estimate(sample.scores[:, compared])
    score["mean"] = min(max(score["mean"], 0.0), 1.0)
    winnable = len(tallies) * int((verdicts[sample.played] == WON).sum())
    cpu_times = games["cpu_seconds"][~np.isnan(games["cpu_seconds"])]
    games_with_work = sum(tally.games_with_work for tally in tallies)
    kinds_of_work = dict.fromkeys(kind for tally in tallies for kind, amount in tally.work.items() if amount)
    return {
        "name": players[0].name,
        "members": list(members),
        "seeds": len(tallies),
        "deals": games.shape[1],
        "games": games.size,
        "wins": wins,
        "win_rate": plain["mean"],
        "interval": plain["interval"],
        "adjusted": adjusted,
        "why_not_adjusted": why_not_adjusted,
        "score": score,
        "regret": None if np.isnan(regrets).any() else estimate(regrets),
        "share_of_winnable": wins / winnable if winnable and mostly_decided(verdicts[sample.played]) else None,
        "cards_turned": float(games["turned"].mean()),
        "moves": float(games["moves"].mean()),
        "seconds": float(games["seconds"].mean()),
        "cpu_seconds": float(cpu_times.mean()) if cpu_times.size > games.size / 2 else None,
        "time": comparable_time(tallies, time_scales),
        "work": {kind: sum(t.work.get(kind, 0) for t in tallies) / games_with_work for kind in kinds_of_work},
        "training": _training(tallies),
        "searches": _declared([player.searches for player in players]),
        "learned": _declared([player.learned for player in players]),
        "repeatable": all(player.repeatable for player in players),
        "highlighted": False,
        "outcomes": dict(Counter(games["outcome"].ravel()).most_common()),
        "faults": [fault for tally in tallies for fault in tally.faults][:MAX_FAULTS_SHOWN],
        "caveats": [caveat for player in players for caveat in player.caveats],
    }


def cost_of(agent: AgentFigures, x_axis: str) -> float | None:
    """Return an agent's position on the x axis: 0 if it has no such cost, and None if the cost is unknown."""
    if x_axis == "simulations":
        return agent["work"].get("simulations", 0 if agent["searches"] is False else None)
    if x_axis == "training-steps":
        return (agent["training"] or {}).get("steps", 0 if agent["learned"] is False else None)
    return agent["time"]
