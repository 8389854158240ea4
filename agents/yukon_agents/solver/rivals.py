"""A proof of loss that knows a landing place takes only one card.

It works on a simpler game that allows all that Yukon does, under either return rule. A state is just two growing
sets: the cards whose links are mended, and those that have been home. Columns and quiet moves are ignored, but
places are counted. A mended card that has never been home is a *load* on one of its parents, so:
- A card lands only if its uncovered parents outnumber the load of its twin; a King, if columns emptied outnumber
  the Kings that have landed.
- A card goes home only if the children of it, and of every lower card of its suit, have room on that card's twin.

This game is played greedily until it stalls. Take any real winning line, and its first step beyond the stalled
state. That step was possible in a smaller state, so all that blocks it now is a load, a *rival*, which the line
must mend later than that step. So for a blocked step and a rival there are two cases: the rival waits for the step
(play again under that order), or it does not (go on to the next pair). When every case runs out of pairs, there is
no winning line.

The argument holds as well if some rivals' loads are overlooked, as that only allows more. So before splitting, every
rival is overlooked that can be without winning the game. That leaves the few pairs that matter.
"""

from typing import Any, TypeAlias

import numpy as np

from yukon_env.core.cards import (
    BASE,
    CARDS,
    CHILDREN,
    COLUMNS,
    DECK,
    FIRST_KING,
    KINGS,
    children_of,
    next_home,
    parents_of,
    twins_of,
)
from yukon_env.core.reach import can_land
from yukon_env.core.rules import Position
from yukon_env.native.bits import count, has, lowest
from yukon_env.native.jit import inline, jit, jit_free

DEAD, OPEN, UNDECIDED = range(3)  # proved lost; the simpler game is won; the effort is spent
_MEND, _HOME = 0, 1  # the two kinds of step
_SUIT = 0x1111111111111
_NO_RIVAL = 64

State: TypeAlias = tuple[int, int, int, int]  # the cards mended, home and uncovered; how many columns were emptied
CASES = np.dtype(
    [
        ("waits", np.int64, (CARDS, 2)),  # by rival and kind: the steps that it waits for
        ("leads", np.int64, (CARDS, 2)),  # and those that it is known not to wait for
        ("depth", np.int64),
        ("splits", np.uint8, (2048, 3)),  # rival, kind, step; there are fewer such pairs than this
    ]
)


@inline
def _with_returns(position: Position, places: int) -> int:
    """Add the foundations' cards that could come back, top card first."""
    while position.returns:
        away = position.home & ~places
        back = away & ~(away >> 4) & (children_of(places) | KINGS)
        if not back:
            break
        places |= back
    return places


@inline
def _may_land(position: Position, cases: Any, cards: int, places: int, mended: int, home: int) -> int:
    """The lowest of these cards that has a parent to go to and waits for nothing, as a set."""
    good = position.up & ~position.bad & ~home
    broken = mended & position.bad | home | good & children_of(places & twins_of(places)) & ~twins_of(good)
    while cards:
        card = lowest(cards)
        waiting = cases.waits[card, _MEND] & ~mended | cases.waits[card, _HOME] & ~home
        if not waiting and (card >= FIRST_KING or can_land(position, card, places, broken)):
            return 1 << card
        cards &= cards - 1
    return 0


@inline
def _steps(position: Position, state: State, load: int) -> tuple[int, int, int, int]:
    """The places; the cards whose going home would leave a child no room; those that could land; those that fit."""
    mended, home, uncovered, empty = state
    places = _with_returns(position, uncovered)
    # Home only if the children have room on the twin.
    tight = parents_of(load & twins_of(load)) | parents_of(load) & ~twins_of(places)
    columns = 4 if home & KINGS else empty
    able = (children_of(places) | KINGS * (columns > 0)) & (position.up | uncovered) & ~mended
    # Land only if the uncovered parents outnumber the twin's load; a King, if the columns outnumber landed Kings.
    room = children_of(places & twins_of(places)) | ~twins_of(load) & ~KINGS
    room |= KINGS * (columns > count(load & position.bad & KINGS))
    return places, tight & (home | next_home(home)), able, able & room


