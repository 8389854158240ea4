"""Keeping the real face-down cards away from an observation that a user registered."""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.core.rules import POSITION, list_cards, replace_unseen, unseen
from yukon_env.native.jit import jit_long


@jit_long
def sort_unseen(positions: Array) -> None:
    """Put the face-down cards of each position in sorted order, so that they say nothing about the real ones."""
    cards = np.empty(CARDS, np.uint8)
    for game in range(len(positions)):
        list_cards(unseen(positions[game]), cards)
        replace_unseen(positions[game], cards)


def hidden(positions: Array) -> Array:
    """Return a copy whose face-down cards lie in sorted order."""
    copy = np.frombuffer(bytearray(positions.tobytes()), POSITION)
    sort_unseen(copy)
    return copy
