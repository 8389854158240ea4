"""Advice and reviews, as the page draws them."""

from collections.abc import Callable
from typing import Any

from yukon_agents import Review, solve
from yukon_agents.analysis.advice import advise
from yukon_agents.analysis.chances import Chances
from yukon_agents.analysis.review import review
from yukon_env import Game, YukonError
from yukon_env.text.notation import parse_action
from yukon_experiments.viewer.account import NOT_ASKED, findings, key_moments, remarks
from yukon_experiments.web import table

MAX_REVIEWED = 1000  # moves
_SOLVER_NODES = 2_000_000  # the most that a review spends on a position
_CARDS_UNKNOWN = "The solver needs every card, and some face-down ones are still unknown"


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


def review_content(game: Game, found: Review, without_solver: str = NOT_ASKED) -> dict[str, Any]:
    """All that page/review.js draws: the review, its sentences, and the table at the start and after each move."""
    rescue = _rescue(Game(game.state.after(found.fatal - 1))) if found.fatal else []
    steps = range(len(found.moves) + 1)
    moments = [
        {"number": number, "kind": remark.kind, "text": f"{number}. {found.moves[number - 1].move}. {remark.text}"}
        for number, remark in key_moments(found).items()
    ]
    return found.as_dict() | {
        "positions": table.layouts_so_far(game),
        "rescue": rescue,
        "findings": findings(game, found, without_solver),
        "remarks": [[remark._asdict() for remark in remarks(found, played, rescue)] for played in steps],
        "moments": moments,
    }


def reviewed(game: Game, real_cards: bool, progress: Callable[[int, int], None]) -> dict[str, Any]:
    if len(game.moves) > MAX_REVIEWED:
        raise YukonError(f"this game is too long to review: the limit is {MAX_REVIEWED:,} moves")
    return review_content(game, review(game, progress=progress, solver=real_cards), _CARDS_UNKNOWN)


def warm_up() -> None:
    """Load the kernels that hints do not."""
    game = table.replay(2, [])
    Chances().at_a_glance(game, [parse_action("7S>8D")])
