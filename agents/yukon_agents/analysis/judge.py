"""The shipped judges of luck. Each is frozen: a better one gets a new name.

A position's value is found by following version 1 of `ppo` to its next move that turns a card, and taking the critic
there, times the chance of no dead end. The deep judge takes the mean of that over the card to be turned.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from yukon_agents.analysis.luck import every_turn
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.networks.scorer import Network
from yukon_agents.search.next_card import NO_TURN, play_to_turn
from yukon_agents.search.rollouts import CompiledRollouts
from yukon_agents.worlds import World, imagine, live_share
from yukon_env.core.plans import prepare
from yukon_env.core.rules import Array, Position, unseen
from yukon_env.game import Game
from yukon_env.native.bits import count
from yukon_env.native.jit import jit

# By depth. The many positions at the end are valued cheaply; the few before them follow the very moves of `ppo`.
_GUESSES = (32, 256)
_FEWEST_SAMPLES, _MOST_SAMPLES = 32, 160  # layings of the unseen cards; few are enough where all agree
_SETTLED = 0.01  # this near to 0 or 1, a closer look finds little


@jit
def _live_chance(position: Position, world: World) -> float:
    """The critic knows no dead ends, and noise in this factor is most of what a careless judge leaves."""
    hidden = max(count(unseen(position)), 2)
    live, sets = 0.0, 0
    while sets * hidden < _MOST_SAMPLES and (sets * hidden < _FEWEST_SAMPLES or 0 < live < sets):
        imagine(position, sets, 0, world)
        live, sets = live + live_share(world, position), sets + 1
    return live / sets


@jit
def _play_to_turns(
    network: Network, positions: Array, guesses: int, scratch: Any, memo: Array, turns: Array, values: Array
) -> None:
    """Writes each position's next move that turns a card, or NO_TURN at an end, and its value."""
    for game in range(len(positions)):
        position, turns[game] = positions[game], NO_TURN
        choice, values[game] = play_to_turn(network, position, guesses, scratch, memo)
        if choice != NO_TURN:
            values[game] *= _live_chance(position, scratch.world)
            turns[game] = scratch.plans.action[choice]
            prepare(position, scratch.plans, choice)


@functools.cache
def _rollouts() -> CompiledRollouts:
    return CompiledRollouts(Run.read(SHIPPED / "ppo").evaluator())


def _values(positions: Array, depth: int) -> Array:
    shared, positions = _rollouts(), positions.copy()
    turns, values = np.empty(len(positions), np.int64), np.empty(len(positions))
    _play_to_turns(shared.network, positions, _GUESSES[depth], shared.scratch[0], shared.memo, turns, values)
    if depth and (undecided := (turns >= 0) & (values > _SETTLED) & (values < 1 - _SETTLED)).any():
        turned = every_turn(positions[undecided], turns[undecided])
        values[undecided] = _values(turned.ravel(), depth - 1).reshape(turned.shape).mean(1)
    return values


@dataclass(frozen=True)
class NetworkJudge:
    depth: int
    mean_start: float  # over all shuffles, to within 0.0004 by `make judges`

    def values(self, positions: Array) -> Array:
        return _values(positions, self.depth)

    def deal_luck(self, start: Game) -> float:
        positions = start.state.positions.copy()
        positions["returns"] = True  # so that one mean serves both rules
        return float(self.values(positions)[0]) - self.mean_start


JUDGES = {"quick-1": NetworkJudge(0, 0.6339), "deep-1": NetworkJudge(1, 0.6360)}
DEPTHS = {"quick": "quick-1", "deep": "deep-1"}  # the newest of each kind
