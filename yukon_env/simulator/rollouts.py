"""Rollouts: whole games played by a fast policy that looks at no face-down card.

Every policy first sends safe cards home. It then chooses among the progress moves at hand or, if there are none, among
the plans that a short search finds. The random policy takes any of them. The heuristic takes the one with the highest
`_score`, whose weights were set by hand and tried on fresh shuffles. A user's policy scores their ROLLOUT_FEATURES.
"""

import math

import numpy as np

from yukon_env.arrays import Array, BoolArray, FloatArray
from yukon_env.constants import ACTION_CARD, ACTION_TARGET, ACTIONS, BASE, CARDS, HOME
from yukon_env.core.cards import KINGS, children_of, next_home, safe_home, twins_of
from yukon_env.core.plans import PLAN_SCRATCH, PLANS, PlanRecord, list_as_plans, or_homeward, prepare, search_plans
from yukon_env.core.rules import (
    POSITION,
    Moves,
    Position,
    Scratch,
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
from yukon_env.observations.rollout import describe_candidate
from yukon_env.simulator.policies import HEURISTIC, call_policy

FAILED = -1
_SEARCHED = 24  # positions searched for a plan; 16 win one percentage point less, and 64 hardly more
_NOISE = 15  # a mask of the random bits in a score
_SCRATCH = np.dtype([("plans", PLANS), ("search", PLAN_SCRATCH), ("position", POSITION)], align=True)


@inline
def _uncontested(position: Position, moves: Moves) -> int:
    """Return the cards that can land without taking their twin's place: it has one, or there is room for both."""
    return (moves[1] | moves[2]) & ~KINGS & (~twins_of(position.bad) | moves[1] & moves[2])


@inline
def _score(position: Position, action: int, tops: int) -> int:
    """Return the heuristic score of a legal progress move; higher is better. `tops` is the set of exposed cards."""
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
def _score_plan(position: Position, plans: PlanRecord, index: int, scratch: Scratch) -> int:
    scratch.position = position
    prepare(scratch.position, plans, index)
    return _score(scratch.position, plans.action[index], exposed(scratch.position)) - 3 * plans.steps[index]


@inline
def _noise(position: Position, action: int, seed: int, heuristic: bool) -> int:
    """Return a random tie-breaker for an action.

    For the heuristic it depends only on the seed and the action, so paired rollouts break ties in the same way.
    """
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
def _best_plan(position: Position, seed: int, heuristic: bool, scratch: Scratch) -> int:
    plans, best, top = scratch.plans, 0, -(2**31)
    for index in range(plans.count if plans.count > 1 else 0):
        score = heuristic * _score_plan(position, plans, index, scratch)
        score += _noise(position, plans.action[index], seed, heuristic)
        if score > top:
            best, top = index, score
    return best


@jit
def _users_choice(position: Position, seed: int, policy: int, features: FloatArray, scratch: Scratch) -> int:
    """Return the plan in `scratch.plans` that a user's policy scores highest, or FAILED if it gives no score."""
    plans, best, top, tops = scratch.plans, 0, (-math.inf, -1), exposed(position)
    for index in range(plans.count if plans.count > 1 else 0):
        action, steps = plans.action[index], plans.steps[index]
        if steps:
            scratch.position = position
            prepare(scratch.position, plans, index)
            describe_candidate(scratch.position, action, steps, exposed(scratch.position), features)
        else:
            describe_candidate(position, action, 0, tops, features)
        score = call_policy(policy, features), _noise(position, action, seed, False)
        if math.isnan(score[0]):
            return FAILED
        if score > top:
            best, top = index, score
    return best


@jit
def _play_out(position: Position, seed: int, policy: int, features: FloatArray, scratch: Scratch) -> int:
    """Play to the end, and return 1 for a win, 0 for a loss, or FAILED.

    The loop ends, because each step either mends a link or leaves more cards on the foundations.
    """
    built_in, heuristic, plans = policy <= HEURISTIC, policy == HEURISTIC, scratch.plans
    while position.bad:
        moves = legal(position)
        if moves[0] & safe_home(position.home):
            action = lowest(moves[0] & safe_home(position.home))
        elif built_in and movers(moves) & position.bad:
            action = _best_move(position, only(moves, position.bad), seed, heuristic)
        else:
            if movers(moves) & position.bad:
                list_as_plans(only(moves, position.bad), plans)
            elif not movers(
                or_homeward(plans, scratch.search, search_plans(position, plans, scratch.search, 1, _SEARCHED))
            ):
                return 0
            if built_in:
                best = _best_plan(position, seed, heuristic, scratch)
            else:
                best = _users_choice(position, seed, policy, features, scratch)
                if best == FAILED:
                    return FAILED
            prepare(position, plans, best)
            action = plans.action[best]
        play_unchecked(position, action)
    return 1


@jit_long
def play_out(positions: Array, seed: int, policy: int, features: FloatArray, wins: BoolArray) -> bool:
    """Play every position to its end. Return False if a user's policy failed, on what `features` then holds."""
    scratches = np.empty(1, _SCRATCH)  # indexed at each use: a record alone would not keep its array alive
    for game in range(len(positions)):
        result = _play_out(positions[game], scramble(seed + game), policy, features, scratches[0])
        if result == FAILED:
            return False
        wins[game] = result
    return True


@jit_long
def score_plans(positions: Array, plans: Array, scores: Array) -> None:
    """Write the heuristic's score of each plan by position and action, and -inf for the other actions."""
    scratches = np.empty(1, _SCRATCH)
    for game in range(len(positions)):
        for action in range(ACTIONS):
            scores[game, action] = -math.inf
        for index in range(plans[game].count):
            action = plans[game].action[index]
            score, prepared = _score_plan(positions[game], plans[game], index, scratches[0]), scratches[0].position
            uncontested = has(_uncontested(prepared, legal(prepared)), ACTION_CARD[action])
            scores[game, action] = score + 150 * uncontested
