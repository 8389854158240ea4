"""The shipped judges of luck. Each is frozen: a better one gets a new name."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from yukon_agents.analysis.luck import every_turn
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.networks.scorer import Network
from yukon_agents.search.rollouts import CompiledRollouts, consult
from yukon_agents.worlds import World, imagine, live_share
from yukon_env.core.cards import ACTION_CARD
from yukon_env.core.plans import find_plans_v2, prepare
from yukon_env.core.rules import Array, Position, play_unchecked, unseen
from yukon_env.game import Game
from yukon_env.native.bits import count, has
from yukon_env.native.jit import jit, jit_free

_FIRST_SAMPLES = 32


@jit
def _live_chance(position: Position, samples: int, world: World) -> float:
    """The critic knows no dead ends, and noise in this factor is most of what a careless judge leaves."""
    hidden = max(count(unseen(position)), 2)
    live, sets = 0.0, 0
    while sets * hidden < samples and (sets * hidden < _FIRST_SAMPLES or 0 < live < sets):
        imagine(position, sets, 0, world)
        live, sets = live + live_share(world, position), sets + 1
    return live / sets


@jit_free
def _play_to_turns(
    network: Network,
    positions: Array,
    guesses: int,
    worlds: int,
    scratch: Any,
    memo: Array,
    turns: Array,
    values: Array,
) -> None:
    """Follow the network up to its next move that turns a card. Writes that move, or -1 at an end, and the value."""
    plans = scratch.plans
    for game in range(len(positions)):
        position, turns[game], values[game] = positions[game], -1, 1.0
        while position.bad and turns[game] < 0:
            find_plans_v2(position, plans, scratch.plan_scratch)
            if plans.count == 0:
                values[game] = 0.0
                break
            choice = consult(network, position, guesses, scratch, memo).choice if plans.count > 1 else 0
            action = plans.action[choice]
            if has(unseen(position), position.below[ACTION_CARD[action]]):
                turns[game], values[game] = action, consult(network, position, guesses, scratch, memo).value
                values[game] *= _live_chance(position, worlds, scratch.world)
            prepare(position, plans, choice)
            if turns[game] < 0:
                play_unchecked(position, action)


@dataclass(frozen=True)
class NetworkJudge:
    depths: tuple[int, ...]
    mean_start: float
    guesses: int = 64
    worlds: int = 1
    settled: float = 0.01

    @functools.cached_property
    def _rollouts(self) -> CompiledRollouts:
        return CompiledRollouts(Run.read(SHIPPED / "ppo").evaluator())

    def values(self, positions: Array, depth: int | None = None) -> Array:
        if depth is None:
            depth = sum(int(positions["down"][0].sum()) <= most for most in self.depths)
        rollouts, positions = self._rollouts, positions.copy()
        turns, values = np.empty(len(positions), np.int64), np.empty(len(positions))
        scratch = rollouts.scratch[0], rollouts.memo
        _play_to_turns(rollouts.network, positions, self.guesses, self.worlds, *scratch, turns, values)
        if depth and (open_ := (turns >= 0) & (values > self.settled) & (values < 1 - self.settled)).any():
            turned = every_turn(positions[open_], turns[open_])
            values[open_] = self.values(turned.ravel(), depth - 1).reshape(turned.shape).mean(1)
        return values

    def deal_luck(self, start: Game) -> float:
        positions = start.state.positions.copy()
        positions["returns"] = True  # so that one mean serves both rules
        return float(self.values(positions)[0]) - self.mean_start


JUDGES = {"quick-1": NetworkJudge((), 0.66), "deep-1": NetworkJudge((52,), 0.66)}
DEPTHS = {"quick": "quick-1", "deep": "deep-1"}
load_judge = JUDGES.__getitem__
