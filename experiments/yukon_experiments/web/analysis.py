"""Advice and reviews, in the form that the page draws."""

from collections.abc import Callable

from yukon_agents import Review, advise, review, solve
from yukon_env import Game, YukonError
from yukon_experiments.viewer.account import CARDS_UNKNOWN, NOT_ASKED, findings, key_moments, remarks
from yukon_experiments.viewer.playback import default_agent
from yukon_experiments.web import table

MAX_REVIEWED = 1000  # moves
_SOLVER_NODES = 2_000_000  # the most that a review spends on a position


def advice(game: Game) -> table.Json:
    """Return the best plans with their chances of winning, whose they are, and whether those chances are exact."""
    candidates = [{"moves": plan.moves, "win_chance": plan.win_chance} for plan in advise(game)]
    return {"candidates": candidates, "adviser": default_agent(game.rules), "exact": game.rules.is_mini}


def _rescue(game: Game) -> list[str]:
    """Return the start of the solver's win, up to the first turned card or the first progress within the columns."""
    later = game.copy()
    for move in solve(game, _SOLVER_NODES).moves:
        links = later.bad_links
        later.play(move)
        if later.face_down < game.face_down or (later.bad_links < links and not move.endswith(">F")):
            break
    return later.moves[len(game.moves) :]


def review_content(found: Review, without_solver: str = NOT_ASKED) -> table.Json:
    """Return all that page/review.js draws: the review, its sentences, and the table before and after each move.

    Args:
        found: The review.
        without_solver: The reason to give if the review has no verdict of the solver's.
    """
    rescue = _rescue(found.game.after(found.fatal - 1)) if found.fatal else []
    steps = range(len(found.moves) + 1)
    moments = [
        {"number": number, "kind": remark.kind, "text": f"{number}. {found.moves[number - 1].move}. {remark.text}"}
        for number, remark in key_moments(found).items()
    ]
    return found.as_dict() | {
        "positions": [table.layout(found.game.after(played).view()) for played in steps],
        "rescue": rescue,
        "findings": findings(found, without_solver),
        "remarks": [[remark._asdict() for remark in remarks(found, played, rescue)] for played in steps],
        "moments": moments,
    }


def reviewed(game: Game, real_cards: bool, progress: Callable[[int, int], None]) -> table.Json:
    """Review a game for the page.

    Args:
        game: The game with its moves.
        real_cards: Whether its face-down cards are the real ones, so that the solver may be asked.
        progress: Called with the number of steps that are done, and their total.

    Raises:
        YukonError: If the game is too long.
    """
    if len(game.moves) > MAX_REVIEWED:
        raise YukonError(f"this game is too long to review: the limit is {MAX_REVIEWED:,} moves")
    return review_content(review(game, progress=progress, solver=real_cards), CARDS_UNKNOWN)
