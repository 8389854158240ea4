"""Which cards could ever move, if no move stood in the way of another.

The fixpoint ignores order and lets a landing place be used any number of times, so it allows all that real play
does, and more. If it cannot bring every card home, the position is lost.
"""

from yukon_env.bits import has, lowest
from yukon_env.cards import BASE, COLUMNS, DECK, FIRST_KING, KINGS, children_of, next_home, twins_of
from yukon_env.jit import inline, jit
from yukon_env.rules import Position, exposed


@inline
def _carries(position: Position, card: int, parent: int, moved: int) -> bool:
    """Whether `parent` lies above `card`, tied to it by links of which none can break."""
    while has(position.up & ~moved, parent):
        parent = position.below[parent]
        if parent == card:
            return True
    return False


@inline
def bare_now(position: Position) -> int:
    """The exposed cards, with BASE if a column is empty."""
    bare = exposed(position)
    for column in range(COLUMNS):
        bare |= (position.top[column] == BASE) << BASE
    return bare


@jit
def extend(position: Position, usable: int, held: int, moved: int, bare: int, home: int) -> tuple[int, int, int, int]:
    """Grow the three sets of `reach` to their fixpoint. A fourth has the cards that only `held` kept from moving.

    A held card waits until its twin cannot be in its way: both parents can be exposed, or the twin can be home. A
    held King stays put.
    """
    while True:
        landing = bare & usable
        wanted = children_of(landing) | KINGS * has(bare, BASE)
        # A foundation's card can be a landing place if it and those above it can come back.
        returning = position.home & ~bare & wanted & ~((position.home & ~bare) >> 4) if position.returns else 0
        going = landing & next_home(home)
        home |= going
        leaving = going & ~moved
        candidates = wanted & (position.up | landing) & ~position.home & ~moved & ~leaving & (position.bad | ~KINGS)
        waiting = candidates & held & ~children_of(landing & twins_of(landing)) & ~(twins_of(home) & ~KINGS)
        candidates &= ~waiting
        while candidates:
            card = lowest(candidates)
            candidates &= candidates - 1
            free = card >= FIRST_KING
            for parent in ((card + 4) ^ 1, (card + 4) ^ 2):
                free = free or (has(landing, parent) != 0 and not _carries(position, card, parent, moved))
            leaving |= free << card
        if not (leaving | going | returning):
            return moved, bare, home, waiting
        moved |= leaving
        bare |= returning
        while leaving:
            bare |= 1 << position.below[lowest(leaving)]
            leaving &= leaving - 1


@inline
def reach(position: Position, peek: bool) -> tuple[int, int, int]:
    """The cards that could leave what they rest on, be exposed, and be home.

    Unless `peek` is set, a face-down card is in the second set if it could be turned, but then stays put and takes
    no card.
    """
    usable = DECK if peek else position.up | position.home
    return extend(position, usable, 0, 0, bare_now(position), position.home)[:3]


@inline
def is_dead_end(position: Position) -> bool:
    """A proof of loss that looks at the face-down cards."""
    return reach(position, True)[2] != DECK
