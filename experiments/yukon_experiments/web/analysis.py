"""Advice and reviews, as the page draws them."""

from typing import Any

from yukon_agents import solve
from yukon_agents.analysis.advice import advise
from yukon_agents.analysis.chances import glance
from yukon_agents.analysis.fatal import positions_of
from yukon_agents.analysis.review import review
from yukon_env import Game, YukonError
from yukon_env.text.notation import parse_action
from yukon_experiments.web import table
from yukon_experiments.web.work import Progress

MOST_REVIEWED = 1000  # moves
_SOLVER_NODES = 250_000


def advice(game: Game) -> dict[str, Any]:
    return {"candidates": [{"moves": one.moves, "win_chance": one.win_chance} for one in advise(game)]}


def _rescue(game: Game) -> list[str]:
    """The start of the solver's win: up to the first turned card, or the first progress that is no move home."""
    later = game.copy()
    for move in solve(game, _SOLVER_NODES).moves:
        links = later.bad_links
        later.play(move)
        if later.face_down < game.face_down or (later.bad_links < links and not move.endswith(">F")):
            break
    return later.moves[len(game.moves) :]


def reviewed(game: Game, solver: bool, progress: Progress) -> dict[str, Any]:
    """The review, with the table at the start and after each move, and what the solver had for the fatal one."""
    if len(game.moves) > MOST_REVIEWED:
        raise YukonError(f"this game is too long to review: the limit is {MOST_REVIEWED:,} moves")
    found, games = review(game, progress=progress, solver=solver), positions_of(game)
    rescue = _rescue(games[found.fatal - 1]) if found.fatal else []
    return found.as_dict() | {"positions": [table.layout(one) for one in games], "rescue": rescue}


def warm_up() -> None:
    """Load the kernels that hints do not."""
    game = table.replay(2, [])
    glance(game, [parse_action("7S>8D")])
