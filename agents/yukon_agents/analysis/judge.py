"""The shipped judges of luck. Each is frozen: a better one gets a new name.

A position's value is found by following version 1 of `ppo` to its next move that turns a card, and taking the critic
there, times the chance of no dead end. The deep judge takes the mean of that over the card to be turned.
"""

import functools
from dataclasses import dataclass

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_agents.search.budget import Budget
from yukon_agents.search.critic import expectimax
from yukon_env.arrays import Array
from yukon_env.game import Game
from yukon_env.simulator.states import States, as_states


@functools.cache
def _scorer() -> Evaluator:
    return Run.read(SHIPPED / "ppo").evaluator()


@dataclass(frozen=True)
class NetworkJudge:
    depth: int
    mean_start: float  # over all shuffles, to within 0.0004 by `make judges`

    def values(self, states: States) -> Array:
        return expectimax(_scorer(), states, self.depth, Budget())

    def deal_luck(self, start: Game) -> float:
        positions = start.state.positions.copy()
        positions["returns"] = True  # so that one mean serves both rules
        return float(self.values(as_states(positions))[0]) - self.mean_start


JUDGES = {"quick-1": NetworkJudge(0, 0.6339), "deep-1": NetworkJudge(1, 0.6360)}
DEPTHS = {"quick": "quick-1", "deep": "deep-1"}  # the newest of each kind
