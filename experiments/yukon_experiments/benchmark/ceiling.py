"""Upper bounds on a win rate: the deals that can be won seeing every card, and the optimum of Mini Yukon."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NotRequired, TypedDict

import numpy as np

from yukon_agents import winnable
from yukon_env import YukonError
from yukon_env.arrays import BoolArray, IntArray
from yukon_env.rules import DEALT_FACE_DOWN, Rules
from yukon_experiments.benchmark.comparisons import estimate
from yukon_experiments.benchmark.tallies import LOST, UNDECIDED, UNPLAYED, WON, Tally
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.intervals import Interval, wilson

_MAX_UNDECIDED = 0.1  # with a larger share of undecided deals, a ceiling would say too little
# How many of deals 1-100,000 are won, proved lost and undecided, by `foundation_return`. `make verdicts` counts them.
_ALL_SHUFFLES = {True: (89_722, 10_277, 1), False: (89_510, 10_488, 2)}


class SolverRun(TypedDict):
    """The verdicts and the mean time of a solver that was among the agents."""

    agent: str
    outcomes: dict[str, int]
    seconds: float


class Ceiling(TypedDict):
    """The highest win rate that is possible on some deals. The counts are absent for the optimum of Mini Yukon."""

    deals: int
    win_rate: float
    interval: Interval | None
    won: NotRequired[int]
    lost: NotRequired[int]
    unknown: NotRequired[int]
    solvers: NotRequired[list[SolverRun]]


def find_verdicts(deals: list[Deal], tallies: list[Tally], rules: Rules) -> IntArray:
    """Decide whether each deal can be won, from stored wins, stored proofs and the shipped verdicts.

    Returns:
        `WON`, `LOST`, `UNDECIDED` or `UNPLAYED` for each deal.

    Raises:
        YukonError: If a deal was both won and proved lost.
    """
    codes = {True: WON, False: LOST, None: UNDECIDED}
    standard = rules.face_down == DEALT_FACE_DOWN and not rules.is_mini
    shipped = (winnable(d, rules.foundation_return) if standard and isinstance(d, int) else None for d in deals)
    verdicts = np.array([codes[verdict] for verdict in shipped], np.int8)
    won = np.any([verdicts == WON, *(tally.games["result"] == WON for tally in tallies)], 0)
    lost = np.any([verdicts == LOST, *(t.games["result"] == LOST for t in tallies if t.player.name == SOLVER)], 0)
    if (won & lost).any():
        cause = "a stored verdict was edited, or the solver's proof is unsound"
        raise YukonError(f"{deals[(won & lost).argmax()]} is both won and proved lost: {cause}")
    verdicts[won], verdicts[lost] = WON, LOST
    return np.where(np.any([tally.played for tally in tallies], 0), verdicts, UNPLAYED)


def mostly_decided(verdicts: IntArray) -> bool:
    """Return whether enough of the played deals are decided for their winnable share to be meaningful."""
    return bool((verdicts == UNDECIDED).sum() <= _MAX_UNDECIDED * np.count_nonzero(verdicts))


def _ceiling(won: int, lost: int, unknown: int) -> Ceiling:
    deals = won + lost + unknown
    interval = wilson(won, deals, unknown)
    return Ceiling(deals=deals, won=won, lost=lost, unknown=unknown, win_rate=won / deals, interval=interval)


def ceiling_of_deals(verdicts: IntArray, solvers: Mapping[str, Tally]) -> Ceiling | None:
    """Return the ceiling of plain wins on deals with these `verdicts`, or None if too few are decided."""
    if not solvers and not mostly_decided(verdicts):
        return None
    ceiling = _ceiling(*(int((verdicts == code).sum()) for code in (WON, LOST, UNDECIDED)))
    ceiling["solvers"] = [
        {"agent": label, "outcomes": dict(Counter(t.games["outcome"][t.played])), "seconds": t.times()[t.played].mean()}
        for label, t in solvers.items()
    ]
    return ceiling


def ceiling_of_shuffles(rules: Rules) -> Ceiling:
    """Return the ceiling of luck-adjusted win rates in the full game: the share of all shuffles that can be won."""
    return _ceiling(*_ALL_SHUFFLES[rules.foundation_return])


def optimum_of_deals(tallies: Iterable[Tally], chosen: BoolArray) -> Ceiling:
    """Return the ceiling of Mini Yukon: the mean win probability of optimal fair play on the `chosen` deals."""
    optima = np.max([tally.games["optimum"] for tally in tallies], 0)[chosen]  # an unplayed game has 0
    optimum = estimate(optima[None])
    return Ceiling(deals=len(optima), win_rate=optimum["mean"], interval=optimum["interval"])
