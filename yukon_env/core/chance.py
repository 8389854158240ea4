"""The chance in the game: determinizations of the face-down cards, and the possible outcomes of turning one.

A determinization is one guess at the order of the face-down cards that agrees with all that a player has seen.
"""

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, BASE, CARDS, COLUMNS
from yukon_env.core.rules import (
    POSITION,
    Position,
    Scratch,
    list_cards,
    play_unchecked,
    replace_unseen,
    turns_a_card,
    unseen,
)
from yukon_env.native.bits import count, has, lowest, scramble, shuffle
from yukon_env.native.jit import inline, jit, jit_long

SHUFFLE_SCRATCH = np.dtype(
    [
        *((name, np.uint8, CARDS) for name in ("cards", "places", "order", "laid")),
        ("stream", np.uint64, 1),
    ],
    align=True,
)


@jit
def determinize(position: Position, seed: int, number: int, scratch: Scratch) -> None:
    """Shuffle the face-down cards. The result depends on the seed and the number, never on where they lay.

    With n cards unseen, each run of n numbers is a Latin square: it has every card once in every place.
    """
    hidden = list_cards(unseen(position), scratch.cards)
    scratch.stream[0] = scramble(scramble(seed ^ unseen(position)) + number // max(hidden, 1))
    for place in range(hidden):
        scratch.places[place] = place
    shuffle(scratch.cards, hidden, scratch.stream)
    shuffle(scratch.places, hidden, scratch.stream)
    for place in range(hidden):
        scratch.order[place] = scratch.cards[(scratch.places[place] + number) % hidden]
    replace_unseen(position, scratch.order)


@jit_long
def determinize_all(positions: Array, seed: int) -> None:
    """Shuffle the face-down cards of each position."""
    scratches = np.empty(1, SHUFFLE_SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for number in range(len(positions)):
        determinize(positions[number], seed, number, scratches[0])


@jit
def deal_from_deck(position: Position, action: int, scratch: Scratch) -> None:
    """If a move will turn a card, bring the first of all face-down cards there, and keep the rest in order."""
    if turns_a_card(position, action):
        deck, listed = scratch.laid, 0
        for column in range(COLUMNS):
            card = position.top[column]
            while card < BASE:
                deck[listed], listed = card, listed + has(unseen(position), card)
                card = position.below[card]
        first, place = deck[0], 0
        while deck[place] != position.below[ACTION_CARD[action]]:
            place += 1
        for earlier in range(place):
            deck[earlier] = deck[earlier + 1]
        deck[place] = first
        replace_unseen(position, deck)


@inline
def _swap_face_down(position: Position, one: int, other: int) -> None:
    for card in range(CARDS):
        under = position.below[card]
        position.below[card] = other if under == one else one if under == other else under
    position.below[one], position.below[other] = position.below[other], position.below[one]


@jit_long
def play_every_way(positions: Array, actions: Array) -> tuple[Array, Array]:
    """Return every possible result of one legal move in each position, and the index of each result's position."""
    total = 0
    for parent in range(len(positions)):
        turns = actions[parent] >= 0 and turns_a_card(positions[parent], actions[parent])
        total += count(unseen(positions[parent])) if turns else 1
    children, parents, child = np.empty(total, POSITION), np.empty(total, np.int64), 0
    for parent in range(len(positions)):
        position, action = positions[parent], actions[parent]
        if action < 0:
            children[child], parents[child], child = position, parent, child + 1
            continue
        under = position.below[ACTION_CARD[action]]
        cards = unseen(position) if turns_a_card(position, action) else 1 << under
        while cards:
            children[child], parents[child] = position, parent
            if lowest(cards) != under:
                _swap_face_down(children[child], under, lowest(cards))
            play_unchecked(children[child], action)
            cards, child = cards & (cards - 1), child + 1
    return children, parents
