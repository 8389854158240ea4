"""The fixpoint of `reach`, for 64 guesses at the face-down cards at once: one bit of an integer for each guess.

The guesses are a fixed table, so the outlook depends on the visible position alone.
"""

from typing import Any

import numpy as np

from yukon_env.bits import count, has, lowest
from yukon_env.cards import BASE, CARDS, CHILDREN, COLUMNS, FIRST_KING
from yukon_env.jit import inline, jit
from yukon_env.rules import Array, Position, list_cards, unseen

GUESSES = 64
MOST_UNSEEN = 21  # as in a deal; a made-up board with more has no outlook
_WIDTH = 24  # MOST_UNSEEN, padded for vector instructions
_PLACES = 56  # where the face-down places start in `bare`
_ALL = -1


def _guess_table() -> Array:
    """[n, card, place]: the guesses in which that one of n unseen cards lies in that place.

    Each run of n guesses is a shuffled Latin square, so every card tries every place equally often.
    """
    table = np.zeros((MOST_UNSEEN + 1, MOST_UNSEEN, _WIDTH), np.uint64)
    noise = np.random.RandomState(0)  # NumPy keeps this generator's stream the same for ever
    for n in range(1, MOST_UNSEEN + 1):
        guess = np.arange(GUESSES)[:, None]
        cards, places = noise.random_sample((2, GUESSES // n + 1, n)).argsort()
        place = places[guess // n, (cards[guess[:, 0] // n] + guess) % n]
        np.bitwise_or.at(table[n], (np.arange(n), place), np.uint64(1) << guess.astype(np.uint64))
    return table.view(np.int64)


_LIES = _guess_table()

OUTLOOK_ROOM = np.dtype(
    [
        ("bare", np.int64, _PLACES + _WIDTH),  # by card, BASE and face-down place: where it can be exposed
        ("moved", np.int64, CARDS),  # by card: where it can leave what it rests on
        ("homed", np.int64, CARDS + 4),  # by card + 4: where it can be home
        ("vacated", np.int64, _WIDTH),  # by face-down place: where its card can leave
        ("under", np.uint8, _PLACES + _WIDTH),  # by card and place: the index in `bare` of what it rests on
        ("hidden", np.uint8, CARDS),
    ],
    align=True,
)


@inline
def _set_up(position: Position, room: Any) -> int:
    """Gives the cards that share a column with a parent."""
    for index in range(_PLACES + _WIDTH):
        room.bare[index] = 0
    for card in range(CARDS):
        room.moved[card], room.homed[card + 4] = 0, -has(position.home, card)
        room.under[card] = position.below[card]
    for suit in range(4):
        room.homed[suit] = _ALL
    place, tied = _PLACES, 0
    for column in range(COLUMNS):
        pile, card, last = position.pile[column], position.top[column], -1
        room.bare[card if pile or card == BASE else place] = _ALL
        while has(pile, card):
            tied |= CHILDREN[card] & pile
            card, last = position.below[card], card
        for _ in range(position.down[column]):
            if last >= 0:
                room.under[last] = place
            room.under[place], last = BASE, place
            place += 1
    return tied


@inline
def _landing(position: Position, room: Any, card: int, parent: int, tied: int) -> int:
    """Where the parent can take the card: it can be exposed, and is not carried by the card for good."""
    if has(tied, card):
        link, broken = parent, 0
        while has(position.up, link):
            broken |= room.moved[link]
            link = position.below[link]
            if link == card:
                return room.bare[parent] & broken
    return room.bare[parent]


@jit
def _settle(position: Position, room: Any, tied: int, hidden: int, careful: bool) -> None:
    changed, lies = _ALL, _LIES[hidden]
    while changed:
        changed = 0
        for place in range(_WIDTH):
            room.vacated[place] = 0
        index = 0
        for card in range(CARDS):
            free = _ALL
            if has(unseen(position), card):
                free = 0
                for place in range(_WIDTH):
                    free |= lies[index, place] & room.bare[_PLACES + place]
                changed |= free ^ room.bare[card]
                room.bare[card] = free
            if card >= FIRST_KING:
                lands = room.bare[BASE]
            else:
                first = _landing(position, room, card, (card + 4) ^ 1, tied)
                second = _landing(position, room, card, (card + 4) ^ 2, tied)
                lands = first | second
                if careful and has(position.bad, card) & has(position.bad, card ^ 3):
                    lands &= (first & second) | room.homed[(card ^ 3) + 4]
            if has(position.home, card):
                if position.returns:
                    lands &= room.bare[card + 4] if has(position.home, card + 4) else _ALL
                    changed |= lands ^ room.bare[card]
                    room.bare[card] = lands
                continue
            homed = room.homed[card] & room.bare[card]
            moved = (lands & free) | homed
            changed |= (moved ^ room.moved[card]) | (homed ^ room.homed[card + 4])
            room.moved[card], room.homed[card + 4] = moved, homed
            if has(position.up, card):
                room.bare[room.under[card]] |= moved
            else:
                for place in range(_WIDTH):
                    room.vacated[place] |= lies[index, place] & moved
                index += 1
        for place in range(hidden):
            room.bare[room.under[_PLACES + place]] |= room.vacated[place]


@inline
def _tally(position: Position, room: Any) -> tuple[float, float]:
    cleared, fast, cards = _ALL, 0, position.bad
    while cards:
        cleared &= room.moved[lowest(cards)]
        fast += count(~room.moved[lowest(cards)])
        cards &= cards - 1
    return count(cleared) / GUESSES, fast / GUESSES


@jit
def outlook(position: Position, room: Any) -> tuple[float, float, float, float]:
    """The share of guesses in which every link could be mended, and the mean number that could not; twice.

    The first pair is for a careful player, who leaves twins alone until there is a place for each.
    """
    hidden = list_cards(unseen(position), room.hidden)
    if hidden > MOST_UNSEEN:
        return 0.0, 0.0, 0.0, 0.0
    tied = _set_up(position, room)
    _settle(position, room, tied, hidden, True)
    careful_cleared, careful_fast = _tally(position, room)
    if careful_cleared < 1:
        _settle(position, room, tied, hidden, False)
    cleared, fast = _tally(position, room)
    return careful_cleared, careful_fast, cleared, fast
