"""Proving that a game can only go in circles."""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.core.rules import POSITION, Moves, Position, layout_after, legal, movers, play_unchecked, pop
from yukon_env.native.jit import inline, jit

CIRCLE_BOUND = 32  # positions that the search looks at; part of Yukon-v0


def circle_scratch() -> Array:
    """Return scratch space for `is_stuck`."""
    return np.empty(CIRCLE_BOUND, POSITION)


@jit
def _only_circles(position: Position, scratch: Array) -> bool:
    scratch[0] = position
    visited, found = 0, 1
    while visited < found:
        here = scratch[visited]
        visited += 1
        moves = legal(here)
        if movers(moves) & here.bad:
            return False
        while movers(moves):
            action, moves = pop(moves)
            layout, known = layout_after(here, action), False
            for earlier in range(found):
                known |= scratch[earlier].layout == layout
            if not known:
                if found == CIRCLE_BOUND:
                    return False
                scratch[found] = here
                play_unchecked(scratch[found], action)
                found += 1
    return True


@inline
def is_stuck(position: Position, moves: Moves, scratch: Array) -> bool:
    """Return whether at most CIRCLE_BOUND positions can be reached, none of which has a progress move.

    Positions that reversible moves connect share the answer, so a "no" is remembered in `alive`.
    """
    position.alive |= (movers(moves) & position.bad != 0) | (position.bad == 0)
    if not position.alive:
        position.alive = not _only_circles(position, scratch)
    return not position.alive
