"""The counted game: Yukon with its well-placed cards counted, not placed, and with some cards overlooked.

It allows all that Yukon does, so a position that is lost here is lost. With nothing overlooked, it is Yukon.

**No hops.** A card on a parent is *seated*, and the state does not say on which. All that a move needs is room, and
that the target's column is not the mover's own: that the target is *grounded*, with a way down to the table that
avoids the mover, where a seated card may take either parent. Hops alone lead to any such arrangement: hop each card
to its place in order from the table up. But twins that are both seated cannot hop. If they are `paired`, the state
keeps which is where. If not, they may swap, which only allows more.

**Overlooked cards.** A card outside `tracked` takes no seat when it lands, and counts as the table. Once home, it
still serves as a landing place. So none of its moves can stand in the way of another, and `settle` makes each at once.

**Unwanted cards.** A card is *wanted* if a child is still to be placed or is seated; with returns, also if a wanted
card needs it to come back. No other card can ever help in a column, so it goes home at once and stays.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.constants import BASE, CARDS, COLUMNS, FIRST_KING
from yukon_env.core.cards import DECK, KINGS, children_of, first_parents, parents_of, second_parents, twins_of
from yukon_env.core.rules import Moves, Position, unseen
from yukon_env.native.bits import has, lowest
from yukon_env.native.jit import inline, jit

STATE = np.dtype(
    [
        ("linked", np.int64),  # still on what they began on: the bad links, and Kings at a column's base
        ("covered", np.int64),  # what those rest on
        ("seated", np.int64),  # a King is seated in a column that was empty
        ("second", np.int64),  # paired twins that are both seated, and each on its second parent
        ("home", np.int64),
        ("away", np.int64),  # home, and so no landing place
        ("gaps", np.int64),  # empty columns
    ]
)
SETUP = np.dtype(
    [
        ("start", STATE),
        ("face_down", np.int64),
        ("base_kings", np.int64),
        ("tracked", np.int64),
        ("paired", np.int64),  # twins, all of them tracked
        ("below", np.uint8, CARDS),
        ("returns", np.bool_),
    ],
    align=True,
)
State: TypeAlias = Any  # one element of a STATE array
Setup: TypeAlias = Any


@jit
def set_up(setup: Setup, position: Position) -> None:
    start, covered, base_kings, gaps = setup.start, 0, 0, 0
    for card in range(CARDS):
        setup.below[card] = under = position.below[card]
        covered |= has(position.bad, card) << under
        base_kings |= (under == BASE and card >= FIRST_KING) << card
    for column in range(COLUMNS):
        gaps += position.top[column] == BASE
    start.linked, start.covered, start.gaps = position.bad | base_kings, covered & DECK, gaps
    start.seated, start.home, start.away = position.up & ~start.linked, position.home, position.home
    start.second = position.layout & start.seated & twins_of(start.seated)
    setup.face_down, setup.base_kings, setup.returns = unseen(position), base_kings, position.returns


@inline
def bad_links(setup: Setup, state: State) -> int:
    return state.linked & ~setup.base_kings


@inline
def places_in(state: State) -> int:
    """The cards on which a child may sit, whether or not one does."""
    return DECK & ~(state.covered | state.away)


@inline
def _and_higher(cards: int) -> int:
    """With the higher cards of their suits."""
    cards |= cards << 4
    cards |= cards << 8
    cards |= cards << 16
    return (cards | cards << 32) & DECK


@jit
def _grounded(setup: Setup, state: State, cards: int, avoided: int, places: int) -> bool:
    """Whether one of the cards has a way down to the table."""
    fixed = state.seated & twins_of(state.seated) & setup.paired
    table = ~(state.linked | state.seated) | state.seated & KINGS | setup.face_down & state.covered  # and BASE
    while cards & ~avoided:
        cards &= ~avoided
        if cards & table:
            return True
        avoided, seated, linked = avoided | cards, cards & state.seated, cards & state.linked
        cards = (first_parents(seated & ~state.second) | second_parents(seated & (state.second | ~fixed))) & places
        while linked:
            cards |= 1 << setup.below[lowest(linked)]
            linked &= linked - 1
    return False


@inline
def _fitting(state: State, places: int) -> int:
    """The cards for which there is room: more parents among the places than twins seated, or an empty column."""
    alone = children_of(places) & ~twins_of(state.seated)
    return alone | children_of(places & twins_of(places)) | KINGS * (state.gaps > 0)


@jit
def _ready_for_home(setup: Setup, state: State, tracked: int) -> int:
    places, missing = places_in(state), DECK & ~state.home
    # A seated child must have room on the twin.
    needed = parents_of(state.seated & twins_of(state.seated)) | parents_of(state.seated) & ~twins_of(places)
    # The lower cards of the suit must be home too. The state ensures that only for tracked ones.
    held_up = _and_higher(needed & state.home & places) & ~tracked
    ready = missing & ~(_and_higher(missing) << 4) & places & ~needed & ~held_up
    burdened = ready & parents_of(state.seated)
    while burdened:  # and the child must not carry that twin
        card = burdened & -burdened
        burdened ^= card
        if not _grounded(setup, state, twins_of(card), children_of(card) & state.seated, places ^ card):
            ready ^= card
    return ready


@jit
def _wanted(setup: Setup, state: State) -> int:
    wanted, before = parents_of(state.linked | state.seated), 0
    while setup.returns and wanted != before:
        before = wanted
        wanted |= _and_higher(wanted & state.away)
        wanted |= parents_of(wanted & state.away)
    return wanted


@inline
def _free_to_move(setup: Setup, state: State) -> tuple[int, int]:
    """The face-up cards with a bad link, and the foundations' top cards if they may return."""
    beneath = state.away >> 4
    for shift in (4, 8, 16, 32):
        beneath |= beneath >> shift
    return bad_links(setup, state) & ~(setup.face_down & state.covered), (state.away & ~beneath) * setup.returns


