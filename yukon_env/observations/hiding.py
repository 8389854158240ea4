"""Keeping the face-down cards from an observation's kernel, and finding out whether it wants them."""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import CARDS
from yukon_env.core.rules import POSITION, list_cards, replace_unseen, unseen
from yukon_env.native.jit import jit_free
from yukon_env.rules import DEALT_FACE_DOWN
from yukon_env.text.deals import deal
from yukon_env.text.view import View

_SAMPLE_DEALS = 48


@jit_free
def _sort_unseen(positions: Array, cards: Array) -> None:
    for game in range(len(positions)):
        list_cards(unseen(positions[game]), cards)
        replace_unseen(positions[game], cards)


def hidden(positions: Array) -> Array:
    """A copy whose face-down cards lie in sorted order, and so say nothing of the real ones."""
    copy = np.zeros(len(positions), POSITION)
    for field in POSITION.names or ():  # not the padding, where the simulator keeps a checksum of the real cards
        copy[field] = positions[field]
    _sort_unseen(copy, np.empty(CARDS, np.uint8))
    return copy


def lookalikes() -> tuple[Array, Array]:
    """Some positions, and the same with their face-down cards shuffled."""
    rng, positions = np.random.default_rng(0), np.zeros((2, _SAMPLE_DEALS), POSITION)
    for index in range(_SAMPLE_DEALS):
        view = View.of(deal(index + 1).with_face_down(1 + index % DEALT_FACE_DOWN))
        for position in positions[:, index]:
            view.filled(rng).set_up(position, True)
    return positions[0], positions[1]
