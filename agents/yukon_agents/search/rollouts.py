"""Rollouts of a scorer, compiled whole."""

from typing import Any

import numpy as np

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.scorer import Network, Scorer, choose, judge
from yukon_agents.worlds import WORLD, imagine, live_share, play_in
from yukon_env.core.cards import COLUMNS, MOST_MOVES
from yukon_env.core.plans import PLAN_SCRATCH, PLANS, find_plans_v2, prepare
from yukon_env.core.rules import POSITION, Array, Position, unseen
from yukon_env.native.bits import count, has, scramble
from yukon_env.native.jit import inline, jit, jit_free
from yukon_env.observations.moves import FEATURE_SCRATCH, V2_WIDTH, RowKernel, describe
from yukon_env.observations.outlook.guesses import MOST_GUESSES
from yukon_env.observations.registry import registered

# Guesses for the features' outlook. Until a card is turned, all worlds share each position, so a slip there
# would not average out. Later, half of the observation's guesses allow nearly twice the rollouts.
_EARLY_GUESSES, _LATER_GUESSES = MOST_GUESSES, 32
_LOOKS = 3
_MEMO_SIZE = 2**17
_MEMO = np.dtype([("key", np.int64), ("value", np.float32), ("choice", np.int32)])
SEARCH_SCRATCH = np.dtype(
    [
        ("world", WORLD),
        ("position", POSITION),
        ("plans", PLANS),
        ("plan_scratch", PLAN_SCRATCH),
        ("features", FEATURE_SCRATCH),
        ("rows", np.float32, (MOST_MOVES, V2_WIDTH)),  # the most that `describe` writes
        ("careful", np.bool_),
        ("results", np.float32, (MOST_MOVES, 2)),
    ],
    align=True,
)


def new_memo() -> Array:
    """The network's answers by visible position. Rollouts share long stretches, so most questions come again."""
    return np.zeros(_MEMO_SIZE, _MEMO)


@inline
def _visible_key(position: Position) -> int:
    key = scramble(position.home + position.returns)
    for column in range(COLUMNS):
        card, key = position.top[column], scramble(key ^ position.down[column] << 56)
        while has(position.up, card):
            card, key = position.below[card], scramble(key ^ (card + 1))
    return key


@jit
def consult(network: Network, position: Position, guesses: int, scratch: Any, memo: Array) -> Any:
    """The favourite among `scratch.plans`, and the position's value."""
    key = scramble(_visible_key(position) ^ guesses)
    entry = memo[key & (_MEMO_SIZE - 1)]
    if entry.key != key or entry.choice >= scratch.plans.count:
        describe(position, scratch.plans, scratch.rows, scratch.careful, guesses, scratch.features)
        judge(network, scratch.rows, scratch.plans.count, scratch.results)
        entry.choice, entry.value = choose(scratch.results, scratch.plans.count, True)
        entry.key = key
    return entry


@jit
def _roll_out(network: Network, position: Position, face_down: int, stop_at: int, scratch: Any, memo: Array) -> float:
    """Play until at most `stop_at` cards lie face down. Gives the mean value at the last turns, which steadies it.

    `face_down` counts them before the plan. With a `stop_at` of 0 or less, the game is played to its end.
    """
    total, looks, result = 0.0, _LOOKS, 1.0
    while position.bad:
        find_plans_v2(position, scratch.plans, scratch.plan_scratch)
        if scratch.plans.count == 0:
            result = 0.0
            break
        choice = 0
        if scratch.plans.count > 1:
            guesses = _EARLY_GUESSES if count(unseen(position)) == face_down else _LATER_GUESSES
            entry = consult(network, position, guesses, scratch, memo)
            while looks and count(unseen(position)) < stop_at + looks and stop_at > 0:
                # The critic was trained only on positions that were no dead end.
                total, looks = total + entry.value * live_share(scratch.world, position), looks - 1
            if not looks:
                break
            choice = entry.choice
        prepare(position, scratch.plans, choice)
        play_in(scratch.world, position, scratch.plans.action[choice])
    return (total + looks * result) / _LOOKS


@jit_free
def roll_out_plans(
    network: Network,
    position: Position,
    plans: Array,
    seed: int,
    first_world: int,
    stop_at: int,
    scratch: Any,
    memo: Array,
    values: Array,
) -> None:
    """Fill `values[plan, world]`. A row of `plans` is its legal actions, padded with -1."""
    for number in range(values.shape[1]):
        imagine(position, seed, first_world + number, scratch.world)
        for plan in range(len(plans)):
            scratch.position = position
            for action in plans[plan]:
                if action >= 0:
                    play_in(scratch.world, scratch.position, action)
            values[plan, number] = _roll_out(network, scratch.position, count(unseen(position)), stop_at, scratch, memo)


class CompiledRollouts:
    @staticmethod
    def fit(evaluator: Evaluator) -> bool:
        kernel = registered(evaluator.observation).kernel
        return (
            isinstance(evaluator, Scorer)
            and isinstance(kernel, RowKernel)
            and evaluator.wins
            and evaluator.actions != "moves"
        )

    def __init__(self, scorer: Any) -> None:
        self.network, self.scratch, self.memo = scorer.network, np.zeros(1, SEARCH_SCRATCH), new_memo()
        self.scratch["careful"] = registered(scorer.observation).kernel == RowKernel(careful=True)

    def __call__(
        self, position: Position, plans: Array, seed: int, first_world: int, stop_at: int, values: Array
    ) -> None:
        roll_out_plans(self.network, position, plans, seed, first_world, stop_at, self.scratch[0], self.memo, values)
