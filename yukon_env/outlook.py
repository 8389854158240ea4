"""How a position would play out, for a fixed set of guesses at the face-down cards.

Each guess is played in a simplified game, like that of `reach`, where a card once exposed stays a landing place.
The player mends one link at a time, and prefers a card that takes no place from a rival: its twin, or another King.
Failing that it *gambles*, and lets one rival go first. Failing that it *cheats*, and uses a place twice.

The guesses are a fixed table, so the outlook depends on the visible position alone. The loops over them have no
branches, so that they compile to vector instructions.
"""

from typing import Any

import numpy as np

from yukon_env.bits import count, has, lowest, wide
from yukon_env.cards import (
    BASE,
    CARDS,
    COLUMNS,
    KINGS,
    first_children,
    first_parents,
    next_home,
    second_children,
    second_parents,
    twins_of,
)
from yukon_env.jit import inline, jit
from yukon_env.rules import Array, Position, exposed, list_cards, unseen

GUESSES = 64
NO_CARD = 64
_NOWHERE = 63  # a bit of `bare` that means nothing; bits 52 to 58 stand for the empty columns


def _guess_table() -> Array:
    """[n, guess]: an order of n unseen cards. Each run of n guesses is a Latin square: every card in every place."""
    table = np.zeros((CARDS, GUESSES, CARDS), np.uint8)
    noise, guess = np.random.RandomState(0), np.arange(GUESSES)  # NumPy keeps this generator's stream for ever
    for n in range(1, CARDS):
        cards, places = noise.random_sample((2, GUESSES // n + 1, n)).argsort()
        table[n, :, :n] = cards[guess[:, None] // n, (places[guess // n] + guess[:, None]) % n]
    return table


_ORDERS = _guess_table()
_BY_GUESS = "base_kings todo moved bare home picked locked_first locked_second gambles cheats left"
OUTLOOK_ROOM = np.dtype(
    [
        *((name, np.int64, GUESSES) for name in _BY_GUESS.split()),
        ("guesses", np.int64),  # how many are in use
        ("ties", np.int64, (2 * CARDS, 3)),  # a card's bit by way 1, by way 2, and the links that tie that parent to it
        ("under", np.uint8, (GUESSES, NO_CARD + 1)),  # the bit of `bare` that a card's move sets
        ("hidden", np.uint8, CARDS),
    ],
    align=True,
)


@jit
def make_guesses(position: Position, guesses: int, room: Any) -> None:
    """Get ready for `outlook` on positions that follow this one with no card turned."""
    hidden = list_cards(unseen(position), room.hidden)
    room.guesses = guesses
    for guess in range(room.guesses):
        for card in range(CARDS):
            room.under[guess, card] = position.below[card]
        room.under[guess, NO_CARD], room.base_kings[guess] = _NOWHERE, 0
    used = 0
    for column in range(COLUMNS):
        deepest = position.top[column]
        if deepest == BASE:
            continue
        while has(position.up, position.below[deepest]):
            deepest = position.below[deepest]
        for guess in range(room.guesses):
            card = deepest
            for place in range(used, used + position.down[column]):
                room.under[guess, card] = room.hidden[_ORDERS[hidden, guess, place]]
                card = room.under[guess, card]
            room.under[guess, card] = BASE + column
            room.base_kings[guess] |= (1 << card) & KINGS
        used += position.down[column]


@inline
def _find_ties(position: Position, room: Any) -> int:
    """List the cards that carry one of their own parents. Gives their number."""
    ties = 0
    for column in range(COLUMNS):
        pile, card, above = position.pile[column], position.top[column], 0
        while has(pile, card):
            for way in range(2):
                parent = (card + 4) ^ (way + 1)
                if has(above, parent):
                    room.ties[ties, way], room.ties[ties, 1 - way], room.ties[ties, 2] = 1 << card, 0, 0
                    while parent != card:
                        room.ties[ties, 2] |= 1 << parent
                        parent = position.below[parent]
                    ties += 1
            above |= 1 << card
            card = position.below[card]
    return ties


@inline
def _lock(room: Any, ties: int) -> None:
    for guess in range(room.guesses):
        room.locked_first[guess] = room.locked_second[guess] = 0
    for tie in range(ties):
        first, second, links = room.ties[tie, 0], room.ties[tie, 1], room.ties[tie, 2]
        for guess in range(room.guesses):
            whole = -wide(room.moved[guess] & links == 0)
            room.locked_first[guess] |= first & whole
            room.locked_second[guess] |= second & whole


@inline
def _either(first: int, second: int) -> int:
    return first | second & -wide(first == 0)


@jit
def _pick(position: Position, room: Any, keys: int) -> int:
    """One round of every guess. Gives 0 when none has anything left to do."""
    up, bad, good = position.up, position.bad, position.up & ~position.bad & ~KINGS
    returnable, on_second, busy = position.home * position.returns, position.layout, 0
    for guess in range(room.guesses):
        moved, bare, home = room.moved[guess], room.bare[guess], room.home[guess]
        todo = room.todo[guess] & ~moved
        first, second = first_children(bare), second_children(bare)
        home |= bare & next_home(home)
        lands = first & ~room.locked_first[guess] | second & ~room.locked_second[guess]
        hops = good & (lands | home)
        bare |= first_parents(hops & ~on_second) | second_parents(hops & on_second)
        bare |= returnable & lands & ~((returnable & ~bare) >> 4)

        empties = count(bare & (127 << BASE))
        spare = empties - count(moved & ~home & KINGS)
        able = (lands | KINGS & -wide(empties > 0)) & (up | bare) & todo
        unrivalled = (~twins_of(bad & ~home) | first & second) & ~KINGS | KINGS & -wide(spare >= count(todo & KINGS))
        sure = able & unrivalled | todo & home
        risky = able & (twins_of(todo) & ~KINGS | KINGS & -wide(spare > 0))
        changed = (bare ^ room.bare[guess]) | (home ^ room.home[guess]) | (hops & ~moved)
        forced = _either(_either(risky & keys, risky), able) & -wide(changed == 0)
        picked = _either(sure, forced)
        picked &= -picked
        stalled = wide((sure | changed) == 0)
        room.gambles[guess] += stalled & (risky != 0)
        room.cheats[guess] += stalled & (risky == 0) & (able != 0)
        room.left[guess] = max(room.left[guess], count(todo) & -(stalled & (risky == 0)))
        room.moved[guess], room.bare[guess], room.home[guess] = moved | hops | picked, bare, home
        room.picked[guess] = picked
        busy |= (picked | changed) & -wide(todo != 0)
    return busy


@jit
def outlook(position: Position, turner: int, keys: int, room: Any) -> tuple[float, ...]:
    """Means over the guesses. `turner` has left a face-down card, or is NO_CARD; `keys` lie on face-down cards.

    They are: cleared without a gamble; cleared without a cheat; links left at the first cheat; gambles; cheats;
    cleared at all; links left at the end.
    """
    bare, ties = exposed(position), _find_ties(position, room)
    for column in range(COLUMNS):
        bare |= (position.top[column] == BASE) << (BASE + column)
    for guess in range(room.guesses):
        room.todo[guess], room.home[guess] = position.bad & ~room.base_kings[guess], position.home
        room.bare[guess] = bare | 1 << room.under[guess, turner]
        room.moved[guess] = room.gambles[guess] = room.cheats[guess] = room.left[guess] = 0
    _lock(room, ties)
    while _pick(position, room, keys | unseen(position)):
        for guess in range(room.guesses):
            room.bare[guess] |= 1 << room.under[guess, lowest(room.picked[guess])]
        _lock(room, ties)
    easy = fair = left = gambles = cheats = cleared = fast = 0
    for guess in range(room.guesses):
        todo = count(room.todo[guess] & ~room.moved[guess])
        easy += (room.left[guess] == 0) & (room.gambles[guess] == 0)
        fair += room.left[guess] == 0
        left, gambles, cheats = left + room.left[guess], gambles + room.gambles[guess], cheats + room.cheats[guess]
        cleared, fast = cleared + (todo == 0), fast + todo
    share = 1 / room.guesses
    return easy * share, fair * share, left * share, gambles * share, cheats * share, cleared * share, fast * share
