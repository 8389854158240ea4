"""Exact regret in Mini Yukon: how much win probability each move of a game gave up.

Every game satisfies `won == optimum - regret + luck`, where the luck is that of the cards that turned up. To a fair
player the luck averages zero, so `optimum - regret` is an unbiased estimate of its win rate with far less noise.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from yukon_agents.solver.optimal import OptimalPlay
from yukon_env.game import Game
from yukon_env.text.notation import parse_move


@dataclass(frozen=True)
class MoveRegret:
    """One move, measured against optimal play. The value before it was `value + cost - luck`.

    Attributes:
        move: The move as text.
        value: The win probability of optimal play after the move, and after any card that it turned.
        cost: The win probability that choosing this move gave up. It is exactly 0 for an optimal move.
        luck: How much better the card that it turned was than the average unseen card, or 0 if it turned none.
    """

    move: str
    value: float
    cost: float
    luck: float


@dataclass(frozen=True)
class GameRegret:
    """A whole game, measured against optimal play.

    Attributes:
        optimum: The win probability of optimal play from the start.
        moves: The value and the cost of each move.
        abandoned: The win probability that was left when the game stopped without a win.
    """

    optimum: float
    moves: tuple[MoveRegret, ...]
    abandoned: float

    @property
    def regret(self) -> float:
        """The total win probability given up: the costs of the moves, and what an unfinished game abandoned."""
        return sum(move.cost for move in self.moves) + self.abandoned


def game_regret(start: Game, moves: Iterable[str], optimal: OptimalPlay | None = None) -> GameRegret:
    """Return the exact cost of every move of a game of Mini Yukon.

    Args:
        start: The position before the first move. It is not changed.
        moves: The moves that were played from there.
        optimal: Pass the same object for several games on one deal, so that the deal is solved only once.

    Raises:
        YukonError: If a move is illegal, or the position is too large to solve.

    Example:
        >>> result = game_regret(Game(2, ranks=4), [])
        >>> round(result.optimum, 3), round(result.regret, 3)
        (0.667, 0.667)
    """
    optimal = optimal or OptimalPlay()
    optimum = value = optimal.value(start)
    game, measured = start.copy(), []
    for move in moves:
        expected = optimal.move_value(game, parse_move(move)[0])
        game.play(move)
        cost, value = value - expected, optimal.value(game)
        measured.append(MoveRegret(move, value, cost, value - expected))
    return GameRegret(optimum, tuple(measured), 0.0 if game.won else value)
