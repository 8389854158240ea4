"""Turning a "board" observation back into a position quickly. `View` does it slowly, and explains any error."""

from typing import Any

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import CARDS, COLUMNS
from yukon_env.core.cards import DECK
from yukon_env.core.rules import blank_position, clear, finish_setup, lay
from yukon_env.core.state import GameState
from yukon_env.native.bits import count, highest
from yukon_env.native.jit import jit
from yukon_env.rules import COLUMN_SIZES, FULL_RANKS, Rules
from yukon_env.text.view import FACE_DOWN, NO_CARD, View

_INT8, _SUIT = np.dtype(np.int8), 0x1111111111111
_MINI_COLUMNS = len(COLUMN_SIZES[4])
_FOUNDATIONS = COLUMNS * CARDS  # where they start among the codes
_SCRATCH = np.empty(CARDS, np.uint8)  # shared by all threads, since `_read` holds the GIL


@jit
def _read(codes: bytes, positions: Array, cards: Array) -> bool:
    """Set up the first position from the codes, and return whether they are a possible board."""
    position, home, shown, laid = positions[0], 0, 0, 0
    for suit in range(4):
        height = codes[_FOUNDATIONS + suit]
        if not 13 - position.ranks <= height <= 13:
            return False
        home |= _SUIT << suit & ((1 << 4 * height) - 1)
    for start in range(0, _FOUNDATIONS, CARDS):
        for place in range(start, start + CARDS):
            if not NO_CARD < codes[place] <= FACE_DOWN:
                break
            shown, laid = shown | 1 << (codes[place] - 1), laid + 1
    unseen, filled = DECK & ~shown & ~home, 0
    for place in range(_FOUNDATIONS):
        filled += codes[place] != NO_CARD
    if filled != laid or laid + count(home) != CARDS or shown & home:
        return False
    clear(position)
    for column in range(COLUMNS):
        size = down = 0
        while size < CARDS and codes[column * CARDS + size] != NO_CARD:
            code = codes[column * CARDS + size]
            if code == FACE_DOWN and (down < size or not unseen):
                return False
            cards[size] = highest(unseen) if code == FACE_DOWN else code - 1
            unseen, size, down = unseen & ~(1 << cards[size]), size + 1, down + (code == FACE_DOWN)
        if 0 < size == down or (size and position.ranks != FULL_RANKS and column >= _MINI_COLUMNS):
            return False
        lay(position, column, cards[:size], down)
    finish_setup(position)
    return not unseen  # or else a card was shown twice


def read_observation(observation: Any, rules: Rules) -> GameState:
    """Return the position `View.of(observation).filled()`, whose unseen cards lie in a fixed order."""
    if type(observation) is dict:
        tableau, foundations = observation.get("tableau"), observation.get("foundations")
        state = GameState(blank_position(rules))
        if (
            type(tableau) is type(foundations) is np.ndarray
            and tableau.dtype is foundations.dtype is _INT8
            and (tableau.shape, foundations.shape) == ((COLUMNS, CARDS), (4,))
            and _read(tableau.tobytes() + foundations.tobytes(), state.positions, _SCRATCH)
        ):
            state.start = bytes(state.buffer)
            return state
    return GameState(View.of(observation, rules.ranks).filled().positions(rules).tobytes())
