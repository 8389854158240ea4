"""The observations by name. A short name means its first version for ever."""

from typing import Any

import numpy as np

from yukon_env.card_features import CARD_FEATURES, describe_cards, draw_boards
from yukon_env.cards import CARDS, COLUMNS, MOST_MOVES
from yukon_env.errors import one_of
from yukon_env.guesses import GUESSES
from yukon_env.move_features import V1_WIDTH, V2_WIDTH, describe_all
from yukon_env.plans import PLANS, find_all_plans
from yukon_env.rules import Array

ENCODINGS = ("board-v1", "cards-v1", "moves-v1", "plans-v1", "plans-v2")
BOARD, CARDS_V1, MOVES_V1, PLANS_V1, PLANS_V2 = ENCODINGS
OF_PLANS = {PLANS_V1: "plans", PLANS_V2: "plans-v2"}  # each with the option `actions` that it needs
FEATURE_SHAPES = {
    CARDS_V1: (CARDS, len(CARD_FEATURES)),
    MOVES_V1: (MOST_MOVES, V1_WIDTH),
    PLANS_V1: (MOST_MOVES, V1_WIDTH),
    PLANS_V2: (MOST_MOVES, V2_WIDTH),
}
_VERSIONS = {name.removesuffix("-v1"): name for name in ENCODINGS} | {name: name for name in ENCODINGS}


def versioned(encoding: Any) -> str:
    """The full name of an observation, such as "moves-v1" for "moves"."""
    return _VERSIONS[one_of("observation", encoding, _VERSIONS)]


def blank(encoding: str, games: int) -> Any:
    """Room for the observations of several games."""
    if encoding == BOARD:
        return {"tableau": np.empty((games, COLUMNS, CARDS), np.int8), "foundations": np.empty((games, 4), np.int8)}
    return np.empty((games, *FEATURE_SHAPES[encoding]), np.float32)


def part(observations: Any, games: int | slice) -> Any:
    if isinstance(observations, dict):
        return {name: array[games] for name, array in observations.items()}
    return observations[games]


def encode(
    encoding: str, positions: Array, observations: Any, plans: Array | None = None, guesses: int = GUESSES
) -> Any:
    """Write the positions' observations, and give them back. `plans` saves searching for them again."""
    if encoding == BOARD:
        draw_boards(positions, observations["tableau"], observations["foundations"])
    elif encoding == CARDS_V1:
        describe_cards(positions, observations)
    else:
        if plans is None or encoding == MOVES_V1:
            plans = np.empty(len(positions), PLANS)
            find_all_plans(positions, plans, encoding == MOVES_V1, encoding == PLANS_V2)
        describe_all(positions, plans, observations, guesses)
    return observations
