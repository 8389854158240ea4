"""Guesses at the face-down cards, laid out side by side with one in each SIMD lane.

They come from a fixed table, so whatever is computed from them depends only on the visible position.
"""

from typing import Any

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import BASE, CARDS, COLUMNS
from yukon_env.core.rules import Position, Scratch, list_cards, unseen
from yukon_env.errors import YukonError, whole_number
from yukon_env.native.bits import has
from yukon_env.native.jit import inline, jit
from yukon_env.native.lanes import LANES, MAX_LANES, Lanes, every, is_zero, lane_record, load, record_at, room_for
from yukon_env.observations.outlook.lane_sets import KING, RANKS, Sets, in_every_lane, ranks, single

GUESSES = 64  # in an observation
MIN_GUESSES = MAX_LANES  # any multiple fills whole batches on every processor
MAX_GUESSES = 256
_DIGITS = 6  # of a card's number, in binary


def checked_guesses(guesses: Any) -> int:
    """Return a valid number of guesses, or raise `YukonError`."""
    if whole_number("guesses", guesses, MIN_GUESSES, MAX_GUESSES) % MIN_GUESSES:
        raise YukonError(f"guesses must be a multiple of {MIN_GUESSES}, not {guesses}")
    return int(guesses)


def _orders(seed: int) -> Array:
    """Return a table of orders by number of unseen cards, place and guess.

    With n unseen cards, each run of n guesses has every card once in every place.
    """
    table = np.zeros((CARDS, GUESSES, CARDS), np.uint8)
    noise, guess = np.random.RandomState(seed), np.arange(GUESSES)  # NumPy keeps this generator's stream for ever
    for n in range(1, CARDS):
        cards, places = noise.random_sample((2, GUESSES // n + 1, n)).argsort()
        table[n, :, :n] = cards[guess[:, None] // n, (places[guess // n] + guess[:, None]) % n]
    return table.mT


_ORDERS = np.ascontiguousarray(np.dstack([_orders(seed) for seed in range(MAX_GUESSES // GUESSES)]))
# A batch is LANES guesses. A move uncovers a card, or BASE. Lanes are slow to look that up in a table, so it is kept in
# binary: for each digit, the set of the cards for which it is 1. A last set has the Kings that lie at a base.
_SETS, _SETS_IN_BATCH = lane_record(fours="cards"), _DIGITS + 1
GUESS_SCRATCH = np.dtype(
    [
        ("batches", room_for(_SETS, MAX_GUESSES // LANES * _SETS_IN_BATCH)),
        ("laid", np.int16, LANES),
        ("hidden", np.uint8, CARDS),
        ("guesses", np.int32),  # how many are in use
    ],
    align=True,
)


@inline
def _stored(scratch: Scratch, batch: int, index: int) -> Any:
    return record_at(scratch.batches, _SETS, batch * _SETS_IN_BATCH + index)


@inline
def _rest(scratch: Scratch, batch: int, cards: Sets, places: Lanes) -> None:
    for digit in range(_DIGITS):
        _stored(scratch, batch, digit).cards |= cards & (places & 1 << digit != 0)


@inline
def _digit(scratch: Scratch, batch: int, card: Sets, digit: int) -> Lanes:
    """Return the card's rank where this binary digit of its place is 1, and 0 elsewhere."""
    return ranks(_stored(scratch, batch, digit).cards & card)


@inline
def under(scratch: Scratch, batch: int, card: Sets, moving: Lanes) -> tuple[Sets, Lanes]:
    """Return what a card rests on in the lanes that are `moving`: that card as a set, and 1 for a column's base."""
    number = every(0)
    for digit in range(2, _DIGITS):  # a rank, negated, fills the top four bits
        number |= 0 - _digit(scratch, batch, card, digit) & 1 << digit + 10
    rank = (moving & 1) << (number >> 12)
    even, low, ranked = is_zero(_digit(scratch, batch, card, 0)), is_zero(_digit(scratch, batch, card, 1)), rank & RANKS
    return (ranked & low & even, ranked & low & ~even, ranked & ~low & even, ranked & ~low & ~even), rank >> BASE // 4


@inline
def base_kings(scratch: Scratch, batch: int) -> Sets:
    """Return the face-down Kings at the base of a column, whose bad link disappears when they turn."""
    return _stored(scratch, batch, _DIGITS).cards


@jit
def make_guesses(position: Position, guesses: int, scratch: Scratch) -> None:
    """Lay out the guesses for a position and all that follow it before a card is turned.

    `guesses` must be a multiple of LANES.
    """
    hidden, deepest, scratch.guesses = list_cards(unseen(position), scratch.hidden), 0, guesses
    for card in range(CARDS):
        deepest |= (1 - has(position.up, position.below[card])) << card
    for digit in range(_DIGITS):
        cards = 0
        for card in range(CARDS):
            cards |= has(position.below[card], digit) << card
        for batch in range(guesses // LANES):
            _stored(scratch, batch, digit).cards = in_every_lane(cards & position.up & ~deepest)
    for batch in range(guesses // LANES):
        used, kings = 0, in_every_lane(0)
        for column in range(COLUMNS):
            above = in_every_lane(position.pile[column] & deepest)
            for place in range(used, used + position.down[column]):
                for lane in range(LANES):
                    scratch.laid[lane] = scratch.hidden[_ORDERS[hidden, place, batch * LANES + lane]]
                _rest(scratch, batch, above, load(scratch.laid, 0))
                above = single(load(scratch.laid, 0))
            _rest(scratch, batch, above, every(BASE))
            kings |= above & KING
            used += position.down[column]
        _stored(scratch, batch, _DIGITS).cards = kings
