"""The probability that a position is not a dead end, estimated from the face-up cards alone.

The luck baselines are frozen, and depend on every random draw made here. This module therefore shuffles by itself, so
that the sampler which searches use is free to change.
"""

import numpy as np

from yukon_env.arrays import Array, FloatArray
from yukon_env.constants import CARDS
from yukon_env.core.reach import is_dead_end
from yukon_env.core.rules import POSITION, Position, Scratch, list_cards, replace_unseen, unseen
from yukon_env.native.bits import scramble, shuffle
from yukon_env.native.jit import jit, jit_long

_SCRATCH = np.dtype(
    [
        ("position", POSITION),
        *((name, np.uint8, CARDS) for name in ("cards", "places", "laid")),
        ("stream", np.uint64, 1),
    ],
    align=True,
)


@jit
def _share_alive(position: Position, seed: int, scratch: Scratch) -> float:
    """Return the share of one shuffle's rotations through the face-down places that are not dead ends."""
    scratch.position = position
    hidden, alive = list_cards(unseen(position), scratch.cards), 0
    scratch.stream[0] = scramble(scramble(seed ^ unseen(position)))
    for place in range(hidden):
        scratch.places[place] = place
    shuffle(scratch.cards, hidden, scratch.stream)
    shuffle(scratch.places, hidden, scratch.stream)
    for rotation in range(max(hidden, 1)):
        for index in range(hidden):
            place = rotation + 1 + index
            scratch.laid[place - hidden * (place >= hidden)] = scratch.cards[scratch.places[index]]
        replace_unseen(scratch.position, scratch.laid)
        alive += not is_dead_end(scratch.position)
    return alive / max(hidden, 1)


@jit_long
def chance_of_no_dead_end(positions: Array, min_shuffles: int, max_shuffles: int) -> FloatArray:
    """Estimate the probability for each position, stopping at `min_shuffles` if all the samples so far agree."""
    chances, scratches = np.empty(len(positions)), np.empty(1, _SCRATCH)
    for game in range(len(positions)):
        alive, shuffles = 0.0, 0
        while shuffles < min_shuffles or (shuffles < max_shuffles and 0 < alive < shuffles):
            alive, shuffles = alive + _share_alive(positions[game], shuffles, scratches[0]), shuffles + 1
        chances[game] = alive / shuffles
    return chances