@inline
def _lift(setup: Setup, state: State, card: int) -> None:
    bit = 1 << card
    if state.linked & bit:
        state.covered &= ~(1 << setup.below[card])
        state.gaps += setup.below[card] == BASE
    state.gaps += state.seated & bit & KINGS != 0
    state.linked, state.seated = state.linked & ~bit, state.seated & ~bit
    state.second &= ~(bit | twins_of(bit))


@inline
def _send_home(setup: Setup, state: State, card: int, tracked: int) -> None:
    _lift(setup, state, card)
    state.home |= 1 << card
    state.away |= 1 << card & tracked


@jit
def settle(setup: Setup, state: State, tracked: int) -> bool:
    """Make all the moves that cannot hurt. Whether there was one."""
    gained = False
    while bad_links(setup, state):
        ready = _ready_for_home(setup, state, tracked)
        if ready & tracked:
            ready &= ~(tracked & _wanted(setup, state))
        if ready:
            _send_home(setup, state, lowest(ready), tracked)
        else:
            places, before = places_in(state), state.linked | state.away
            fitting, (landing, returning) = _fitting(state, places) & ~tracked, _free_to_move(setup, state)
            state.away &= ~(returning & fitting)
            landing &= fitting
            while landing:
                card = landing & -landing
                landing ^= card
                if card & KINGS or _grounded(setup, state, parents_of(card) & places, card, places):
                    _lift(setup, state, lowest(card))
            if state.linked | state.away == before:
                break
        gained = True
    return gained


@jit
def moves_in(setup: Setup, state: State) -> Moves:
    """The tracked cards' moves, as far as there is room. Only a pair's second card to land has a choice of way."""
    landing, returning = _free_to_move(setup, state)
    if returning:
        landing |= returning & _wanted(setup, state)
    landing &= _fitting(state, places_in(state)) & setup.tracked
    ready = _ready_for_home(setup, state, setup.tracked) & setup.tracked
    return ready, landing, landing & twins_of(state.seated) & setup.paired


@jit
def play(setup: Setup, state: State, action: int) -> bool:
    """Make one of those moves. False, with the state spoilt, if the card would land on its own column."""
    card, places = action % CARDS, places_in(state)
    if action < CARDS:
        _send_home(setup, state, card, setup.tracked)
        return True
    bit, on_second = 1 << card, action >= 2 * CARDS
    twin = twins_of(bit) & state.seated & setup.paired
    if twin and not _grounded(setup, state, first_parents(bit) if on_second else second_parents(bit), twin, places):
        return False  # the twin cannot make way
    _lift(setup, state, card)
    state.home, state.away, state.seated = state.home & ~bit, state.away & ~bit, state.seated | bit
    state.second |= (bit | twin) * on_second
    state.gaps -= card >= FIRST_KING
    return _grounded(setup, state, bit, 0, places) and (not twin or _grounded(setup, state, twin, 0, places))
