"""A relaxation of the game, which finds the cards that could ever move if no move stood in the way of another.

It ignores the order of moves and lets a landing place be used any number of times, so it allows everything that real
play does, and more. If even it cannot bring every card to the foundations, the position is a dead end.
"""

from yukon_env.arrays import Array
from yukon_env.constants import BASE, COLUMNS
from yukon_env.core.cards import DECK, KINGS, children_of, first_children, next_home, second_children
from yukon_env.core.rules import Position, exposed
from yukon_env.native.bits import has, lowest
from yukon_env.native.jit import inline, jit


@inline
def may_carry_parent(position: Position, way: int) -> int:
    """Return the cards that share a column with their parent of this way without lying on it.

    Only those can carry that parent, which makes it useless to them.
    """
    cards = 0
    for column in range(COLUMNS):
        pile = position.pile[column]
        cards |= pile & (second_children(pile) if way else first_children(pile))
    return cards & (position.bad | (~position.layout if way else position.layout))


@inline
def carrying_links(position: Position, card: int, parent: int, broken: int) -> int:
    """Return the links by which a card carries this parent, or none if it does not or one of them is broken."""
    link, links = parent, 0
    while link != card and has(position.up & ~broken, link):
        link, links = position.below[link], links | 1 << link
    return links if link == card else 0


@inline
def can_land(position: Position, card: int, places: int, broken: int) -> bool:
    """Return whether one of the places is a parent of the card that the card does not still carry."""
    for parent in ((card + 4) ^ 1, (card + 4) ^ 2):
        if has(places, parent) and not carrying_links(position, card, parent, broken):
            return True
    return False


@jit
def reach(position: Position, peek: bool) -> tuple[int, int, int]:
    """Return the sets of cards that could leave what they rest on, be exposed, and reach the foundations.

    In the second set, BASE stands for an empty column. Unless `peek` is set, a face-down card is in the second set if
    it could be turned, but it then stays in place and takes no card.
    """
    usable = DECK if peek else position.up | position.home
    bare, home, moved = exposed(position), position.home, 0
    doubtful = may_carry_parent(position, 0) | may_carry_parent(position, 1)
    for column in range(COLUMNS):
        bare |= (position.top[column] == BASE) << BASE
    while True:
        landing = bare & usable
        wanted = children_of(landing) | KINGS * has(bare, BASE)
        # A foundation's card can be a landing place if it and those above it can come back.
        returning = position.home & ~bare & wanted & ~((position.home & ~bare) >> 4) if position.returns else 0
        going = landing & next_home(home)
        home |= going
        leaving = going & ~moved
        candidates = wanted & (position.up | landing) & ~position.home & ~moved & ~leaving & (position.bad | ~KINGS)
        leaving, candidates = leaving | candidates & ~doubtful, candidates & doubtful
        while candidates:
            card = lowest(candidates)
            candidates &= candidates - 1
            leaving |= can_land(position, card, landing, moved) << card
        if not (leaving | going | returning):
            return moved, bare, home
        moved |= leaving
        bare |= returning
        while leaving:
            bare |= 1 << position.below[lowest(leaving)]
            leaving &= leaving - 1


@inline
def is_dead_end(position: Position) -> bool:
    """Return whether the relaxation proves the position lost. This looks at the face-down cards."""
    return reach(position, True)[2] != DECK


@jit
def mark_dead_ends(positions: Array, marks: Array) -> None:
    """Set the mark of each position that is a dead end."""
    for game in range(len(positions)):
        marks[game] |= is_dead_end(positions[game])
