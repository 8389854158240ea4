"""The kernels with which `FairAgent` recognises the positions that it has been in."""

from typing import TypeAlias

from yukon_env.arrays import Array, BoolArray, IntArray
from yukon_env.constants import ACTION_CARD, ACTIONS
from yukon_env.core.rules import fill_mask, including, layout_after, legal, movers, pop
from yukon_env.native.jit import jit

# The set of bad links and the layout. Together they tell the positions of one game apart, by what is visible alone.
Place: TypeAlias = tuple[int, int]


@jit
def keep_legal(positions: Array, mask: BoolArray) -> tuple[int, Place]:
    """Remove the illegal moves from the mask. Return the first that is left, or ACTIONS, and the position's place."""
    moves, kept = legal(positions[0]), (0, 0, 0)
    while movers(moves):
        action, moves = pop(moves)
        if mask[action]:
            kept = including(kept, action)
    fill_mask(kept, mask)
    return pop(kept)[0] if movers(kept) else ACTIONS, (positions[0].bad, positions[0].layout)


@jit
def place_of(positions: Array) -> Place:
    """Return the place of the first position."""
    return positions[0].bad, positions[0].layout


@jit
def list_places(positions: Array, mask: bytes, places: IntArray) -> int:
    """Write a row for each action of the mask, with the action and the place after it. Return the number of rows."""
    listed = 0
    for action in range(ACTIONS):
        if mask[action]:
            places[listed, 0], places[listed, 1] = action, positions[0].bad & ~(1 << ACTION_CARD[action])
            places[listed, 2] = layout_after(positions[0], action)
            listed += 1
    return listed
