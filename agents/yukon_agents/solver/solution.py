"""`solve`: decides whether a position can be won by a player who sees every card."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from yukon_agents.solver.abstract_games import problems_of
from yukon_agents.solver.depth_first import LOST, WON
from yukon_agents.solver.hops import with_hops
from yukon_agents.solver.refinement import Solver
from yukon_agents.solver.shorten import shorten
from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.errors import YukonError, excerpt, whole_number
from yukon_env.game import Game

DEFAULT_NODES = 10_000_000
DEFAULT_MEGABYTES = 700
VERSION = 2  # stored in benchmarks, like an agent's version


@dataclass(frozen=True)
class Solution:
    """The result of `solve`.

    Attributes:
        verdict: "won", "lost" or "unknown". "lost" is a proof, and "unknown" means that a budget ran out.
        moves: The moves from the position until the last card is home. It is empty unless the verdict is "won".
        nodes: The number of positions that were searched.
    """

    verdict: Literal["won", "lost", "unknown"]
    moves: list[str]
    nodes: int


def _winning_moves(game: Game, actions: Array) -> list[str]:
    """Shorten a win, check it by the rules, and return its moves as text."""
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
    """Decide whether a position can be won under its game's rules, looking at the face-down cards.

    Args:
        game: The position, of the full game or of Mini Yukon. It is not changed.
        nodes: Give up after this many positions.
        megabytes: Give up when the table of positions would need more memory than this.

    Returns:
        The verdict, with the moves of a win.

    Raises:
        YukonError: If an argument is not valid.

    Example:
        >>> solve(Game(1)).verdict
        'won'
    """
    if not isinstance(game, Game):
        raise YukonError(f"solve takes a Game, such as Game(1), got {excerpt(game)}")
    nodes, solver = whole_number("nodes", nodes, 1), Solver(whole_number("megabytes", megabytes, 1))
    verdict, searched = solver.decide(problems_of(game.state.positions)[0], nodes), int(solver.search["nodes"])
    if verdict != WON:
        return Solution("lost" if verdict == LOST else "unknown", [], min(searched, nodes))
    return Solution("won", _winning_moves(game, with_hops(game.position, solver.last_win())), min(searched, nodes))
