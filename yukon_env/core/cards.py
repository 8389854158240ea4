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
    return _swap_one(_swap_two(cards))


@inline
def first_children(cards: int) -> int:
    """The cards whose first parent is among these."""
    return _swap_one(cards) >> 4


@inline
def second_children(cards: int) -> int:
    return _swap_two(cards) >> 4


@inline
def children_of(cards: int) -> int:
    return first_children(cards) | second_children(cards)


@inline
def first_parents(cards: int) -> int:
    return (_swap_one(cards) << 4) & DECK


@inline
def second_parents(cards: int) -> int:
    return (_swap_two(cards) << 4) & DECK


@inline
def parents_of(cards: int) -> int:
    return first_parents(cards) | second_parents(cards)


@inline
def next_home(home: int) -> int:
    """The cards that the foundations take next."""
    return ((home << 4) | ACES) & ~home & DECK


@inline
def safe_home(home: int) -> int:
    """The cards that nothing in play can need: both children are home, and the twin's suit is at most two behind.

    A card helps in the tableau only as a landing place. Its children would have to come back from the foundations
    first, which helps only if theirs do, and all of those are home too. So a winning line stays legal when such a
    card is taken out of it: sending it home loses nothing, and bringing it back gains nothing.
    """
    return ~parents_of(DECK & ~home) & ((twins_of(home) << 8) | 0xFF) & DECK
