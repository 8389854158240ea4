"""`solve`: a verdict, and a win as a short, checked game."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from yukon_agents.solver.hops import with_hops
from yukon_agents.solver.lines import setups_of
from yukon_agents.solver.probe import LOST, WON
from yukon_agents.solver.refinement import Prober
from yukon_agents.solver.shorten import shorten
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game

DEFAULT_NODES = 10_000_000
DEFAULT_MEGABYTES = 700
VERSION = 2  # benchmarks store it, as they do an agent's


@dataclass(frozen=True)
class Solution:
    """What `solve` found."""

    verdict: Literal["won", "lost", "unknown"]  # "lost" is a proof; "unknown" means that a budget ran out
    moves: list[str]  # from the position to the last card home; empty unless won
    nodes: int  # positions searched


def _winning_moves(game: Game, actions: Array) -> list[str]:
    line, replay = np.concatenate([actions, np.zeros(CARDS, np.int64)]), game.copy()
    for action in line[: shorten(game.state.positions.copy(), line)].tolist():
        replay.play(action)
    if not replay.won:
        raise AssertionError(f"the solver's line does not win:\n{game.text()}")
    return replay.moves[len(game.moves) :]


def solve(
    game: Game,
    nodes: int = DEFAULT_NODES,
    megabytes: int = DEFAULT_MEGABYTES,
) -> Solution:
    """Decide a position, face-down cards and all, under its game's return rule.

    It gives up after `nodes` positions, or when their table would pass `megabytes`.
    """
    if not isinstance(game, Game):
        raise YukonError(f"solve takes a Game, such as Game(1), not {excerpt(game)}")
    nodes, prober = whole_number("nodes", nodes, 1), Prober(whole_number("megabytes", megabytes, 1))
    verdict, searched = prober.decide(setups_of(game.state.positions)[0], nodes), int(prober.search["nodes"])
    if verdict != WON:
        return Solution("lost" if verdict == LOST else "unknown", [], min(searched, nodes))
    return Solution("won", _winning_moves(game, with_hops(game.position, prober.last_win())), min(searched, nodes))


@functools.cache
def warm_up() -> None:
    """Load or compile every kernel, so that a timed solve does not pay for it."""
    solve(Game(1))
