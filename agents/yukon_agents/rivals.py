"""A proof of loss that knows a landing place takes only one card.

`yukon_env.reach` lets both twins use the same parent, and all Kings the same empty column. In real play:
- Of two twins with bad links, one leaves first. When the other lands, the first lies on the other parent or has been
  home. So the second needs both parents to have been exposed, or its twin home.
- Until a King is home, each King that moves fills an empty column for good. So the nth needs n columns to have been
  emptied.
Any winning line thus settles who is first in each pair, and an order of the Kings, under which the fixpoint brings
every card home. This tries those cases, splitting only where the fixpoint stalls. If all fail, there is no such line.
"""

from yukon_env.bits import count, lowest
from yukon_env.cards import BASE, CARDS, COLUMNS, DECK, KINGS, children_of, twins_of
from yukon_env.jit import jit
from yukon_env.reach import bare_now, extend
from yukon_env.rules import Array, Position

CASES = (48, 4)  # the shape of the stack: 24 pairs and 4 Kings leave fewer cases open than this


@jit
def rivals_deadlock(position: Position, cases: Array, effort: int) -> bool:
    """True only with a proof; False also when `effort` cases have not been enough."""
    bases = empty = 0
    for card in range(CARDS):
        bases |= (position.below[card] == BASE) << card
    for column in range(COLUMNS):
        empty += position.top[column] == BASE
    kings = position.bad & KINGS & ~bases
    rivals = position.bad & twins_of(position.bad) & ~KINGS
    held, moved, bare, home = rivals | KINGS, 0, bare_now(position), position.home
    if extend(position, DECK, 0, moved, bare, home)[2] != DECK:
        return True
    open_cases = first = 0
    for _ in range(effort):
        moved, bare, home, waiting = extend(position, DECK, held, moved, bare, home)
        if home == DECK:
            return False
        if first & (children_of(bare & twins_of(bare)) | home):
            open_cases -= 1  # the card that just went first made room for its twin, so the other order gains nothing
        first, spare_columns = 0, empty + count(moved & bases) - count(kings & ~held)
        undecided = waiting & twins_of(held) & ~KINGS
        if held & kings and (home & KINGS or spare_columns >= count(held & kings)):
            held &= ~kings
            continue
        if undecided:
            first = 1 << lowest(undecided)
            rival = twins_of(first)
        elif waiting & kings and spare_columns > 0:
            rival = held & kings
        else:
            rival = 0
        while rival:
            cases[open_cases, 0], cases[open_cases, 1] = held & ~(1 << lowest(rival)), moved
            cases[open_cases, 2], cases[open_cases, 3] = bare, home
            open_cases += 1
            rival &= rival - 1
        if first:
            held &= ~first
        elif open_cases:
            open_cases -= 1
            held, moved = cases[open_cases, 0], cases[open_cases, 1]
            bare, home = cases[open_cases, 2], cases[open_cases, 3]
        else:
            return True
    return False
