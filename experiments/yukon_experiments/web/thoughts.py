"""An agent's move and its reasons, in the form that the page draws."""

import math
from typing import TypedDict

from yukon_agents import Analysis, Candidate
from yukon_env import Game, YukonError, action_name
from yukon_env.text.notation import parse_move
from yukon_experiments.games.playing import error_text
from yukon_experiments.viewer.playback import MAX_CANDIDATES
from yukon_experiments.web.exact import plan_value

SEES_ALL = "The solver sees the face-down cards."


class Plan(TypedDict):
    """The figures of a `Candidate`, and in Mini Yukon the plan's exact value."""

    moves: list[str]
    preference: float | None
    win_chance: float | None
    simulations: int | None
    exact: float | None


class Thought(TypedDict):
    """An agent's move, its best candidate plans, its estimate of winning, and the counts of its search."""

    move: str
    candidates: list[Plan]
    win_chance: float | None
    work: dict[str, int]


def _share(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(min(max(float(value), 0.0), 1.0), 4)


def _plan(candidate: Candidate) -> Plan:
    return {
        "moves": [action_name(parse_move(move)[0]) for move in candidate.moves],
        "preference": _share(candidate.preference),
        "win_chance": _share(candidate.win_chance),
        "simulations": None if candidate.simulations is None else int(candidate.simulations),
        "exact": None,
    }


def with_exact_values(found: Thought, game: Game) -> Thought:
    """Return a thought about a position with the exact value of each plan filled in, if the game is Mini Yukon."""
    for plan in found["candidates"]:
        plan["exact"] = plan_value(game, plan["moves"])
    return found


def thought(move: str, analysis: Analysis | None = None) -> Thought:
    """Return a decision as plain JSON, whatever types of number a user's agent has put in its analysis.

    Args:
        move: The move that the agent chose.
        analysis: Its reasons, if it gives any.

    Raises:
        YukonError: If the analysis cannot be read.
    """
    analysis = analysis or Analysis({})
    try:
        single_moves = (Candidate((action_name(action),), share) for action, share in analysis.preferences.items())
        candidates = [candidate for candidate in analysis.candidates if candidate.moves] or [*single_moves]
        return {
            "move": move,
            "candidates": [_plan(candidate) for candidate in candidates[:MAX_CANDIDATES]],
            "win_chance": _share(analysis.win_chance),
            "work": {str(name): int(n) for name, n in analysis.work.items() if n and name != "decisions"},
        }
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise YukonError(f"its analysis cannot be read: {error_text(error)}") from None
