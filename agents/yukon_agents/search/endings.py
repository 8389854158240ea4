"""Exact play once few cards are unseen."""

from yukon_agents.search.budget import Budget
from yukon_agents.solver.fair import best_play
from yukon_env.game import Game
from yukon_env.text.notation import parse_action

MAX_UNSEEN = 5  # which have 120 orders
_EFFORT_PER_SIMULATION, _MIN_EFFORT, _MAX_EFFORT = 25, 5000, 200_000
_TIME_SHARE = 0.5  # the search gets the rest if nothing is proved


def exact_ending(game: Game, budget: Budget) -> tuple[list[int], float] | None:
    """Return the best fair play up to its first turned card, and its win probability, if they are proved in time."""
    if game.face_down <= MAX_UNSEEN and budget.simulations:
        effort = min(max(_EFFORT_PER_SIMULATION * budget.simulations, _MIN_EFFORT), _MAX_EFFORT)
        with budget.until_deadline(_TIME_SHARE):
            best = best_play(game, effort)
            if best.moves and best.least == best.most:
                return list(map(parse_action, best.moves)), best.least
    return None
