"""Exact play once few cards are unseen."""

from contextlib import suppress

from yukon_agents.cancelling import cancellable
from yukon_agents.search.budget import Budget, OutOfTime
from yukon_agents.solver.fair import best_play
from yukon_env.game import Game
from yukon_env.text.notation import parse_action

MAX_UNSEEN = 5  # 120 orders
_EFFORT_A_SIMULATION, _MIN_EFFORT, _MAX_EFFORT = 25, 5000, 200_000
_SHARE = 0.5  # of the time; a search has the rest if nothing is proved


def exact_ending(game: Game, budget: Budget) -> tuple[list[int], float] | None:
    """The best fair play as far as its first turned card, and its chance of winning; if they are proved in time."""
    if game.face_down <= MAX_UNSEEN and budget.simulations:
        effort = min(max(_EFFORT_A_SIMULATION * budget.simulations, _MIN_EFFORT), _MAX_EFFORT)
        with suppress(OutOfTime), cancellable(budget.share(_SHARE).check):
            best = best_play(game, effort)
            if best.moves and best.least == best.most:
                return list(map(parse_action, best.moves)), best.least
    return None
