"""The abstraction that the solver searches: a simpler game that allows everything that Yukon allows.

A position that is lost in the abstraction is therefore lost in Yukon. If no card is relaxed, the reverse holds too.
The abstraction differs from Yukon in three ways.

**It has no hops.** A hop moves a card from one of its two parents to the other. A card that lies on a parent is
*seated*, and the state does not record on which one. A move then needs only a free parent that is not in the moving
card's own column. Such a parent is *grounded*: a chain of cards leads from it down to the table without passing the
moving card, where each seated card may take either parent. Hops alone can produce any such arrangement, by moving each
card to its place in order from the table up. The exception is two twins that are both seated, since neither can hop.
If they are `paired`, the state records which lies where. If not, they may swap, which only allows more.

**Cards can be relaxed.** A card outside `tracked` does not occupy the parent that it lands on, and counts as part of
the table. It still accepts children after it has gone home. None of its moves can get in the way of another move, so
`auto_play` makes each of them at once.

**Unwanted cards go home at once.** A card is *wanted* if one of its children is seated or still has to be placed. With
returns, it is also wanted if another wanted card needs it in order to come back. No other card can ever help in a
column, so it goes home and stays there.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.constants import BASE, CARDS, COLUMNS, FIRST_KING
from yukon_env.core.cards import DECK, KINGS, children_of, first_parents, parents_of, second_parents, twins_of
from yukon_env.core.rules import Moves, Position, unseen
from yukon_env.native.bits import has, lowest
from yukon_env.native.jit import inline, jit

ABSTRACT_STATE = np.dtype(
    [
        ("linked", np.int64),  # the cards that have not moved yet: bad links, and Kings at a column's base
        ("covered", np.int64),  # the cards that those rest on
        ("seated", np.int64),  # the cards on a parent, and Kings that moved to an empty column
        ("second", np.int64),  # paired twins that are both seated, and each on its second parent
        ("home", np.int64),
        ("away", np.int64),  # the home cards that accept no child
        ("gaps", np.int64),  # the number of empty columns
    ]
)
# What stays the same during one search.
PROBLEM = np.dtype(
    [
        ("start", ABSTRACT_STATE),
        ("face_down", np.int64),
        ("base_kings", np.int64),
        ("tracked", np.int64),  # the cards that are not relaxed
        ("paired", np.int64),  # tracked twins that may not swap their parents
        ("below", np.uint8, CARDS),
        ("returns", np.bool_),
    ],
    align=True,
)
AbstractState: TypeAlias = Any  # one element of an ABSTRACT_STATE array
Problem: TypeAlias = Any  # one element of a PROBLEM array


@jit
def abstract(problem: Problem, position: Position) -> None:
    """Fill a PROBLEM record from a position, except for `tracked` and `paired`."""
    start, covered, base_kings, gaps = problem.start, 0, 0, 0
    for card in range(CARDS):
        problem.below[card] = under = position.below[card]
        covered |= has(position.bad, card) << under
        base_kings |= (under == BASE and card >= FIRST_KING) << card
    for column in range(COLUMNS):
        gaps += position.top[column] == BASE
    start.linked, start.covered, start.gaps = position.bad | base_kings, covered & DECK, gaps
    start.seated, start.home, start.away = position.up & ~start.linked, position.home, position.home
    start.second = position.layout & start.seated & twins_of(start.seated)
    problem.face_down, problem.base_kings, problem.returns = unseen(position), base_kings, position.returns


@inline
def bad_links(problem: Problem, state: AbstractState) -> int:
    """Return the set of cards that still have to leave what they rest on. If it is empty, the game is won."""
    return state.linked & ~problem.base_kings


@inline
def places_in(state: AbstractState) -> int:
    """Return the set of cards on which a child may sit, whether or not one already does."""
    return DECK & ~(state.covered | state.away)


@inline
def _and_higher(cards: int) -> int:
    """Return the cards together with all higher cards of their suits."""
    cards |= cards << 4
    cards |= cards << 8
    cards |= cards << 16
    return (cards | cards << 32) & DECK


@jit
def _grounded(problem: Problem, state: AbstractState, cards: int, avoided: int, places: int) -> bool:
    """Return whether a chain leads from one of the cards down to the table without passing an avoided card."""
    fixed = state.seated & twins_of(state.seated) & problem.paired
    table = ~(state.linked | state.seated) | state.seated & KINGS | problem.face_down & state.covered  # and BASE
    while cards & ~avoided:
        cards &= ~avoided
        if cards & table:
            return True
        avoided, seated, linked = avoided | cards, cards & state.seated, cards & state.linked
        cards = (first_parents(seated & ~state.second) | second_parents(seated & (state.second | ~fixed))) & places
        while linked:
            cards |= 1 << problem.below[lowest(linked)]
            linked &= linked - 1
    return False


@inline
def _fitting(state: AbstractState, places: int) -> int:
    """Return the cards that have room to land: more parents among the places than seated twins, or an empty column."""
    alone = children_of(places) & ~twins_of(state.seated)
    return alone | children_of(places & twins_of(places)) | KINGS * (state.gaps > 0)


@jit
def _ready_for_home(problem: Problem, state: AbstractState, tracked: int) -> int:
    """Return the cards that can go home now, after any hops that this needs."""
    places, missing = places_in(state), DECK & ~state.home
    # A seated child must have room on the twin.
    needed = parents_of(state.seated & twins_of(state.seated)) | parents_of(state.seated) & ~twins_of(places)
    # The lower cards of the suit must be home too. The state ensures that only for tracked ones.
    held_up = _and_higher(needed & state.home & places) & ~tracked
    ready = missing & ~(_and_higher(missing) << 4) & places & ~needed & ~held_up
    burdened = ready & parents_of(state.seated)
    while burdened:  # The child must not carry that twin either.
        card = burdened & -burdened
        burdened ^= card
        if not _grounded(problem, state, twins_of(card), children_of(card) & state.seated, places ^ card):
            ready ^= card
    return ready


@jit
def _wanted(problem: Problem, state: AbstractState) -> int:
    """Return the cards that may still be needed in a column."""
    wanted, before = parents_of(state.linked | state.seated), 0
    while problem.returns and wanted != before:
        before = wanted
        wanted |= _and_higher(wanted & state.away)
        wanted |= parents_of(wanted & state.away)
    return wanted


@inline
def _free_to_move(problem: Problem, state: AbstractState) -> tuple[int, int]:
    """Return the face-up cards with a bad link, and the foundations' top cards if they may return."""
    beneath = state.away >> 4
    for shift in (4, 8, 16, 32):
        beneath |= beneath >> shift
    return bad_links(problem, state) & ~(problem.face_down & state.covered), (state.away & ~beneath) * problem.returns


