"""The "board-v1" observation: the tableau as a grid of card codes, and the heights of the foundations."""

import numpy as np
from gymnasium.spaces import Box

from yukon_env.arrays import Array
from yukon_env.constants import CARDS, COLUMNS
from yukon_env.core.rules import Position
from yukon_env.native.bits import copy_bytes, count
from yukon_env.native.jit import inline, jit, jit_long
from yukon_env.observations.registry import Observation, register_observation
from yukon_env.text.view import FACE_DOWN, NO_CARD

# By the number of face-down cards.
_BARE_COLUMNS = np.where(np.tri(CARDS, k=-1), FACE_DOWN, NO_CARD).astype(np.int8)


@inline
def column_size(position: Position, column: int) -> int:
    """Return the number of cards in a column."""
    return position.down[column] + count(position.pile[column])


@jit
def draw_tableau(position: Position, tableau: Array) -> None:
    """Write the `(7, 52)` card codes of a position."""
    for column in range(COLUMNS):
        row, card = tableau[column], position.top[column]
        down, depth = position.down[column], column_size(position, column)
        copy_bytes(_BARE_COLUMNS[down], row, CARDS)
        while depth > down:
            depth -= 1
            row[depth], card = card + 1, position.below[card]


@inline
def draw_foundations(position: Position, foundations: Array) -> None:
    """Write the four heights of the foundations."""
    for suit in range(4):
        foundations[suit] = (position.layout >> (48 + 4 * suit)) & 15


@jit_long
def draw_boards(positions: Array, tableaus: Array, foundations: Array) -> None:
    """Write the tableau and the foundations of each position."""
    for game in range(len(positions)):
        draw_tableau(positions[game], tableaus[game])
        draw_foundations(positions[game], foundations[game])


def _draw(positions: Array, boards: dict[str, Array]) -> None:
    draw_boards(positions, boards["tableau"], boards["foundations"])


_SPACE = {"tableau": Box(0, FACE_DOWN, (COLUMNS, CARDS), np.int8), "foundations": Box(0, 13, (4,), np.int8)}
BOARD = register_observation(Observation("board-v1", _SPACE, _draw))
