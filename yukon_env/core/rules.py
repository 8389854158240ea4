"""The rules, as kernels over a POSITION record. They check nothing; `Game` and the environments do that.

A card has a bad link unless it is on a foundation, rests on a face-up parent, or is a face-up King at the base of a
column. No move makes a bad link. A move that removes one is a progress move, and any other is a quiet move.
"""

import functools
from typing import Any, TypeAlias

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, BASE, CARDS, CLOSED, COLUMNS, FIRST_KING, HOME
from yukon_env.core.cards import CHILDREN, DECK, FIRST_CHILD, KINGS, SECOND_CHILD, next_home
from yukon_env.native.bits import has, lowest, scramble, shuffle, spread
from yukon_env.native.jit import inline, jit
from yukon_env.rules import COLUMN_SIZES, FACE_DOWN_CARDS, FULL_RANKS, Rules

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
        ("ranks", np.uint8),  # how many ranks are in play; the lower ones never leave the foundations
        ("face_down", np.uint8),  # the rule by which the game was dealt
        ("alive", np.bool_),  # known not to be stuck; holds until a move that cannot be taken back
    ],
    align=True,
)
Position: TypeAlias = Any  # one element of a POSITION array
Scratch: TypeAlias = Any  # a record of working memory, since most kernels cannot allocate
Moves: TypeAlias = tuple[int, int, int]  # the sets of cards that can go by way 0, 1 and 2

LEFTMOST = -1  # in place of a column: wherever the move goes by itself
NO_COLUMN = 64

