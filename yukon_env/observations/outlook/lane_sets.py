"""Sets of cards in SIMD lanes. A set is a tuple of lanes by suit, with one bit for each rank.

Parents, children and twins lie in other suits, so in this form finding them costs at most a shift.
"""

from typing import Any, TypeAlias

from yukon_env.native.jit import inline
from yukon_env.native.lanes import Lanes, every, is_zero

Sets: TypeAlias = Any
KING_RANK = 12
KING, RANKS = 1 << KING_RANK, (1 << 13) - 1


@inline
def _every_fourth(bits: int) -> Lanes:
    bits &= 0x1111111111111
    bits = (bits | bits >> 3) & 0x0303030303030303
    bits = (bits | bits >> 6) & 0x000F000F000F000F
    return every((bits * 0x0001001001001000) >> 48)


@inline
def in_every_lane(cards: int) -> Sets:
    """Return the same set of cards in every lane."""
    return _every_fourth(cards), _every_fourth(cards >> 1), _every_fourth(cards >> 2), _every_fourth(cards >> 3)


@inline
def single(cards: Lanes) -> Sets:
    """Return sets of one card each, given the cards' numbers. A number from 52 to 63 gives an empty set."""
    rank, suit = 1 << (cards >> 2) & RANKS, cards & 3
    return rank & (suit == 0), rank & (suit == 1), rank & (suit == 2), rank & (suit == 3)


@inline
def ranks(sets: Sets) -> Lanes:
    """Return the ranks that occur in any suit, which is 0 for an empty set."""
    return sets[0] | sets[1] | sets[2] | sets[3]


@inline
def kings(sets: Sets) -> Lanes:
    """Return the number of Kings in each set."""
    return ((sets[0] & KING) + (sets[1] & KING) + (sets[2] & KING) + (sets[3] & KING)) >> KING_RANK


@inline
def is_empty(sets: Sets) -> Lanes:
    """Return all ones in the lanes whose set is empty."""
    return is_zero(ranks(sets))


@inline
def preferring(sets: Sets, preferred: Sets) -> Sets:
    """Return the cards that are preferred, or all of them if none is."""
    return sets & (preferred | is_empty(sets & preferred))


@inline
def lowest_card(sets: Sets) -> Sets:
    """Return the lowest card of each set."""
    rank = ranks(sets) & 0 - ranks(sets)
    in_earlier_suits: Sets = every(0), sets[0], sets[0] | sets[1], sets[0] | sets[1] | sets[2]
    return sets & rank & ~in_earlier_suits


@inline
def next_home(home: Sets) -> Sets:
    """Return the card that each foundation takes next. A full foundation gives a bit that is not a card."""
    return home[0] + 1, home[1] + 1, home[2] + 1, home[3] + 1


@inline
def twins(sets: Sets) -> Sets:
    """Return the twins of the cards."""
    return sets[3], sets[2], sets[1], sets[0]


@inline
def first_way(sets: Sets) -> Sets:
    """Return the cards of the same rank in the suits of the first parents, which are those of the first children."""
    return sets[1], sets[0], sets[3], sets[2]


@inline
def second_way(sets: Sets) -> Sets:
    """Return the cards of the same rank in the suits of the second parents."""
    return sets[2], sets[3], sets[0], sets[1]
