"""Sets of cards as 64-bit integers, in which bit `n` stands for card `n`."""

import numpy as np

from yukon_env.constants import ACTION_TARGET, ACTIONS, CARDS, FIRST_KING, HOME
from yukon_env.native.jit import inline

DECK, ACES, KINGS = (1 << CARDS) - 1, 0xF, 0xF << FIRST_KING

# The cards that may land on a card (or on BASE), by way 1 and by way 2.
FIRST_CHILD, SECOND_CHILD = (
    np.array([sum(1 << a % CARDS for a in way if ACTION_TARGET[a] == top) for top in range(HOME + 1)], np.int64)
    for way in (range(CARDS, 2 * CARDS), range(2 * CARDS, ACTIONS))
)
CHILDREN = FIRST_CHILD | SECOND_CHILD


@inline
def _swap_one(cards: int) -> int:
    return ((cards & 0x5555555555555) << 1) | ((cards >> 1) & 0x5555555555555)


@inline
def _swap_two(cards: int) -> int:
    return ((cards & 0x3333333333333) << 2) | ((cards >> 2) & 0x3333333333333)


@inline
def twins_of(cards: int) -> int:
    """Return the twins of the cards, which have the same rank and colour."""
    return _swap_one(_swap_two(cards))


@inline
def first_children(cards: int) -> int:
    """Return the cards whose first parent is in the set."""
    return _swap_one(cards) >> 4


@inline
def second_children(cards: int) -> int:
    """Return the cards whose second parent is in the set."""
    return _swap_two(cards) >> 4


@inline
def children_of(cards: int) -> int:
    """Return the cards that can land on a card of the set."""
    return first_children(cards) | second_children(cards)


@inline
def first_parents(cards: int) -> int:
    """Return the first parents of the cards."""
    return (_swap_one(cards) << 4) & DECK


@inline
def second_parents(cards: int) -> int:
    """Return the second parents of the cards."""
    return (_swap_two(cards) << 4) & DECK


@inline
def parents_of(cards: int) -> int:
    """Return the cards on which a card of the set can land."""
    return first_parents(cards) | second_parents(cards)


@inline
def next_home(home: int) -> int:
    """Return the cards that the foundations take next, given those that are on them."""
    return ((home << 4) | ACES) & ~home & DECK


@inline
def safe_home(home: int) -> int:
    """Return the cards that nothing in play can need, given those on the foundations.

    A card is safe if both its children are on the foundations, and its twin's suit is at most two ranks behind. A card
    helps in the tableau only as a landing place. Its children would first have to come back from the foundations, which
    helps only if their children do too, and all of those are on the foundations as well. A winning line therefore stays
    legal when a safe card is taken out of it: sending the card home loses nothing, and bringing it back gains nothing.
    """
    return ~parents_of(DECK & ~home) & ((twins_of(home) << 8) | 0xFF) & DECK
