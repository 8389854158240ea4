"""Playing a scorer's favourite plans in made-up worlds."""

import math
from typing import Any

import numpy as np

from yukon_agents.network import Network, judge
from yukon_agents.worlds import WORLD, imagine, live_share, play_in
from yukon_env.bits import count, has, scramble
from yukon_env.cards import COLUMNS, MOST_MOVES
from yukon_env.guesses import MOST_GUESSES
from yukon_env.jit import inline, jit, jit_free
from yukon_env.move_features import FEATURE_ROOM, V2_WIDTH, describe
from yukon_env.plans import PLAN_ROOM, PLANS, find_plans_v2, prepare
from yukon_env.rules import POSITION, Array, Position, unseen

# Guesses for the features' outlook. Until a card is turned, all worlds share each position, so a slip there
# would not average out. Later, half of the observation's guesses allow nearly twice the rollouts.
_EARLY_GUESSES, _LATER_GUESSES = MOST_GUESSES, 32
_LOOKS = 3
_MEMO_SIZE = 2**17
_MEMO = np.dtype([("key", np.int64), ("value", np.float32), ("choice", np.int32)])
SEARCH_ROOM = np.dtype(
    [
        ("world", WORLD),
        ("position", POSITION),
        ("plans", PLANS),
        ("plan_room", PLAN_ROOM),
        ("features", FEATURE_ROOM),
        ("rows", np.float32, (MOST_MOVES, V2_WIDTH)),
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
def _consult(network: Network, position: Position, guesses: int, room: Any, memo: Array) -> Any:
    """The favourite among `room.plans`, and the position's value."""
    key = scramble(_visible_key(position) ^ guesses)
    entry = memo[key & (_MEMO_SIZE - 1)]
    if entry.key != key or entry.choice >= room.plans.count:
        describe(position, room.plans, room.rows, network.widths[0], guesses, room.features)
        judge(network, room.rows, room.plans.count, room.results)
        best, total, value = 0, 0.0, 0.0
        for index in range(room.plans.count):
            if room.results[index, 0] > room.results[best, 0]:
                best = index
        for index in range(room.plans.count):
            weight = math.exp(room.results[index, 0] - room.results[best, 0])
            total, value = total + weight, value + weight / (1 + math.exp(-room.results[index, 1]))
        entry.key, entry.choice, entry.value = key, best, value / total
    return entry


@jit
def _roll_out(network: Network, position: Position, face_down: int, horizon: int, room: Any, memo: Array) -> float:
    """Play until at most `horizon` cards lie face down. Gives the mean value at the last turns, which steadies it.

    `face_down` counts them before the plan. A horizon that reaches the last card plays the game to its end.
    """
    total, looks, result = 0.0, _LOOKS, 1.0
    while position.bad:
        find_plans_v2(position, room.plans, room.plan_room)
        if room.plans.count == 0:
            result = 0.0
            break
        choice = 0
        if room.plans.count > 1:
            guesses = _EARLY_GUESSES if count(unseen(position)) == face_down else _LATER_GUESSES
            entry = _consult(network, position, guesses, room, memo)
            while looks and count(unseen(position)) < horizon + looks and horizon > 0:
                # The critic was trained only on positions that were no dead end.
                total, looks = total + entry.value * live_share(room.world, position), looks - 1
            if not looks:
                break
            choice = entry.choice
        prepare(position, room.plans, choice)
        play_in(room.world, position, room.plans.action[choice])
    return (total + looks * result) / _LOOKS


@jit_free
def roll_out_plans(
    network: Network,
    position: Position,
    plans: Array,
    seed: int,
    first_world: int,
    horizon: int,
    room: Any,
    memo: Array,
    values: Array,
) -> None:
    """Fill `values[plan, world]`. A row of `plans` is its legal actions, padded with -1."""
    for number in range(values.shape[1]):
        imagine(position, seed, first_world + number, room.world)
        for plan in range(len(plans)):
            room.position = position
            for action in plans[plan]:
                if action >= 0:
                    play_in(room.world, room.position, action)
            values[plan, number] = _roll_out(network, room.position, count(unseen(position)), horizon, room, memo)


@jit
def live_chance(position: Position, worlds: int, room: Any) -> float:
    """The chance that the position is no dead end."""
    room.position, chance = position, 0.0
    for number in range(worlds):
        imagine(position, number, 0, room.world)
        chance += live_share(room.world, room.position) / worlds
    return chance
