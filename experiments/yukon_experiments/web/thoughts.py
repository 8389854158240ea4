"""An agent's move and its reasons, as the page draws them."""

import math
from typing import Any

from yukon_agents import Analysis, Candidate
from yukon_env import YukonError, action_name
from yukon_env.text.notation import parse_move
from yukon_experiments.games.playing import error_text
from yukon_experiments.viewer.show import SHOWN_MOVES

Thought = dict[str, Any]
SEES_ALL = "The solver sees the face-down cards."


def _share(value: Any) -> float | None:
    return None if value is None or math.isnan(value) else round(min(max(float(value), 0.0), 1.0), 4)


def _candidate(candidate: Candidate) -> dict[str, Any]:
    return {
        "moves": [action_name(parse_move(move)[0]) for move in candidate.moves],
        "preference": _share(candidate.preference),
        "win_chance": _share(candidate.win_chance),
        "simulations": None if candidate.simulations is None else int(candidate.simulations),
    }


def thought(move: str, analysis: Analysis | None = None) -> Thought:
    """Plain JSON, whatever numbers a user's agent has put in its analysis."""
    analysis = analysis or Analysis({})
    try:
        single_moves = (Candidate((action_name(action),), share) for action, share in analysis.preferences.items())
        candidates = [candidate for candidate in analysis.candidates if candidate.moves] or [*single_moves]
        return {
            "move": move,
            "candidates": [*map(_candidate, candidates[:SHOWN_MOVES])],
            "win_chance": _share(analysis.win_chance),
            "work": {str(name): int(n) for name, n in analysis.work.items() if n and name != "decisions"},
        }
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise YukonError(f"its analysis cannot be read: {error_text(error)}") from None