@inline
def _lift(problem: Problem, state: AbstractState, card: int) -> None:
    """Take a card off whatever it rests on."""
    bit = 1 << card
    if state.linked & bit:
        state.covered &= ~(1 << problem.below[card])
        state.gaps += problem.below[card] == BASE
    state.gaps += state.seated & bit & KINGS != 0
    state.linked, state.seated = state.linked & ~bit, state.seated & ~bit
    state.second &= ~(bit | twins_of(bit))


@inline
def _send_home(problem: Problem, state: AbstractState, card: int, tracked: int) -> None:
    _lift(problem, state, card)
    state.home |= 1 << card
    state.away |= 1 << card & tracked


@jit
def auto_play(problem: Problem, state: AbstractState, tracked: int) -> bool:
    """Make all the moves that cannot lose a win, and return whether there was one."""
    gained = False
    while bad_links(problem, state):
        ready = _ready_for_home(problem, state, tracked)
        if ready & tracked:
            ready &= ~(tracked & _wanted(problem, state))
        if ready:
            _send_home(problem, state, lowest(ready), tracked)
        else:
            places, before = places_in(state), state.linked | state.away
            fitting, (landing, returning) = _fitting(state, places) & ~tracked, _free_to_move(problem, state)
            state.away &= ~(returning & fitting)
            landing &= fitting
            while landing:
                card = landing & -landing
                landing ^= card
                if card & KINGS or _grounded(problem, state, parents_of(card) & places, card, places):
                    _lift(problem, state, lowest(card))
            if state.linked | state.away == before:
                break
        gained = True
    return gained


@jit
def moves_in(problem: Problem, state: AbstractState) -> Moves:
    """Return the moves of the tracked cards for which there is room. `play` may still refuse one.

    Only the second card of a pair has a choice of parent. Every other landing is listed as way 1.
    """
    landing, returning = _free_to_move(problem, state)
    if returning:
        landing |= returning & _wanted(problem, state)
    landing &= _fitting(state, places_in(state)) & problem.tracked
    ready = _ready_for_home(problem, state, problem.tracked) & problem.tracked
    return ready, landing, landing & twins_of(state.seated) & problem.paired


@jit
def play(problem: Problem, state: AbstractState, action: int) -> bool:
    """Make one of the moves from `moves_in`.

    Returns:
        False if the card would land on its own column. The state is then invalid and must be discarded.
    """
    card, places = action % CARDS, places_in(state)
    if action < CARDS:
        _send_home(problem, state, card, problem.tracked)
        return True
    bit, on_second = 1 << card, action >= 2 * CARDS
    twin = twins_of(bit) & state.seated & problem.paired
    if twin and not _grounded(problem, state, first_parents(bit) if on_second else second_parents(bit), twin, places):
        return False  # the twin cannot move to the other parent
    _lift(problem, state, card)
    state.home, state.away, state.seated = state.home & ~bit, state.away & ~bit, state.seated | bit
    state.second |= (bit | twin) * on_second
    state.gaps -= card >= FIRST_KING
    return _grounded(problem, state, bit, 0, places) and (not twin or _grounded(problem, state, twin, 0, places))
