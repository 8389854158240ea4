"""Turning a win in the abstraction into real moves, by adding the hops between parents that it leaves out."""

from typing import Any

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import CARDS, COLUMNS
from yukon_env.core.cards import KINGS, twins_of
from yukon_env.core.rules import (
    POSITION,
    Moves,
    Position,
    including,
    layout_after,
    legal,
    movers,
    only,
    play_unchecked,
    pop,
)
from yukon_env.native.jit import jit

_MAX_ARRANGEMENTS = 2**COLUMNS  # each card that can hop needs an exposed card of its own
_NONE: Any = np.int64(0)  # Numba would compile a second copy of the kernel for a literal 0
ARRANGEMENT = np.dtype([("position", POSITION), ("moves", np.int64), ("path", np.uint8, 2 * COLUMNS)], align=True)


@jit
def _hop_and_play(found: Array, goal: Moves, line: Array, length: int) -> int:
    """Play the fewest hops from `found[0]` and then one of the goal's moves, and return the line's new length."""
    visited, known, found[0].moves = 0, 1, 0
    while visited < known:
        here, visited = found[visited], visited + 1
        moves = legal(here.position)
        reached = moves[0] & goal[0], moves[1] & goal[1], moves[2] & goal[2]
        if movers(reached):
            for hop in range(here.moves):
                line[length + hop] = here.path[hop]
            length += here.moves
            line[length], found[0].position = pop(reached)[0], here.position
            play_unchecked(found[0].position, line[length])
            return length + 1
        hops = only((0, moves[1], moves[2]), here.position.up & ~here.position.bad & ~KINGS)
        while movers(hops):
            action, hops = pop(hops)
            layout, new = layout_after(here.position, action), True
            for earlier in range(known):
                new &= found[earlier].position.layout != layout
            if new:
                found[known] = here
                found[known].path[here.moves], found[known].moves = action, here.moves + 1
                play_unchecked(found[known].position, action)
                known += 1
    raise AssertionError("no hops make a move of the abstraction legal")


@jit
def _put_hops_in(path: Array, found: Array, line: Array) -> int:
    """Write the real moves for a path into `line`, and return their number."""
    length = 0
    for depth in range(len(path)):
        state, action = path[depth].state, path[depth].action
        while state.home & ~found[0].position.home:
            going = state.home & ~found[0].position.home
            length = _hop_and_play(found, (going, _NONE, _NONE), line, length)
        if depth + 1 < len(path):
            card = 1 << action % CARDS
            either_way = card & ~twins_of(state.seated & ~KINGS)
            goal = (card, _NONE, _NONE) if action < CARDS else (_NONE, either_way, either_way)
            length = _hop_and_play(found, including(goal, action), line, length)
    return length


def with_hops(position: Position, path: Array) -> Array:
    """Return the real actions for a path through the abstraction.

    Args:
        position: The position at the start of the path.
        path: STEP records from a search in which no card was relaxed.
    """
    found, line = np.empty(_MAX_ARRANGEMENTS, ARRANGEMENT), np.empty((len(path) + CARDS) * 2 * COLUMNS, np.int64)
    found["position"][0] = position
    return line[: _put_hops_in(path, found, line)]
