"""The compiled rules of thumb by which `greedy` scores a move."""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, BASE, CLOSED, HOME
from yukon_env.core.cards import KINGS, children_of, next_home, safe_home
from yukon_env.core.rules import (
    LEFTMOST,
    POSITION,
    Position,
    legal,
    movers,
    shift_unchecked,
    uncovers_face_down,
    unseen,
)
from yukon_env.native.bits import count, has, lowest
from yukon_env.native.jit import inline, jit

SCRATCH = np.empty(1, POSITION)  # shared by all threads, since `score_moves` holds the GIL


@inline
def _share(part: int, whole: int) -> np.float32:
    return np.float32(min(part / whole, 1.0))


@inline
def _score(after: Position, action: int) -> float:
    """Make a move without turning a card, and return its score. The terms are features of the "moves" observation.

    Rounding breaks ties, so the agent's play depends on every float32 here and on the order of the sums.
    """
    card, target = ACTION_CARD[action], ACTION_TARGET[action]
    mends, returns, safe = has(after.bad, card), has(after.home, card), has(safe_home(after.home), card)
    goes_home, empties = target == HOME, after.below[card] == BASE
    source = shift_unchecked(after, action, LEFTMOST)[0]
    turns, turned_pile = uncovers_face_down(after, source), np.float32(0)
    if turns:
        after.top[source], turned_pile = CLOSED, _share(after.down[source], 6)
    bad, movable = after.bad & after.up, movers(legal(after))
    next_turns, candidates = 0, movable & after.up
    while candidates:
        next_turns += has(unseen(after), after.below[lowest(candidates)])
        candidates &= candidates - 1
    progress = np.float32(8 * safe * (goes_home - returns) + 3 * turns)  # Aces, Twos and the like go home
    progress = progress + np.float32(2) * turned_pile + np.float32(3 * mends)  # the deepest pile first
    return (
        progress
        + empties * (1.5 if bad & KINGS else -1.5)
        - goes_home * (1 + 1.5 * count(children_of(1 << card) & after.bad))  # still needed
        - 2 * returns
        - has(after.up & next_home(after.home), target)  # buries a card that could go home
        + np.float32(2) * _share(next_turns, 3)  # what it uncovers, less what it buries
        + np.float32(3) * _share(count(movable & bad), 6)
    )


@jit
def score_moves(positions: Array, actions: bytes, scratch: Array, scores: Array) -> int:
    """Write the score of each action, and return the first of the best. `scratch` holds one position."""
    best = 0
    for index in range(len(actions)):
        scratch[0] = positions[0]
        scores[index] = _score(scratch[0], actions[index])
        if scores[index] > scores[best]:
            best = index
    return actions[best]
