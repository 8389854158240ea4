"""The sizes of the game, and how cards and actions are numbered.

A card is `4 * rank + suit`, with Ace = 0 and the suits in the order C, D, H, S. Its twin (the card of the same rank and
colour) is therefore `card ^ 3`, and its two parents are `(card + 4) ^ 1` and `(card + 4) ^ 2`.

An action is `52 * way + card`. Way 0 moves the card to its foundation, way 1 onto its first parent (or, for a King, to
an empty column), and way 2 onto its second parent.
"""

import numpy as np

RANKS, SUITS = "A23456789TJQK", "CDHS"
CARDS, COLUMNS, ACTIONS = 52, 7, 152
MAX_MOVES = 20  # no position has more legal moves
FIRST_KING = 48
ACTION_SETS = ("moves", "plans", "plans-v2")  # the values of the option `actions`

# What a card can rest on, besides another card. BASE is also the top of an empty column.
BASE, HOME = 52, 53
# The top of a column that accepts no card and is not empty either: one that Mini Yukon lacks, or one whose top card is
# still face down in an afterstate.
CLOSED = HOME

ACTION_CARD = (np.arange(ACTIONS) % CARDS).astype(np.uint8)
ACTION_TARGET = np.array(
    [HOME] * CARDS
    + [(card + 4) ^ 1 for card in range(FIRST_KING)]
    + [BASE] * 4
    + [(card + 4) ^ 2 for card in range(FIRST_KING)],
    np.uint8,
)
