"""How many deals can be won by a player who sees every card."""

from typing import Any

import numpy as np

from yukon_agents import winnable
from yukon_env import YukonError
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_experiments.benchmark.folder import Setup
from yukon_experiments.benchmark.tallies import LOST, UNDECIDED, UNPLAYED, WON, Tally
from yukon_experiments.games.deal_lists import Deal
from yukon_experiments.games.solving import SOLVER
from yukon_experiments.support.intervals import wilson

_MAX_UNDECIDED = 0.1  # beyond this share of the deals, there is no ceiling worth the name
# By return rule, of deals 1-100,000: won, proved lost and undecided. `make verdicts` counts them.
_ALL_SHUFFLES = {True: (89_722, 10_277, 1), False: (89_510, 10_488, 2)}


def find_verdicts(deals: list[Deal], tallies: list[Tally], setup: Setup) -> np.ndarray:
    """By deal, whether it can be won: by a stored win, a stored proof, or the shipped verdicts on ordinary deals."""
    codes, ordinary = {True: WON, False: LOST, None: UNDECIDED}, setup.face_down == DEALT_FACE_DOWN
    shipped = (
        winnable(deal, setup.foundation_return) if ordinary and isinstance(deal, int) else None for deal in deals
    )
    verdicts = np.array([codes[verdict] for verdict in shipped], np.int8)
    won = np.any([verdicts == WON, *(tally.results == WON for tally in tallies)], 0)
    lost = np.any([verdicts == LOST, *(t.results == LOST for t in tallies if t.player.name == SOLVER)], 0)
    if (won & lost).any():
        cause = "a stored verdict was edited, or the solver's proof is unsound"
        raise YukonError(f"{deals[(won & lost).argmax()]} is both won and proved lost: {cause}")
    verdicts[won], verdicts[lost] = WON, LOST
    return np.where(np.any([tally.results for tally in tallies], 0), verdicts, UNPLAYED)


def mostly_decided(verdicts: np.ndarray) -> bool:
    """Whether so few of the played deals are undecided that their winnable share means something."""
    return bool((verdicts == UNDECIDED).sum() <= _MAX_UNDECIDED * np.count_nonzero(verdicts))


def _figures(won: int, lost: int, unknown: int) -> dict[str, Any]:
    counts = {"deals": (deals := won + lost + unknown), "won": won, "lost": lost, "unknown": unknown}
    return counts | {"win_rate": won / deals, "interval": wilson(won, deals, unknown)}


def ceiling_of_deals(verdicts: np.ndarray, solvers: list[Tally]) -> dict[str, Any] | None:
    """That of the played deals, which is the one for plain wins."""
    if not solvers and not mostly_decided(verdicts):
        return None
    runs = [
        {"agent": t.label, "outcomes": dict(t.outcomes), "why_not_adjusted": t.why_not_adjusted()} | t.costs()
        for t in solvers
    ]
    return _figures(*(int((verdicts == code).sum()) for code in (WON, LOST, UNDECIDED))) | {"solvers": runs}


def ceiling_of_shuffles(foundation_return: bool) -> dict[str, Any]:
    """That of all shuffles, which is the one for luck-adjusted win rates."""
    return _figures(*_ALL_SHUFFLES[foundation_return])
