"""`play_to_turns` for a scorer, compiled whole. It gives the same numbers as the plain form, several times as fast."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.scorer import Network, Scorer, choose, judge
from yukon_env.arrays import Array
from yukon_env.constants import COLUMNS, MAX_MOVES
from yukon_env.core.plans import PLAN_SCRATCH, PLANS, find_plans_v2, prepare
from yukon_env.core.rules import Position, play_unchecked, turns_a_card
from yukon_env.native.bits import has, scramble
from yukon_env.native.jit import inline, jit, jit_free
from yukon_env.observations.moves import FEATURE_SCRATCH, V2_WIDTH, RowKernel, describe
from yukon_env.observations.registry import registered

NO_TURN = -1  # in place of an action: the game is over
_MEMO_SIZE = 2**17
_SCRATCH = np.dtype(
    [
        ("plans", PLANS),
        ("search", PLAN_SCRATCH),
        ("features", FEATURE_SCRATCH),
        ("rows", np.float32, (MAX_MOVES, V2_WIDTH)),  # the most that `describe` writes
        ("results", np.float32, (MAX_MOVES, 2)),
        ("careful", np.bool_),
        ("evaluations", np.int64),
    ],
    align=True,
)
# The network's answers by visible position. Rollouts share long stretches, so many questions come again.
_ANSWER = np.dtype([("key", np.int64), ("value", np.float32), ("choice", np.int32)])
_WORKSPACES = WeakKeyDictionary[Scorer, tuple[Array, Array]]()


@inline
def _visible_key(position: Position) -> int:
    key = scramble(position.home + position.returns)
    for column in range(COLUMNS):
        card, key = position.top[column], scramble(key ^ position.down[column] << 56)
        while has(position.up, card):
            card, key = position.below[card], scramble(key ^ (card + 1))
    return key


@jit
def _ask(network: Network, position: Position, guesses: int, scratch: Any, memo: Array) -> Any:
    """The favourite among `scratch.plans`, and the position's value."""
    key = scramble(_visible_key(position) ^ guesses)
    answer = memo[key & (_MEMO_SIZE - 1)]
    if answer.key != key or answer.choice >= scratch.plans.count:
        describe(position, scratch.plans, scratch.rows, scratch.careful, guesses, scratch.features)
        judge(network, scratch.rows, scratch.plans.count, scratch.results)
        answer.choice, answer.value = choose(scratch.results, scratch.plans.count, True)
        answer.key = key
    scratch.evaluations += 1
    return answer


@jit
def _play_to_turn(network: Network, position: Position, guesses: int, valued: bool, scratch: Any, memo: Array) -> Any:
    plans = scratch.plans
    while position.bad:
        find_plans_v2(position, plans, scratch.search)
        if plans.count == 0:
            return NO_TURN, 0.0
        choice, value = 0, 0.0
        if plans.count > 1 or (valued and turns_a_card(position, plans.action[0])):
            answer = _ask(network, position, guesses, scratch, memo)
            choice, value = answer.choice, answer.value
        if turns_a_card(position, plans.action[choice]):
            return plans.action[choice] + 0, value
        prepare(position, plans, choice)
        play_unchecked(position, plans.action[choice])
    return NO_TURN, 1.0


@jit_free
def _play_all(
    network: Network, positions: Array, guesses: Array, valued: Array, scratches: Array, memo: Array, out: Any
) -> None:
    actions, values = out
    for game in range(len(positions)):
        actions[game], values[game] = _play_to_turn(
            network, positions[game], guesses[game], valued[game], scratches[0], memo
        )


def compiles(evaluator: Evaluator) -> bool:
    kernel = registered(evaluator.observation).kernel
    usual = isinstance(evaluator, Scorer) and isinstance(kernel, RowKernel)
    return usual and evaluator.wins and evaluator.actions != "moves"


def play_scorer_to_turns(scorer: Any, positions: Array, guesses: Array, valued: Array) -> tuple[Array, Array, int]:
    """Plays the positions on in place. Gives their next actions, their values and the number of evaluations."""
    if scorer not in _WORKSPACES:
        _WORKSPACES[scorer] = np.zeros(1, _SCRATCH), np.zeros(_MEMO_SIZE, _ANSWER)
        _WORKSPACES[scorer][0]["careful"] = registered(scorer.observation).kernel == RowKernel(careful=True)
    (scratch, memo), out = _WORKSPACES[scorer], (np.empty(len(positions), np.int64), np.empty(len(positions)))
    scratch["evaluations"] = 0
    _play_all(scorer.network, positions, guesses, valued, scratch, memo, out)
    return *out, int(scratch["evaluations"][0])