@jit
def _play(position: Position, cases: Any, state: State, overlooked: int) -> State:
    """Play greedily: home first, as that blocks nothing, then a card without a rival."""
    mended, home, uncovered, empty = state
    while mended != DECK:
        places, jammed, _, fits = _steps(position, (mended, home, uncovered, empty), mended & ~home & ~overlooked)
        for shift in (4, 8, 16, 32):  # a jammed card holds up the higher ones of its suit
            jammed |= jammed << shift
        step = next_home(home) & uncovered & ~jammed
        if step:
            home |= step
        else:
            alone = fits & (children_of(places & twins_of(places)) | twins_of(mended) & ~KINGS)
            step = _may_land(position, cases, alone, places, mended, home)
            step = step or _may_land(position, cases, fits & ~alone, places, mended, home)
            if not step:
                break
        step &= ~mended
        mended |= step
        while step:
            under = position.below[lowest(step)]
            uncovered, empty = uncovered | (1 << under) & DECK, empty + (under == BASE)
            step &= step - 1
    return mended, home, uncovered, empty


@inline
def _first_open(cases: Any, rivals: int, kind: int, step: int) -> int:
    while rivals and has(cases.leads[lowest(rivals), kind], step):
        rivals &= rivals - 1
    return lowest(rivals)


@jit
def _open_pair(position: Position, cases: Any, state: State, overlooked: int, passed: int) -> tuple[int, int, int]:
    """A rival outside `passed`, and the kind and card of a step that it blocks and might wait for; or _NO_RIVAL."""
    mended, home, uncovered, _ = state
    load = mended & ~home & ~overlooked
    places, tight, able, fits = _steps(position, state, load)
    rivals, ready, blocked = load & position.bad & ~passed, next_home(home) & uncovered, able & ~fits
    while ready:
        card = lowest(ready)
        rival = _first_open(cases, rivals & CHILDREN[lowest(tight & _SUIT << card % 4)], _HOME, card)
        if rival != _NO_RIVAL:
            return rival, _HOME, card
        ready &= ready - 1
    while blocked:
        step = _may_land(position, cases, blocked, places, mended, home)
        rival = _first_open(cases, rivals & (KINGS if step & KINGS else twins_of(step)), _MEND, lowest(step))
        if rival != _NO_RIVAL:
            return rival, _MEND, lowest(step)
        blocked &= -2 * step
    return _NO_RIVAL, 0, 0


@inline
def _try_case(position: Position, cases: Any, start: State, overlooked: int) -> int:
    """Gives OPEN if the greedy game wins, else UNDECIDED with a new case opened, or DEAD with no pair left."""
    state, essential = _play(position, cases, start, overlooked), 0
    if state[0] == DECK:
        return OPEN
    while True:  # overlook every rival that can be without winning the game
        rival = _open_pair(position, cases, state, overlooked, essential)[0]
        if rival == _NO_RIVAL:
            break
        further = _play(position, cases, state, overlooked | 1 << rival)
        if further[0] == DECK:
            essential |= 1 << rival
        else:
            state, overlooked = further, overlooked | 1 << rival
    rival, kind, step = _open_pair(position, cases, state, overlooked, 0)
    if rival == _NO_RIVAL:
        return DEAD
    cases.splits[cases.depth, 0], cases.splits[cases.depth, 1], cases.splits[cases.depth, 2] = rival, kind, step
    cases.waits[rival, kind] |= 1 << step  # the first case: the rival waits for the step
    cases.depth += 1
    return UNDECIDED


@inline
def forget(cases: Any) -> None:
    cases.depth = 0
    for card in range(CARDS):
        cases.waits[card, 0] = cases.waits[card, 1] = cases.leads[card, 0] = cases.leads[card, 1] = 0


@jit_free
def try_cases(position: Position, cases: Any, effort: int) -> int:
    """Play at most `effort` more greedy games, going on from the cases as they are."""
    uncovered, empty, base_kings = DECK & ~position.home, 0, 0
    for card in range(CARDS):
        uncovered &= ~(has(position.bad, card) << position.below[card])
        base_kings |= (position.below[card] == BASE and card >= FIRST_KING) << card
    for column in range(COLUMNS):
        empty += position.top[column] == BASE
    for _ in range(effort):
        result = _try_case(
            position, cases, (DECK & ~position.bad | base_kings, position.home, uncovered, empty), base_kings
        )
        if result == OPEN:
            return OPEN
        while result == DEAD:
            if not cases.depth:
                return DEAD
            rival, kind, step = cases.splits[cases.depth - 1]
            cases.leads[rival, kind] ^= 1 << step
            if has(cases.waits[rival, kind], step):  # on to the second case: it does not
                cases.waits[rival, kind] ^= 1 << step
                result = UNDECIDED
            else:
                cases.depth -= 1
    return UNDECIDED
