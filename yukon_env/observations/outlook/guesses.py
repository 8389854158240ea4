"""Guesses at the face-down cards, laid out side by side with one in each lane.

They come from a fixed table, so whatever is computed from them depends on the visible position alone.
"""

from typing import Any

import numpy as np

from yukon_env.core.cards import BASE, CARDS, COLUMNS, first_children, second_children
from yukon_env.core.rules import Array, Position, list_cards, unseen
from yukon_env.errors import YukonError, whole_number
from yukon_env.native.bits import has, lowest
from yukon_env.native.jit import inline, jit
from yukon_env.native.lanes import LANES, MOST_LANES, Lanes, every, load
from yukon_env.observations.outlook.lane_sets import (
    KING,
    SETS_SIZE,
    Sets,
    in_every_lane,
    load_sets,
    ranks,
    single,
    store_sets,
)

GUESSES = 64  # in an observation
FEWEST_GUESSES = MOST_LANES  # any multiple fills whole batches on every processor
MOST_GUESSES = 256
_DIGITS = 6  # of a card's number, in binary


def checked_guesses(guesses: Any) -> int:
    if whole_number("guesses", guesses, FEWEST_GUESSES, MOST_GUESSES) % FEWEST_GUESSES:
        raise YukonError(f"guesses must be a multiple of {FEWEST_GUESSES}, not {guesses}")
    return int(guesses)


def _orders(seed: int) -> Array:
    """[n, place, guess]: orders of n unseen cards. Each run of n guesses has every card once in every place."""
    table = np.zeros((CARDS, GUESSES, CARDS), np.uint8)
    noise, guess = np.random.RandomState(seed), np.arange(GUESSES)  # NumPy keeps this generator's stream for ever
    for n in range(1, CARDS):
        cards, places = noise.random_sample((2, GUESSES // n + 1, n)).argsort()
        table[n, :, :n] = cards[guess[:, None] // n, (places[guess // n] + guess[:, None]) % n]
    return table.mT


_ORDERS = np.ascontiguousarray(np.dstack([_orders(seed) for seed in range(MOST_GUESSES // GUESSES)]))
# LANES guesses. A move uncovers a card, or BASE. Lanes are slow to look that up in a table, so it is kept in binary:
# for each digit, the set of the cards for which it is 1.
_BATCH = np.dtype([("under", np.int16, _DIGITS * SETS_SIZE), ("base_kings", np.int16, SETS_SIZE)])
GUESS_SCRATCH = np.dtype(
    [
        ("batches", _BATCH, MOST_GUESSES // LANES),
        ("ties", np.int16, (2, CARDS * 2 * SETS_SIZE)),  # by way: a card, then the links that tie that parent to it
        ("laid", np.int16, LANES),
        ("hidden", np.uint8, CARDS),
        ("guesses", np.int32),  # how many are in use
    ],
    align=True,
)


@inline
def _rest(batch: Any, cards: Sets, places: Lanes) -> None:
    for digit in range(_DIGITS):
        known = load_sets(batch.under, digit * SETS_SIZE)
        store_sets(batch.under, digit * SETS_SIZE, known | cards & (places & 1 << digit != 0))


@inline
def under(batch: Any, card: Sets) -> Lanes:
    """The number of what a card rests on; for no card, 63."""
    place = (ranks(card) == 0) & 63
    for digit in range(_DIGITS):
        place |= (ranks(load_sets(batch.under, digit * SETS_SIZE) & card) != 0) & 1 << digit
    return place


@jit
def make_guesses(position: Position, guesses: int, scratch: Any) -> None:
    """Lay them out for all positions that follow this one with no card turned. `guesses` is a multiple of LANES."""
    hidden, deepest, scratch.guesses = list_cards(unseen(position), scratch.hidden), 0, guesses
    for card in range(CARDS):
        deepest |= (1 - has(position.up, position.below[card])) << card
    for digit in range(_DIGITS):
        cards = 0
        for card in range(CARDS):
            cards |= has(position.below[card], digit) << card
        for number in range(guesses // LANES):
            store_sets(scratch.batches[number].under, digit * SETS_SIZE, in_every_lane(cards & position.up & ~deepest))
    for number in range(guesses // LANES):
        batch, used, base_kings = scratch.batches[number], 0, in_every_lane(0)
        for column in range(COLUMNS):
            above = in_every_lane(position.pile[column] & deepest)
            for place in range(used, used + position.down[column]):
                for lane in range(LANES):
                    scratch.laid[lane] = scratch.hidden[_ORDERS[hidden, place, number * LANES + lane]]
                _rest(batch, above, load(scratch.laid, 0))
                above = single(load(scratch.laid, 0))
            _rest(batch, above, every(BASE))
            base_kings |= above & KING
            used += position.down[column]
        store_sets(batch.base_kings, 0, base_kings)


@inline
def find_ties(position: Position, way: int, scratch: Any) -> int:
    """List the cards that carry their own parent of this way. Gives their number."""
    ties = 0
    for column in range(COLUMNS):
        pile = position.pile[column]
        candidates = pile & (second_children(pile) if way else first_children(pile))
        while candidates:
            card = lowest(candidates)
            candidates &= candidates - 1
            link, links = (card + 4) ^ (way + 1), 0
            while link != card and has(pile, link):
                link, links = position.below[link], links | 1 << link
            if link == card:
                store_sets(scratch.ties[way], 2 * ties * SETS_SIZE, in_every_lane(1 << card))
                store_sets(scratch.ties[way], (2 * ties + 1) * SETS_SIZE, in_every_lane(links))
                ties += 1
    return ties


@inline
def untied(cards: Sets, listed: Array, ties: int, moved: Sets) -> Sets:
    """The cards, less those that still carry their parent because none of the links between has moved."""
    for tie in range(ties):
        whole = ranks(moved & load_sets(listed, (2 * tie + 1) * SETS_SIZE)) == 0
        cards &= ~(load_sets(listed, 2 * tie * SETS_SIZE) & whole)
    return cards
