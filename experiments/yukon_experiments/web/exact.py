"""Exact values in Mini Yukon, for the watching panel. None of them depends on where the face-down cards lie."""

import functools
import threading
from collections.abc import Sequence

from yukon_agents.analysis.regret import GameRegret, game_regret
from yukon_agents.solver.optimal import OptimalPlay
from yukon_env import Game, YukonError

_solving = threading.Lock()
_optimal_play = functools.cache(OptimalPlay)  # one table serves all requests, so a deal is solved once


def regret_of(start: Game, moves: Sequence[str]) -> GameRegret | None:
    """Return the exact values and costs of moves, or None if the position is too large or a move is illegal."""
    if not start.rules.is_mini:
        return None
    with _solving:
        try:
            return game_regret(start, moves, _optimal_play())
        except YukonError:
            return None


def plan_value(game: Game, plan: Sequence[str]) -> float | None:
    """Return the optimal chance of winning after a plan, before the first card that it turns is seen."""
    regret, later = regret_of(game, plan), game.copy()
    if regret is None:
        return None
    value = regret.optimum
    for move in regret.moves:
        if later.face_down == game.face_down:
            value = move.value - move.luck
            later.play(move.move)
    return round(value, 6)
