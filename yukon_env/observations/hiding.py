"""Keeping the real face-down cards away from an observation that a user registered."""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.core.rules import POSITION, list_cards, replace_unseen, unseen
from yukon_env.native.jit import jit_free


@jit_free
def _sort_unseen(positions: Array, cards: Array) -> None:
    for game in range(len(positions)):
        list_cards(unseen(positions[game]), cards)
        replace_unseen(positions[game], cards)


def hidden(positions: Array) -> Array:
    """Return a copy whose face-down cards lie in sorted order, and so say nothing about the real ones."""
    copy = np.frombuffer(bytearray(positions.tobytes()), POSITION)
    _sort_unseen(copy, np.empty(CARDS, np.uint8))
    return copy
