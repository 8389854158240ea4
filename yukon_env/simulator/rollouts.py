"""Whole games by a policy that has learned nothing and looks at no face-down card.

Both policies send safe cards home, and then make a progress move: `random` any, and `heuristic` the one that `_score`
likes best. With none at hand, a short search looks for a plan. The weights are set by hand, and were tried on fresh
shuffles.
"""

from typing import Any

import numpy as np

from yukon_env.arrays import Array
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, BASE, CARDS, HOME
from yukon_env.core.cards import KINGS, children_of, next_home, safe_home, twins_of
from yukon_env.core.plans import PLAN_SCRATCH, PLANS, Plans, or_homeward, prepare, search_plans
from yukon_env.core.rules import (
    POSITION,
    Moves,
    Position,
    column_of,
    exposed,
    legal,
    movers,
    only,
    play_unchecked,
    pop,
    unseen,
)
from yukon_env.native.bits import count, has, highest, lowest, scramble
from yukon_env.native.jit import inline, jit, jit_long

POLICIES = ("heuristic", "random")
_SEARCHED = 24  # positions, for a plan; 16 win a point fewer, and 64 hardly more
_NOISE = 15  # a mask of the random bits in a score
_SCRATCH = np.dtype([("plans", PLANS), ("search", PLAN_SCRATCH), ("position", POSITION)], align=True)


@inline
def _uncontested(position: Position, moves: Moves) -> int:
    """The cards that can land and take no place from their twin: it has one already, or there is room for both."""
    return (moves[1] | moves[2]) & ~KINGS & (~twins_of(position.bad) | moves[1] & moves[2])


@inline
def _score(position: Position, action: int, tops: int) -> int:
    """Of a legal progress move. `tops` are the exposed cards."""
    card, target = ACTION_CARD[action], ACTION_TARGET[action]
    bit, under, hidden, waiting = 1 << card, position.below[card], unseen(position), position.bad & position.up
    uncovered = (1 << under) & position.up
    score = 55 + 16 * position.down[column_of(position, card)] if has(hidden, under) else 0  # the deepest pile first
    score += 32 * (children_of(uncovered & ~twins_of(tops)) & waiting != 0)  # a place that a card is waiting for
    score -= 17 * (children_of(uncovered) & hidden != 0)  # which an unseen card may want too
    score += 18 * (uncovered & next_home(position.home) != 0)
    score += 25 * ((under == BASE) & (waiting & KINGS != 0))
    if target == HOME:
        return score - 30 * count(children_of(bit) & position.bad)
    if target == BASE:
        return score - 50 * (position.bad & KINGS != bit)
    if twins_of(bit) & position.bad and not twins_of(1 << target) & tops:
        return score - 80 - 40 * (has(position.up, card ^ 3) & has(hidden, position.below[card ^ 3]))
    return score


@inline
def _score_plan(position: Position, plans: Plans, index: int, scratch: Any) -> int:
    scratch.position = position
    prepare(scratch.position, plans, index)
    return _score(scratch.position, plans.action[index], exposed(scratch.position)) - 3 * plans.steps[index]


@inline
def _noise(position: Position, action: int, seed: int, heuristic: bool) -> int:
    """The heuristic's stays the same all game, so that games with one seed stay alike."""
    return scramble(seed + action) & _NOISE if heuristic else scramble(scramble(seed + action) ^ position.bad) & 0xFFFF


@inline
def _best_move(position: Position, moves: Moves, seed: int, heuristic: bool) -> int:
    if heuristic and _uncontested(position, moves):
        card = highest(_uncontested(position, moves))  # they will all be made, so their order matters little
        return card + (CARDS if has(moves[1], card) else 2 * CARDS)
    best, top, tops = 0, -(2**31), exposed(position)
    while movers(moves):
        action, moves = pop(moves)
        score = heuristic * _score(position, action, tops) + _noise(position, action, seed, heuristic)
        if score > top:
            best, top = action, score
    return best


@inline
def _best_plan(position: Position, seed: int, heuristic: bool, scratch: Any) -> int:
    plans, best, top = scratch.plans, 0, -(2**31)
    for index in range(plans.count if plans.count > 1 else 0):
        score = heuristic * _score_plan(position, plans, index, scratch)
        score += _noise(position, plans.action[index], seed, heuristic)
        if score > top:
            best, top = index, score
    return best


@jit
def _wins(position: Position, seed: int, heuristic: bool, scratch: Any) -> bool:
    """It ends, since each step mends a link or leaves more cards home."""
    while position.bad:
        moves = legal(position)
        if moves[0] & safe_home(position.home):
            action = lowest(moves[0] & safe_home(position.home))
        elif movers(moves) & position.bad:
            action = _best_move(position, only(moves, position.bad), seed, heuristic)
        else:
            reached = search_plans(position, scratch.plans, scratch.search, 1, _SEARCHED)
            if not movers(or_homeward(scratch.plans, scratch.search, reached)):
                return False
            best = _best_plan(position, seed, heuristic, scratch)
            prepare(position, scratch.plans, best)
            action = scratch.plans.action[best]
        play_unchecked(position, action)
    return True


@jit_long
def play_out(positions: Array, seed: int, heuristic: bool, wins: Array) -> None:
    scratches = np.empty(1, _SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        wins[game] = _wins(positions[game], scramble(seed + game), heuristic, scratches[0])


@jit_long
def score_plans(positions: Array, plans: Array, scores: Array) -> None:
    """Write the heuristic's score of each plan, by position and row."""
    scratches = np.empty(1, _SCRATCH)
    for game in range(len(positions)):
        for index in range(plans[game].count):
            score, prepared = _score_plan(positions[game], plans[game], index, scratches[0]), scratches[0].position
            uncontested = has(_uncontested(prepared, legal(prepared)), ACTION_CARD[plans[game].action[index]])
            scores[game, index] = score + 150 * uncontested
