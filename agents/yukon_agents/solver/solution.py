"""`solve`: a verdict by either version of the search, and a win as a short, checked game."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yukon_agents.solver.refinement import refine
from yukon_agents.solver.restarts import restart, warm_up_restarts
from yukon_agents.solver.shorten import shorten
from yukon_env.core.cards import CARDS
from yukon_env.core.rules import Array
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game

DEFAULT_NODES = 10_000_000
DEFAULT_MEGABYTES = 700
NEWEST_VERSION = 2
_SEARCHES = {1: restart, 2: refine}


@dataclass(frozen=True)
class Solution:
    verdict: Literal["won", "lost", "unknown"]  # "lost" is a proof; "unknown" means that a budget ran out
    moves: list[str]  # from the position to the last card home; empty unless won
    nodes: int  # positions searched


def checked_version(version: int) -> int:
    return whole_number("the solver's version", version, 1, NEWEST_VERSION)


def _winning_moves(game: Game, actions: Array, version: int) -> list[str]:
    line, replay = np.concatenate([actions, np.zeros(CARDS, np.int64)]), game.copy()
    for action in line[: shorten(game.state.positions.copy(), line, version == 1)].tolist():
        replay.play(action)
    if not replay.won:
        raise AssertionError(f"the solver's line does not win:\n{game.text()}")
    return replay.moves[len(game.moves) :]


def solve(
    game: Game, nodes: int = DEFAULT_NODES, megabytes: int = DEFAULT_MEGABYTES, version: int = NEWEST_VERSION
) -> Solution:
    """Decide a position under its game's return rule. `megabytes` bounds the table of positions."""
    if not isinstance(game, Game):
        raise YukonError(f"solve takes a Game, such as Game(1), not {excerpt(game)}")
    budget = whole_number("nodes", nodes, 1), whole_number("megabytes", megabytes, 1)
    line, lost, searched = _SEARCHES[checked_version(version)](game.position, *budget)
    if line is None:
        return Solution("lost" if lost else "unknown", [], min(searched, budget[0]))
    return Solution("won", _winning_moves(game, line, version), min(searched, budget[0]))


@functools.cache
def warm_up(version: int = NEWEST_VERSION) -> None:
    """Load or compile every kernel, so that a timed solve does not pay for it."""
    solve(Game(1), version=version)
    if version == 1:
        warm_up_restarts(Game(1).position)
