"""The fixpoint of `reach`, for 64 guesses at the face-down cards at once: one bit of an integer for each guess.

The guesses are a fixed table, so the outlook depends on the visible position alone.
"""

from typing import Any

import numpy as np

from yukon_env.bits import count, has, lowest
from yukon_env.cards import BASE, CARDS, CHILDREN, COLUMNS, DECK, FIRST_KING, KINGS
from yukon_env.jit import inline, jit
from yukon_env.rules import Array, Position, list_cards, unseen

GUESSES = 64
MOST_UNSEEN = 21  # as in a deal; a made-up board with more has no outlook
_WIDTH = 24  # MOST_UNSEEN, padded for vector instructions
_FLOORS, _PLACES = 56, 64  # where the empty columns, and the face-down places, start in `bare`
_ALL = -1


def _guess_tables() -> tuple[Array, Array]:
    """[n, card, place] and [n, place, card]: the guesses in which that one of n unseen cards lies in that place.

    Each run of n guesses is a shuffled Latin square, so every card tries every place equally often.
    """
    table = np.zeros((MOST_UNSEEN + 1, _WIDTH, _WIDTH), np.uint64)
    noise = np.random.RandomState(0)  # NumPy keeps this generator's stream the same for ever
    for n in range(1, MOST_UNSEEN + 1):
        guess = np.arange(GUESSES)[:, None]
        cards, places = noise.random_sample((2, GUESSES // n + 1, n)).argsort()
        place = places[guess // n, (cards[guess[:, 0] // n] + guess) % n]
        np.bitwise_or.at(table[n], (np.arange(n), place), np.uint64(1) << guess.astype(np.uint64))
    return table.view(np.int64), table.view(np.int64).swapaxes(1, 2).copy()


_LIES, _HOLDS = _guess_tables()
# By index in `bare`: the cards to look at again when it changes.
_WAKES = np.array([CHILDREN[c] | 1 << c for c in range(CARDS)] + [0] * 4 + [KINGS] * 8 + [0] * _WIDTH, np.int64)

OUTLOOK_ROOM = np.dtype(
    [
        ("bare", np.int64, _PLACES + _WIDTH),  # by card, column and face-down place: where it can be exposed
        ("moved", np.int64, CARDS),  # by card: where it can leave what it rests on
        ("homed", np.int64, CARDS + 8),  # by card + 4: where it can be home
        ("vacated", np.int64, _WIDTH),  # by face-down place: where its card can leave
        ("turned", np.int64, _WIDTH),  # by unseen card: where it can be turned
        ("under", np.uint8, _PLACES + _WIDTH),  # by card and place: the index in `bare` of what it rests on
        ("hidden", np.uint8, CARDS),
    ],
    align=True,
)


@inline
def _set_up(position: Position, room: Any) -> int:
    """Gives the cards that have a parent above them."""
    for index in range(_PLACES + _WIDTH):
        room.bare[index] = 0
    for index in range(_WIDTH):
        room.vacated[index] = room.turned[index] = 0
    for card in range(CARDS):
        room.moved[card], room.homed[card + 4] = 0, -has(position.home, card)
        room.under[card] = position.below[card]
    for suit in range(4):
        room.homed[suit] = _ALL
    place, tied = _PLACES, 0
    for column in range(COLUMNS):
        pile, card, last, wanted = position.pile[column], position.top[column], -1, 0
        room.bare[card if pile else _FLOORS + column if card == BASE else place] = _ALL
        while has(pile, card):
            tied |= wanted & (1 << card)
            wanted |= CHILDREN[card]
            card, last = position.below[card], card
        for _ in range(position.down[column]):
            if last >= 0:
                room.under[last] = place
            last = place
            place += 1
        if last >= 0:
            room.under[last] = _FLOORS + column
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


@inline
def _vacancy(room: Any, hasty: bool) -> int:
    """Where a King finds an empty column. The counts are unary: the guesses with at least one, two, three, four."""
    one = two = three = four = 0
    for column in range(COLUMNS):
        empty = room.bare[_FLOORS + column]
        one, two, three, four = one | empty, two | one & empty, three | two & empty, four | three & empty
    for king in range(FIRST_KING, CARDS if hasty else 0):
        taken = room.moved[king] & ~room.homed[king + 4]
        one, two, three, four = one & ~taken | two, two & ~taken | three, three & ~taken | four, four & ~taken
    return one


@inline
def _look_at(position: Position, room: Any, card: int, tied: int, hasty: bool) -> int:
    """Bring one card up to date. Gives the cards to look at next; bit BASE says that this one has moved."""
    if card >= FIRST_KING:
        lands = _vacancy(room, hasty) * has(position.bad | position.home, card)
    else:
        first = _landing(position, room, card, (card + 4) ^ 1, tied)
        second = _landing(position, room, card, (card + 4) ^ 2, tied)
        rival = room.moved[card ^ 3] & ~room.homed[(card ^ 3) + 4] & -(hasty & has(position.bad, card ^ 3))
        lands = (first | second) & ~rival | (room.bare[(card + 4) ^ 1] & room.bare[(card + 4) ^ 2] & (first | second))
    if has(position.home, card):
        lands &= -np.int64(position.returns) & (room.bare[card + 4] | (has(position.home, card + 4) - 1))
        fresh = lands & ~room.bare[card]
        room.bare[card] |= lands
        return (CHILDREN[card] | (1 << card >> 4)) * (fresh != 0)
    homed = room.homed[card] & room.bare[card]
    moved = lands & (room.bare[card] | -has(position.up, card)) | homed
    woken = (1 << (card + 4) & DECK | 1 << (card ^ 3)) * (homed != room.homed[card + 4])
    fresh = moved & ~room.moved[card]
    room.moved[card] |= moved
    room.homed[card + 4] = homed
    if has(position.up, card):
        room.bare[room.under[card]] |= moved
        woken |= (_WAKES[room.under[card]] | tied) * (fresh != 0)
    return woken | (fresh != 0) << BASE


@jit
def _settle(position: Position, room: Any, tied: int, hidden: int, hasty: bool) -> None:
    waiting, lies, holds = DECK, _LIES[hidden], _HOLDS[hidden]
    while waiting:
        woken = 0
        for place in range(hidden):
            opened = room.bare[_PLACES + place]
            for index in range(_WIDTH):
                room.turned[index] |= holds[place, index] & opened
        for index in range(hidden):
            card = room.hidden[index]
            waiting |= _WAKES[card] * (room.bare[card] != room.turned[index])
            room.bare[card] = room.turned[index]
        waiting &= DECK
        while waiting:
            card = lowest(waiting)
            waiting &= waiting - 1
            wakes = _look_at(position, room, card, tied, hasty)
            if has(wakes, BASE) & has(unseen(position), card):
                index = count(unseen(position) & ((1 << card) - 1))
                moved = room.moved[card]
                for place in range(_WIDTH):
                    room.vacated[place] |= lies[index, place] & moved
            later = wakes & DECK & ~((2 << card) - 1)
            waiting |= later
            woken |= wakes & ~later
        for place in range(hidden):
            under = room.under[_PLACES + place]
            woken |= _WAKES[under] * (room.vacated[place] & ~room.bare[under] != 0)
            room.bare[under] |= room.vacated[place]
        waiting = woken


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

    The first pair is for a hasty player, for whom a landing place is used up by the first twin or King to reach it.
    """
    hidden = list_cards(unseen(position), room.hidden)
    if hidden > MOST_UNSEEN:
        return 0.0, 0.0, 0.0, 0.0
    tied = _set_up(position, room)
    _settle(position, room, tied, hidden, True)
    hasty_cleared, hasty_fast = _tally(position, room)
    if hasty_cleared < 1:
        _settle(position, room, tied, hidden, False)
    cleared, fast = _tally(position, room)
    return hasty_cleared, hasty_fast, cleared, fast
