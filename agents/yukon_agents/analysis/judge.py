"""The baseline value functions, or judges, of the luck adjustment. Each is frozen: a better one gets a new name.

The quick judge follows version 1 of `ppo` to its next move that turns a card, and takes the critic's value there, times
the probability of no dead end. The deep judge takes the mean of that over the card to be turned. They have their own
expectimax, so that the searches are free to change.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np

from yukon_agents.networks.evaluator import Evaluator
from yukon_agents.networks.runs import SHIPPED, Run
from yukon_env.arrays import FloatArray
from yukon_env.game import Game
from yukon_env.observations.outlook.guesses import MAX_GUESSES, MIN_GUESSES
from yukon_env.simulator.batches import NO_ACTION
from yukon_env.simulator.simulator import Simulator
from yukon_env.simulator.states import States

_MIN_SAMPLES, _MAX_SAMPLES = 32, 160  # of the dead-end test; the fewest are enough where they all agree
_DECIDED = 0.01  # a value this close to 0 or 1 is not expanded further


@functools.cache
def _scorer() -> Evaluator:
    return Run.read(SHIPPED / "ppo").evaluator()


def _expectimax(simulator: Simulator, states: States, depth: int) -> FloatArray:
    """Return the win probabilities of states with equally many unseen cards, averaged over the next `depth` cards.

    The many positions at the leaves are valued with few guesses, and the few above them with many.
    """
    guesses = np.full(len(states), MAX_GUESSES if depth else MIN_GUESSES)
    states, actions, values = _scorer().play_to_turns(simulator, states, guesses, np.ones(len(states), np.bool_))
    going = actions != NO_ACTION
    if going.any():
        unseen = max(int(simulator.face_down(states[going])[0]), 2)
        shuffles = math.ceil(_MIN_SAMPLES / unseen), math.ceil(_MAX_SAMPLES / unseen)
        values[going] *= simulator.alive_chance(states[going], *shuffles)
    undecided = going & (values > _DECIDED) & (values < 1 - _DECIDED)
    if depth and undecided.any():
        children = simulator.outcomes(states[undecided], actions[undecided])[0]
        values[undecided] = _expectimax(simulator, children, depth - 1).reshape(undecided.sum(), -1).mean(1)
    return values


@dataclass(frozen=True)
class NetworkJudge:
    """A judge that looks `depth` cards ahead, and whose mean value over all shuffles is `mean_start`."""

    depth: int
    mean_start: float  # known to within 0.0004, from `make judges`

    def values(self, states: States) -> FloatArray:
        """Return the win probabilities of states that have equally many unseen cards."""
        return _expectimax(Simulator.of(states, "plans-v2"), states, self.depth)

    def deal_luck(self, start: Game) -> float:
        """Return by how much a deal is better than the mean of all shuffles."""
        with_returns = Game(start.view().filled())  # so that one mean serves both rules
        return float(self.values(Simulator().from_games([with_returns]))[0]) - self.mean_start


JUDGES = {"quick-1": NetworkJudge(0, 0.6339), "deep-1": NetworkJudge(1, 0.6360)}
DEPTHS = {"quick": "quick-1", "deep": "deep-1"}  # the newest of each kind
