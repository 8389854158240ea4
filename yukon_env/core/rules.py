"""The rules, as kernels over a POSITION record. They check nothing: `Game` and the environments do that.

A card's link is bad unless it is home, rests on a face-up parent, or is a face-up King at the base of a column. No
move makes a bad link. A move that mends one is progress; any other is a quiet move.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, BASE, CARDS, COLUMNS, FIRST_KING, HOME
from yukon_env.core.cards import CHILDREN, DECK, FIRST_CHILD, KINGS, SECOND_CHILD, next_home
from yukon_env.native.bits import has, lowest, shuffle, spread
from yukon_env.native.jit import inline, jit

POSITION = np.dtype(
    [
        ("pile", np.int64, COLUMNS),  # the set of face-up cards in each column
        ("up", np.int64),  # all of those
        ("home", np.int64),
        ("bad", np.int64),  # the cards with a bad link, face-down ones included
        # Bits 0-47: the cards that lie on their second parent. Bits 48-63: the four foundations' heights.
        # Bad links never change, so within one game (bad, layout) is an exact key that ignores column order.
        ("layout", np.int64),
        ("below", np.uint8, CARDS),  # what each card rests on: a card, BASE or HOME
        ("top", np.uint8, COLUMNS),  # each column's exposed card, or BASE
        ("down", np.uint8, COLUMNS),  # how many cards of each column lie face down
        ("returns", np.bool_),  # whether cards may come back from the foundations
        ("alive", np.bool_),  # known not to be stuck; holds until a move that cannot be taken back
    ],
    align=True,
)
Position: TypeAlias = Any  # one element of a POSITION array
Moves: TypeAlias = tuple[int, int, int]  # the sets of cards that can go by way 0, 1 and 2

LEFTMOST = -1  # in place of a column: wherever the move goes by itself
NO_COLUMN = 64

_DEALT_SIZES = np.array([1, 6, 7, 8, 9, 10, 11], np.uint8)
_HOME_STEP = np.array([(c // 4 ^ (c // 4 + 1)) << (48 + 4 * (c % 4)) for c in range(CARDS)], np.uint64).view(np.int64)


@inline
def clear(position: Position, returns: bool) -> None:
    position.up = position.home = position.bad = position.layout = 0
    position.returns, position.alive = returns, False


@inline
def lay(position: Position, column: int, cards: Array, down: int) -> None:
    """Fill a column of a position that is being set up, deepest card first. The first `down` lie face down."""
    under, pile, bad, layout = BASE, 0, 0, 0
    for depth in range(len(cards)):
        card = cards[depth]
        position.below[card], bit = under, 1 << card
        supported = bit * ((depth > down) | (down == 0))  # it lies face up, and on no face-down card
        bad |= bit & ~(CHILDREN[under] & supported)
        layout |= SECOND_CHILD[under] & supported
        under, pile = card, pile | bit * (depth >= down)
    position.pile[column], position.top[column], position.down[column] = pile, under, down
    position.up, position.bad, position.layout = position.up | pile, position.bad | bad, position.layout | layout


@inline
def send_rest_home(position: Position) -> None:
    """Finish a position that is being set up: the cards that were not laid are home."""
    cards = position.home = DECK & ~(position.up | position.bad)
    while cards:
        position.below[lowest(cards)] = HOME
        position.layout ^= _HOME_STEP[lowest(cards)]
        cards &= cards - 1


@jit
def arrange(position: Position, cards: Array, sizes: Array, down: Array, returns: bool) -> None:
    """Set up a position from its columns, laid end to end in `cards`. The other cards are home."""
    clear(position, returns)
    laid = 0
    for column in range(COLUMNS):
        lay(position, column, cards[laid : laid + sizes[column]], down[column])
        laid += sizes[column]
    send_rest_home(position)


@jit
def deal_shuffled(position: Position, deck: Array, stream: Array, face_down: int, returns: bool) -> None:
    for card in range(CARDS):
        deck[card] = card
    shuffle(deck, CARDS, stream)
    clear(position, returns)
    laid = 0
    for column in range(COLUMNS):
        lay(position, column, deck[laid : laid + _DEALT_SIZES[column]], min(column, face_down))
        laid += _DEALT_SIZES[column]


@inline
def unseen(position: Position) -> int:
    return position.bad & ~position.up


@inline
def exposed(position: Position) -> int:
    tops = 0
    for column in range(COLUMNS):
        tops |= 1 << position.top[column]
    return tops & position.up


@inline
def column_of(position: Position, card: int) -> int:
    """The column of a face-up card; NO_COLUMN for any other."""
    found = 0
    for column in range(COLUMNS):
        found |= has(position.pile[column], card) << column
    return lowest(found)


@inline
def column_under(position: Position, top: int) -> int:
    """The leftmost column whose top is this card, or BASE."""
    found = 0
    for column in range(COLUMNS):
        found |= (position.top[column] == top) << column
    return lowest(found)


@inline
def legal(position: Position) -> Moves:
    first = second = 0
    for column in range(COLUMNS):
        top, elsewhere = position.top[column], ~position.pile[column]
        first |= FIRST_CHILD[top] & elsewhere
        second |= SECOND_CHILD[top] & elsewhere
    loose = position.up & (position.bad | ~KINGS)
    if position.returns:
        loose |= position.home & ~(position.home >> 4)
    return exposed(position) & next_home(position.home), first & loose, second & loose


@inline
def only(moves: Moves, cards: int) -> Moves:
    return moves[0] & cards, moves[1] & cards, moves[2] & cards


@inline
def movers(moves: Moves) -> int:
    return moves[0] | moves[1] | moves[2]


@inline
def contains(moves: Moves, action: int) -> bool:
    way = moves[0] if action < CARDS else moves[1] if action < 2 * CARDS else moves[2]
    return has(way, ACTION_CARD[action]) != 0


@inline
def pop(moves: Moves) -> tuple[int, Moves]:
    """The lowest action of a set that is not empty, and the rest of the set."""
    home, first, second = moves
    if home:
        return lowest(home), (home & (home - 1), first, second)
    if first:
        return CARDS + lowest(first), (home, first & (first - 1), second)
    return 2 * CARDS + lowest(second), (home, first, second & (second - 1))


@inline
def including(moves: Moves, action: int) -> Moves:
    bit, way = 1 << ACTION_CARD[action], action // CARDS
    return moves[0] | bit * (way == 0), moves[1] | bit * (way == 1), moves[2] | bit * (way == 2)


@inline
def fill_mask(moves: Moves, mask: Array) -> None:
    spread(moves[0] | moves[1] << CARDS, mask, 0, 64)
    spread(moves[1] >> 12 | moves[2] << 40, mask, 64, 64)
    spread(moves[2] >> 16, mask, 120, 32)


@inline
def layout_after(position: Position, action: int) -> int:
    card = ACTION_CARD[action]
    layout = position.layout & ~((1 << card) & ~KINGS) | (action >= 2 * CARDS) << card
    return layout ^ (_HOME_STEP[card] * ((action < CARDS) | has(position.home, card)))


@inline
def shift_unchecked(position: Position, action: int, column: int) -> tuple[int, int]:
    """Move the cards, but turn none up. Gives the columns they left and joined; a foundation is NO_COLUMN."""
    card, target = ACTION_CARD[action], ACTION_TARGET[action]
    bit = 1 << card
    position.alive &= (position.bad & bit == 0) & ((target != HOME) | position.returns)
    position.layout = layout_after(position, action)
    position.bad &= ~bit
    source, group, last = column_of(position, card), bit, card
    if source == NO_COLUMN:
        position.home ^= bit
        position.up |= bit
    else:
        last = carried = position.top[source]
        while carried != card:
            group |= 1 << carried
            carried = position.below[carried]
        position.pile[source] ^= group
        position.top[source] = position.below[card]
    position.below[card] = target
    if target == HOME:
        position.home |= bit
        position.up ^= bit
        return source, NO_COLUMN
    if column == LEFTMOST:
        column = column_under(position, target)
    position.pile[column] |= group
    position.top[column] = last
    return source, column


@inline
def uncovers_face_down(position: Position, source: int) -> bool:
    return source != NO_COLUMN and (position.pile[source] == 0) & (position.down[source] != 0)


@inline
def move_unchecked(position: Position, action: int, column: int) -> tuple[int, int]:
    """A whole move: shift the cards, and turn up what that exposes."""
    source, destination = shift_unchecked(position, action, column)
    if uncovers_face_down(position, source):
        card = position.top[source]
        position.pile[source] = 1 << card
        position.up |= 1 << card
        position.down[source] -= 1
        if card >= FIRST_KING and position.below[card] == BASE:
            position.bad ^= 1 << card
    return source, destination


@jit
def play_unchecked(position: Position, action: int) -> None:
    move_unchecked(position, action, LEFTMOST)


@jit
def replace_unseen(position: Position, cards: Array) -> None:
    """Lay `cards` in the face-down places, column by column from the top of each down."""
    used = 0
    for column in range(COLUMNS):
        if position.down[column]:
            card = position.top[column]
            while has(position.up, position.below[card]):
                card = position.below[card]
            for _ in range(position.down[column]):
                position.below[card] = cards[used]
                card = cards[used]
                used += 1
            position.below[card] = BASE


@inline
def list_cards(cards: int, listed: Array) -> int:
    """Write a set of cards out in rising order. Gives their number."""
    length = 0
    while cards:
        listed[length] = lowest(cards)
        cards &= cards - 1
        length += 1
    return length