# By the number of ranks and by column: how many cards are dealt, and how many of those lie face down.
_DEALT_SIZES, _DEALT_DOWN = (
    np.array([(*table.get(ranks, ()), *[0] * COLUMNS)[:COLUMNS] for ranks in range(FULL_RANKS + 1)], np.uint8)
    for table in (COLUMN_SIZES, FACE_DOWN_CARDS)
)
_HOME_STEP = np.array([(c // 4 ^ (c // 4 + 1)) << (48 + 4 * (c % 4)) for c in range(CARDS)], np.uint64).view(np.int64)


@functools.cache
def blank_position(rules: Rules) -> bytes:
    """Return the bytes of a position that holds the rules but no cards yet."""
    position = np.zeros(1, POSITION)
    position["returns"], position["ranks"], position["face_down"] = (
        rules.foundation_return,
        rules.ranks,
        rules.face_down,
    )
    return position.tobytes()


def blank_positions(count: int, rules: Rules) -> Array:
    """Return `count` positions that hold the rules but no cards yet."""
    return np.frombuffer(bytearray(blank_position(rules) * count), POSITION)


@inline
def clear(position: Position) -> None:
    """Remove all cards from a position, and keep its rules."""
    position.up = position.home = position.bad = position.layout = 0
    position.alive = False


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
def finish_setup(position: Position) -> None:
    """Put the cards that were not laid on the foundations, and close the columns that the rules do not have."""
    for column in range(COLUMNS):
        if not _DEALT_SIZES[position.ranks, column]:
            position.top[column] = CLOSED
    cards = position.home = DECK & ~(position.up | position.bad)
    while cards:
        position.below[lowest(cards)] = HOME
        position.layout ^= _HOME_STEP[lowest(cards)]
        cards &= cards - 1


@jit
def arrange(position: Position, cards: Array, sizes: Array, down: Array) -> None:
    """Set up a position from its columns, which lie end to end in `cards`. The other cards go on the foundations."""
    clear(position)
    laid = 0
    for column in range(COLUMNS):
        lay(position, column, cards[laid : laid + sizes[column]], down[column])
        laid += sizes[column]
    finish_setup(position)


@jit
def deal_shuffled(position: Position, deck: Array, stream: Array) -> None:
    """Deal a fresh shuffle by the rules that the position holds. `deck` is scratch space for 52 cards."""
    ranks, in_play = position.ranks, 4 * position.ranks
    for index in range(in_play):
        deck[index] = CARDS - in_play + index
    shuffle(deck, in_play, stream)
    clear(position)
    laid = 0
    for column in range(COLUMNS):
        size = _DEALT_SIZES[ranks, column]
        lay(position, column, deck[laid : laid + size], min(_DEALT_DOWN[ranks, column], position.face_down))
        laid += size
    finish_setup(position)


@inline
def unseen(position: Position) -> int:
    """Return the set of face-down cards."""
    return position.bad & ~position.up


@inline
def exposed(position: Position) -> int:
    """Return the set of face-up cards that have nothing on them."""
    tops = 0
    for column in range(COLUMNS):
        tops |= 1 << position.top[column]
    return tops & position.up


@inline
def column_of(position: Position, card: int) -> int:
    """Return the column of a face-up card, or NO_COLUMN for any other card."""
    found = 0
    for column in range(COLUMNS):
        found |= has(position.pile[column], card) << column
    return lowest(found)


@inline
def column_under(position: Position, top: int) -> int:
    """Return the leftmost column whose top is this card, or the leftmost empty one for BASE."""
    found = 0
    for column in range(COLUMNS):
        found |= (position.top[column] == top) << column
    return lowest(found)


@inline
def legal(position: Position) -> Moves:
    """Return the legal moves."""
    first = second = 0
    for column in range(COLUMNS):
        top, elsewhere = position.top[column], ~position.pile[column]
        first |= FIRST_CHILD[top] & elsewhere
        second |= SECOND_CHILD[top] & elsewhere
    loose = position.up & (position.bad | ~KINGS)
    if position.returns:
        loose |= position.home & ~(position.home >> 4) & (-1 << CARDS - 4 * position.ranks)
    return exposed(position) & next_home(position.home), first & loose, second & loose


@inline
def only(moves: Moves, cards: int) -> Moves:
    """Return those of the moves that move one of these cards."""
    return moves[0] & cards, moves[1] & cards, moves[2] & cards


@inline
def movers(moves: Moves) -> int:
    """Return the set of cards that one of the moves would move."""
    return moves[0] | moves[1] | moves[2]


@inline
def contains(moves: Moves, action: int) -> bool:
    """Return whether an action is among the moves."""
    way = moves[0] if action < CARDS else moves[1] if action < 2 * CARDS else moves[2]
    return has(way, ACTION_CARD[action]) != 0


@inline
def pop(moves: Moves) -> tuple[int, Moves]:
    """Return the lowest action of a set of moves that is not empty, and the rest of the set."""
    home, first, second = moves
    if home:
        return lowest(home), (home & (home - 1), first, second)
    if first:
        return CARDS + lowest(first), (home, first & (first - 1), second)
    return 2 * CARDS + lowest(second), (home, first, second & (second - 1))


@inline
def including(moves: Moves, action: int) -> Moves:
    """Return the moves with one more action."""
    bit, way = 1 << ACTION_CARD[action], action // CARDS
    return moves[0] | bit * (way == 0), moves[1] | bit * (way == 1), moves[2] | bit * (way == 2)


@inline
def fill_mask(moves: Moves, mask: Array) -> None:
    """Write the moves into a contiguous array of 152 bytes."""
    spread(moves[0] | moves[1] << CARDS, mask, 0, 64)
    spread(moves[1] >> 12 | moves[2] << 40, mask, 64, 64)
    spread(moves[2] >> 16, mask, 120, 32)


@inline
def layout_after(position: Position, action: int) -> int:
    """Return the layout that a move would lead to, without making the move."""
    card = ACTION_CARD[action]
    layout = position.layout & ~((1 << card) & ~KINGS) | (action >= 2 * CARDS) << card
    return layout ^ (_HOME_STEP[card] * ((action < CARDS) | has(position.home, card)))


@inline
def shift_unchecked(position: Position, action: int, column: int) -> tuple[int, int]:
    """Move the cards without turning any up. Return the source and target columns, or NO_COLUMN for a foundation."""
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
    """Return whether the move that has just left this column has uncovered a face-down card."""
    return source != NO_COLUMN and (position.pile[source] == 0) & (position.down[source] != 0)


@inline
def move_unchecked(position: Position, action: int, column: int) -> tuple[int, int]:
    """Move the cards, and turn up any card that this uncovers. Return the columns as `shift_unchecked` does."""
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
    """Play a legal action. A King goes to the leftmost empty column."""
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
    """Write out a set of cards in ascending order, and return their number."""
    length = 0
    while cards:
        listed[length] = lowest(cards)
        cards &= cards - 1
        length += 1
    return length


@inline
def turns_a_card(position: Position, action: int) -> bool:
    """Return whether a legal move uncovers a face-down card."""
    return has(unseen(position), position.below[ACTION_CARD[action]]) != 0


@inline
def visible_key(position: Position) -> int:
    """Return a 64-bit hash of the rules and of all that a player can see."""
    key = scramble(position.home ^ position.returns << CARDS ^ position.ranks << CARDS + 1)
    for column in range(COLUMNS):
        card, key = position.top[column], scramble(key ^ position.down[column] << 56)
        while has(position.up, card):
            card, key = position.below[card], scramble(key ^ (card + 1))
    return key
